// Package controller keeps the children of each Cache as its spec asks.
//
// It spells no name, finalizer or key itself: all of them come from the helpers of the API package.
package controller

import (
	"context"
	"errors"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cachev1 "github.com/namesake/namesake/examples/api/v1"
)

// +kubebuilder:rbac:groups=cache.example.com,resources=caches,verbs=get;list;watch;patch
// +kubebuilder:rbac:groups=cache.example.com,resources=caches/status,verbs=patch
// +kubebuilder:rbac:groups=cache.example.com,resources=caches/finalizers,verbs=update
// +kubebuilder:rbac:groups="",resources=services,verbs=get;list;watch;create;patch
// +kubebuilder:rbac:groups="",resources=persistentvolumeclaims,verbs=deletecollection
// +kubebuilder:rbac:groups=apps,resources=statefulsets,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=batch,resources=cronjobs,verbs=get;list;watch;create;patch;delete

// CacheReconciler reconciles Caches.
type CacheReconciler struct {
	client.Client
}

// NewManager returns a manager that runs the CacheReconciler.
func NewManager(config *rest.Config, options ctrl.Options) (ctrl.Manager, error) {
	options.Scheme = runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(options.Scheme), cachev1.AddToScheme(options.Scheme)); err != nil {
		return nil, err
	}
	manager, err := ctrl.NewManager(config, options)
	if err != nil {
		return nil, err
	}
	return manager, ctrl.NewControllerManagedBy(manager).
		For(&cachev1.Cache{}).
		Owns(&corev1.Service{}).
		Owns(&appsv1.StatefulSet{}).
		Owns(&batchv1.CronJob{}).
		Complete(&CacheReconciler{manager.GetClient()})
}

// Reconcile brings one Cache up to date.
func (r *CacheReconciler) Reconcile(ctx context.Context, req ctrl.Request) (ctrl.Result, error) {
	cache := &cachev1.Cache{}
	if err := r.Get(ctx, req.NamespacedName, cache); err != nil {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	if cache.DeletionTimestamp != nil {
		return ctrl.Result{}, r.finalize(ctx, cache)
	}

	patch := metadataPatch(cache)
	added := cachev1.CleanupFinalizer.Add(cache)
	migrated := cachev1.PausedAnnotation.Migrate(cache)
	if added || migrated {
		if err := r.Patch(ctx, cache, patch); err != nil {
			return ctrl.Result{}, err
		}
	}
	if paused, _ := cachev1.PausedAnnotation.Get(cache); paused == "true" {
		return ctrl.Result{}, nil
	}
	return ctrl.Result{}, errors.Join(r.syncService(ctx, cache), r.syncPools(ctx, cache), r.syncBackup(ctx, cache))
}

// finalize deletes the volumes, which outlive their StatefulSets.
func (r *CacheReconciler) finalize(ctx context.Context, cache *cachev1.Cache) error {
	// Has and Remove know the legacy names: a Cache that was deleted before the upgrade still carries one.
	if !cachev1.CleanupFinalizer.Has(cache) {
		return nil
	}
	if err := r.DeleteAllOf(ctx, &corev1.PersistentVolumeClaim{},
		client.InNamespace(cache.Namespace), client.MatchingLabels(cacheLabels(cache))); err != nil {
		return err
	}
	patch := metadataPatch(cache)
	cachev1.CleanupFinalizer.Remove(cache)
	return client.IgnoreNotFound(r.Patch(ctx, cache, patch))
}

// metadataPatch fails on a conflict, because a merge patch replaces the whole list of finalizers.
func metadataPatch(cache *cachev1.Cache) client.Patch {
	return client.MergeFromWithOptions(cache.DeepCopy(), client.MergeFromWithOptimisticLock{})
}

func (r *CacheReconciler) syncService(ctx context.Context, cache *cachev1.Cache) error {
	name, err := cache.HeadlessServiceName()
	if err != nil {
		return err
	}
	if err := r.apply(ctx, headlessService(cache, name)); err != nil || cache.Status.Service == name {
		return err
	}
	patch := client.MergeFrom(cache.DeepCopy())
	cache.Status.Service = name
	return r.Status().Patch(ctx, cache, patch)
}

func (r *CacheReconciler) syncPools(ctx context.Context, cache *cachev1.Cache) error {
	service, err := cache.HeadlessServiceName()
	if err != nil {
		return err
	}
	var wanted []string
	for _, pool := range cache.Spec.Pools {
		name, err := cache.PoolName(pool)
		if err != nil {
			return err
		}
		if err := r.apply(ctx, statefulSet(cache, pool, name, service)); err != nil {
			return err
		}
		wanted = append(wanted, name)
	}

	var sets appsv1.StatefulSetList
	if err := r.List(ctx, &sets, client.InNamespace(cache.Namespace), client.MatchingLabels(cacheLabels(cache))); err != nil {
		return err
	}
	for _, set := range sets.Items {
		if metav1.IsControlledBy(&set, cache) && !slices.Contains(wanted, set.Name) {
			if err := r.Delete(ctx, &set); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
	}
	return nil
}

func (r *CacheReconciler) syncBackup(ctx context.Context, cache *cachev1.Cache) error {
	if cache.Spec.Backup == nil {
		// By label, not by name: without spec.backup, the Cache's name may be too long for BackupName.
		var jobs batchv1.CronJobList
		if err := r.List(ctx, &jobs, client.InNamespace(cache.Namespace), client.MatchingLabels(cacheLabels(cache))); err != nil {
			return err
		}
		for _, job := range jobs.Items {
			if metav1.IsControlledBy(&job, cache) {
				return client.IgnoreNotFound(r.Delete(ctx, &job))
			}
		}
		return nil
	}
	name, err := cache.BackupName()
	if err != nil {
		return err
	}
	service, err := cache.HeadlessServiceName()
	if err != nil {
		return err
	}
	return r.apply(ctx, backupCronJob(cache, name, service))
}

func (r *CacheReconciler) apply(ctx context.Context, child runtime.ApplyConfiguration) error {
	return r.Apply(ctx, child, client.FieldOwner("cache-operator"), client.ForceOwnership)
}
