// Package optional has children that only some resources get, for reasons that are not a plain test of the spec.
package optional

import (
	"context"
	"errors"
	"fmt"
	"log"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

type Queue struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`
	Spec              QueueSpec   `json:"spec"`
	Status            QueueStatus `json:"status"`
}

type QueueSpec struct {
	Metrics bool   `json:"metrics,omitempty"`
	Restore bool   `json:"restore,omitempty"`
	Mode    string `json:"mode,omitempty"`
	Size    int32  `json:"size,omitempty"`
	Leaders *int32 `json:"leaders,omitempty"`
}

type QueueStatus struct {
	Phase      string             `json:"phase,omitempty"`
	Mode       string             `json:"mode,omitempty"`
	Monitored  bool               `json:"monitored,omitempty"`
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

type Client interface {
	Get(ctx context.Context, key types.NamespacedName, o metav1.Object) error
	List(ctx context.Context, list any) error
	Create(ctx context.Context, o metav1.Object) error
	Patch(ctx context.Context, o metav1.Object) error
	Delete(ctx context.Context, o metav1.Object) error
}

type (
	Request struct{ types.NamespacedName }
	Result  struct{ Requeue bool }
)

type Reconciler struct{ Client }

func (r *Reconciler) Reconcile(ctx context.Context, req Request) (Result, error) {
	q := &Queue{}
	if err := r.Get(ctx, req.NamespacedName, q); err != nil {
		return Result{}, nil
	}
	for _, step := range []func(context.Context, *Queue) error{r.sentinels, r.typedErrors, r.loggedErrors, r.someErrors, r.status, r.others, r.ownChildren, r.parts, r.applyOrDelete, r.overriddenCount} {
		if err := step(ctx, q); err != nil {
			return Result{}, err
		}
	}
	if err := certificateReady(q); errors.Is(err, errNotReady) {
		return Result{Requeue: true}, nil
	} else if err != nil {
		return Result{}, err
	}
	return r.awaited(ctx, q)
}

// An error that has the controller wait is no condition for what comes after.
var errNotReady = errors.New("not ready")

func certificateReady(q *Queue) error {
	if q.Annotations["certificate"] == "" {
		return errNotReady
	}
	return nil
}

var errNotWanted = errors.New("not wanted")

func needMetrics(q *Queue) error {
	if !q.Spec.Metrics {
		return fmt.Errorf("metrics: %w", errNotWanted)
	}
	return nil
}

func (r *Reconciler) exporter(ctx context.Context, q *Queue) error {
	if err := needMetrics(q); err != nil {
		return err
	}
	return r.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-exporter"}}) // want Queue {.metadata.name}-exporter Service when spec.metrics
}

func (r *Reconciler) sentinels(ctx context.Context, q *Queue) error {
	if err := r.exporter(ctx, q); err != nil && !errors.Is(err, errNotWanted) {
		return err
	}
	if err := r.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-after"}}); err != nil { // want Queue {.metadata.name}-after Service
		return err
	}
	switch err := needMetrics(q); {
	case errors.Is(err, errNotWanted):
		return r.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-plain"}}) // want Queue {.metadata.name}-plain Service when not spec.metrics
	case err != nil:
		return err
	}
	return r.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-scraped"}}) // want Queue {.metadata.name}-scraped Service when spec.metrics
}

type skipError struct{ reason string }

func (e *skipError) Error() string { return e.reason }

func isSkip(err error) bool {
	var skip *skipError
	return errors.As(err, &skip)
}

func restorer(q *Queue) (*corev1.Service, error) {
	if !q.Spec.Restore {
		return nil, &skipError{"nothing to restore"}
	}
	return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-restorer"}}, nil // want Queue {.metadata.name}-restorer Service when spec.restore
}

func (r *Reconciler) typedErrors(ctx context.Context, q *Queue) error {
	service, err := restorer(q)
	if isSkip(err) {
		return nil
	} else if err != nil {
		return err
	}
	return r.Create(ctx, service)
}

func needMode(q *Queue) error {
	if q.Spec.Mode == "" {
		return errors.New("no mode")
	}
	return nil
}

func (r *Reconciler) loggedErrors(ctx context.Context, q *Queue) error {
	if err := needMode(q); err != nil {
		log.Printf("no router: %v", err)
	} else {
		r.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-router"}}) // want Queue {.metadata.name}-router Service when spec.mode nonempty
	}
	// An error that is passed on is a failure.
	if err := needMode(q); err != nil {
		return fmt.Errorf("invalid: %w", err)
	}
	return r.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-valid"}}) // want Queue {.metadata.name}-valid Service
}

var errBadMode, errNoProfile = errors.New("bad mode"), errors.New("no profile")

func profile(q *Queue) error {
	if q.Annotations["profile"] == "bad" {
		return errBadMode
	}
	return nil
}

// Only one of the errors is tolerated, and the others are still failures.
func (r *Reconciler) someErrors(ctx context.Context, q *Queue) error {
	if err := profile(q); err != nil {
		switch err {
		case errNoProfile:
		case errBadMode:
			return errors.New("invalid")
		default:
			return err
		}
	}
	return r.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-tuned"}}) // want Queue {.metadata.name}-tuned Service
}

func (r *Reconciler) status(ctx context.Context, q *Queue) error {
	if q.Status.Monitored {
		r.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-monitor"}}) // want Queue {.metadata.name}-monitor Service when spec.metrics
	}
	if q.Status.Mode != "single" {
		r.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-peers"}}) // want Queue {.metadata.name}-peers Service when not spec.mode=single
	}
	if meta.IsStatusConditionTrue(q.Status.Conditions, "Restored") {
		r.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-verify"}}) // want Queue {.metadata.name}-verify Service when spec.restore
	}
	switch q.Status.Phase {
	case "":
		q.Status.Phase, q.Status.Mode = "Starting", q.Spec.Mode
		if q.Spec.Restore {
			q.Status.Phase = "Restoring"
		}
		if q.Spec.Metrics {
			q.Status.Monitored = true
		}
	case "Restoring":
		r.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-restore"}}) // want Queue {.metadata.name}-restore Service when spec.restore
		meta.SetStatusCondition(&q.Status.Conditions, metav1.Condition{Type: "Restored", Status: metav1.ConditionTrue})
		q.Status.Phase = "Starting"
	case "Starting":
		r.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-started"}}) // want Queue {.metadata.name}-started Service
	case "Aborted":
		r.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-undo"}}) // want Queue {.metadata.name}-undo Service guessed mishap
	}
	return nil
}

func (r *Reconciler) secret(ctx context.Context, name string) (*corev1.Secret, error) {
	secret := &corev1.Secret{}
	if err := r.Get(ctx, types.NamespacedName{Name: name}, secret); err != nil {
		return nil, err
	}
	return secret, nil
}

// Whether the objects of others exist is not up to the controller.
func (r *Reconciler) others(ctx context.Context, q *Queue) error {
	var quotas corev1.ResourceQuotaList
	if err := r.List(ctx, &quotas); err != nil {
		return err
	}
	if len(quotas.Items) > 0 {
		r.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-quota"}}) // want Queue {.metadata.name}-quota Service guessed other-object
	}
	if r.Get(ctx, types.NamespacedName{Name: q.Name + "-extras"}, &corev1.ConfigMap{}) == nil {
		r.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-extras"}}) // want Queue {.metadata.name}-extras Service guessed other-object
	} else {
		r.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-basic"}}) // want Queue {.metadata.name}-basic Service
	}
	if _, err := r.secret(ctx, q.Name+"-tls"); apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	return r.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-https"}}) // want Queue {.metadata.name}-https Service guessed other-object
}

// The controller's own children, and their Pods, come to exist in time.
func (r *Reconciler) ownChildren(ctx context.Context, q *Queue) error {
	if _, err := r.secret(ctx, q.Name+"-key"); apierrors.IsNotFound(err) {
		return r.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-key"}}) // want Queue {.metadata.name}-key Secret
	}
	if r.Get(ctx, types.NamespacedName{Name: q.Name + "-0"}, &corev1.Pod{}) != nil {
		return nil
	}
	return r.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-ready"}}) // want Queue {.metadata.name}-ready Service
}

// An object that the controller waits for is one that a working resource has.
func (r *Reconciler) awaited(ctx context.Context, q *Queue) (Result, error) {
	if _, err := r.secret(ctx, q.Name+"-licence"); apierrors.IsNotFound(err) {
		return Result{Requeue: true}, nil
	}
	return Result{}, r.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-licensed"}}) // want Queue {.metadata.name}-licensed Service
}

// A part counts where it is put into its object.
func (r *Reconciler) parts(ctx context.Context, q *Queue) error {
	data := corev1.Volume{Name: q.Name + "-data"}                                             // want Queue {.metadata.name}-data VolumeName
	archive := corev1.Volume{Name: q.Name + "-archive"}                                       // want Queue {.metadata.name}-archive VolumeName when spec.restore
	port := corev1.ContainerPort{Name: q.Name + "-m"}                                         // want Queue {.metadata.name}-m PortName when spec.metrics
	sidecar := corev1.Container{Name: q.Name + "-stats", Ports: []corev1.ContainerPort{port}} // want Queue {.metadata.name}-stats ContainerName when spec.metrics
	labels := map[string]string{"scrape": q.Name + "-stats"}                                  // want Queue {.metadata.name}-stats LabelValue when spec.metrics
	volumes := []corev1.Volume{data}
	if q.Spec.Restore {
		volumes = append(volumes, archive)
	}
	pod := &corev1.Pod{Spec: corev1.PodSpec{Volumes: volumes}}
	if q.Spec.Metrics {
		pod.Spec.Containers, pod.Labels = append(pod.Spec.Containers, sidecar), labels
	}
	return r.Create(ctx, pod)
}

func console(q *Queue) (service *corev1.Service, wanted bool, err error) {
	service = &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-console"}} // want Queue {.metadata.name}-console Service when spec.metrics
	return service, q.Spec.Metrics, nil
}

func proxy(q *Queue) (service *corev1.Service, wanted bool, err error) {
	service = &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: q.Name + "-proxy"}} // want Queue {.metadata.name}-proxy Service when spec.metrics and spec.restore
	if !q.Spec.Metrics || !q.Spec.Restore {
		return service, false, nil
	}
	return service, true, nil
}

// One object is fetched and deleted on one branch, and applied on the other.
func (r *Reconciler) applyOrDelete(ctx context.Context, q *Queue) error {
	return errors.Join(r.apply(ctx, q, console), r.apply(ctx, q, proxy))
}

func (r *Reconciler) apply(ctx context.Context, q *Queue, build func(*Queue) (*corev1.Service, bool, error)) error {
	service, wanted, err := build(q)
	if err == nil && !wanted {
		if err := r.Get(ctx, types.NamespacedName{Name: service.Name}, service); err != nil {
			return nil
		}
		return r.Delete(ctx, service)
	}
	if err == nil {
		err = r.Patch(ctx, service)
	}
	return err
}

// Each of two fields bounds the loop, for some resources.
func (r *Reconciler) overriddenCount(ctx context.Context, q *Queue) error {
	count := q.Spec.Size
	if q.Spec.Leaders != nil {
		count = *q.Spec.Leaders
	}
	for i := int32(0); i < count; i++ {
		r.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("%s-%d", q.Name, i)}}) // want Queue {.metadata.name}-{ordinal .spec.leaders} Service; Queue {.metadata.name}-{ordinal .spec.size} Service when not spec.leaders present
	}
	return nil
}
