package sinks

import (
	"context"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	appsv1ac "k8s.io/client-go/applyconfigurations/apps/v1"
	corev1ac "k8s.io/client-go/applyconfigurations/core/v1"
	"k8s.io/utils/ptr"

	"github.com/namesake/namesake/internal/scan/derive/testdata/api"
)

type Client interface {
	Get(ctx context.Context, key types.NamespacedName, obj metav1.Object) error
	Create(ctx context.Context, obj metav1.Object) error
	Delete(ctx context.Context, obj metav1.Object) error
	Update(ctx context.Context, obj metav1.Object) error
}

func meta(c *api.Cache, suffix string) metav1.ObjectMeta {
	return metav1.ObjectMeta{
		Name: c.Name + suffix, // want Cache {.metadata.name}-svc Service; Cache {.metadata.name}-cm ConfigMap
	}
}

func labels(c *api.Cache) map[string]string {
	l := map[string]string{
		"app":      "cache",
		"instance": c.Name, // want Cache {.metadata.name} LabelValue
		"ns":       c.Namespace,
	}
	maps.Copy(l, c.Spec.PodLabels)
	return l
}

func merge(all ...map[string]string) map[string]string {
	out := map[string]string{}
	for _, m := range all {
		for k, v := range m {
			out[k] = v
		}
	}
	return out
}

func Reconcile(ctx context.Context, client Client, request types.NamespacedName) error {
	early := request.Name + "-early"
	c := &api.Cache{}
	if err := client.Get(ctx, request, c); err != nil {
		return err
	}
	_ = client.Create(ctx, &corev1.Service{ObjectMeta: meta(c, "-svc")})
	_ = client.Create(ctx, &corev1.ConfigMap{ObjectMeta: meta(c, "-cm")})
	_ = client.Create(ctx, &corev1.ServiceAccount{ObjectMeta: c.ObjectMeta})        // want Cache {.metadata.name} ServiceAccount
	_ = client.Create(ctx, &api.Backup{ObjectMeta: metav1.ObjectMeta{Name: early}}) // want Cache {.metadata.name}-early Backup.cache.example.com

	// A lookup names nothing, and neither does a deletion.
	var found corev1.Secret
	err := client.Get(ctx, types.NamespacedName{Name: c.Name + "-lookup"}, &found)
	_ = client.Delete(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-old"}})
	if err != nil {
		return client.Create(ctx, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: c.ConfigKey().Name}}) // want Cache {.metadata.name}-config Secret
	}

	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-draft"}}
	pod.Name = c.Name + "-first" // want Cache {.metadata.name}-first Pod
	_ = client.Create(ctx, pod)
	pod.SetName(found.Name + "-second") // want Cache {.metadata.name}-lookup-second Pod
	return client.Create(ctx, pod)
}

// Someone else has named an object that the code fetches and then only changes.
func Annotate(ctx context.Context, client Client, c *api.Cache) {
	theirs := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-theirs"}}
	_ = client.Get(ctx, types.NamespacedName{Name: theirs.Name}, theirs)
	_ = client.Update(ctx, theirs)

	ours := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-ours"}} // want Cache {.metadata.name}-ours Secret
	if client.Get(ctx, types.NamespacedName{Name: ours.Name}, ours) != nil {
		_ = client.Create(ctx, ours)
	}
	_ = client.Update(ctx, ours)
}

// A key that is only carried over from another object is that object's.
func Keep(c *api.Cache, old, obj metav1.Object) {
	kept := map[string]string{}
	if v, ok := old.GetLabels()[c.Spec.Zone]; ok {
		kept[c.Spec.Zone] = v
	}
	kept["copy/"+c.Spec.Zone] = old.GetLabels()[c.Spec.Zone] // want Cache copy/{.spec.zone} LabelKey
	obj.SetLabels(kept)
}

func StatefulSet(c *api.Cache) appsv1.StatefulSet {
	notLabels := map[string]string{"url": c.Name + ".svc"}
	s := appsv1.StatefulSet{
		ObjectMeta: metav1.ObjectMeta{
			GenerateName: c.Name + "-", // want Cache {.metadata.name}-{random 5} StatefulSet
			Labels:       merge(labels(c), c.Labels),
			Annotations:  notLabels,
		},
	}
	s.Labels["example.com/"+c.Spec.Zone] = "yes" // want Cache example.com/{.spec.zone} LabelKey
	s.Spec.VolumeClaimTemplates = []corev1.PersistentVolumeClaim{{
		ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-data"}, // want Cache {.metadata.name}-data VolumeName
	}}
	s.Spec.Template.Name = c.Name + "-ignored"
	s.Spec.Template.Spec = corev1.PodSpec{
		Hostname: c.Name + "-h", // want Cache {.metadata.name}-h Hostname
		Containers: []corev1.Container{{
			Name:         c.Name + "-c",                               // want Cache {.metadata.name}-c ContainerName
			Ports:        []corev1.ContainerPort{{Name: c.Spec.Zone}}, // want Cache {.spec.zone} PortName
			VolumeMounts: []corev1.VolumeMount{{Name: c.Name + "-reference"}},
		}},
	}
	return s
}

func Jobs(c *api.Cache) []*batchv1.Job {
	return []*batchv1.Job{
		{ObjectMeta: metav1.ObjectMeta{GenerateName: c.Name + "-"}}, // want Cache {.metadata.name}-{random 5} Job shortened
		{
			ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-i"}, // want Cache {.metadata.name}-i IndexedJob guessed length pods -{param index max=10}
			Spec:       batchv1.JobSpec{CompletionMode: ptr.To(batchv1.IndexedCompletion)},
		},
	}
}

func Apply(c *api.Cache) *corev1ac.ServiceApplyConfiguration {
	port := corev1ac.ServicePort().WithName(c.Name + "-p")   // want Cache {.metadata.name}-p ServicePortName
	return corev1ac.Service(c.Name+"-applied", c.Namespace). // want Cache {.metadata.name}-applied Service
									WithLabels(map[string]string{"zone": c.Spec.Zone}). // want Cache {.spec.zone} LabelValue
									WithSpec(corev1ac.ServiceSpec().WithPorts(port))
}

func ApplyClaims(c *api.Cache) (*appsv1ac.StatefulSetSpecApplyConfiguration, *corev1ac.PersistentVolumeClaimApplyConfiguration) {
	data := corev1ac.PersistentVolumeClaim(c.Name+"-data", "") // want Cache {.metadata.name}-data VolumeName
	logs := &corev1ac.PersistentVolumeClaimApplyConfiguration{}
	logs.WithName(c.Name + "-logs")                              // want Cache {.metadata.name}-logs VolumeName
	alone := corev1ac.PersistentVolumeClaim(c.Name+"-alone", "") // want Cache {.metadata.name}-alone PersistentVolumeClaim
	return appsv1ac.StatefulSetSpec().WithVolumeClaimTemplates(data, logs), alone
}

func Unstructured(c *api.Cache) *unstructured.Unstructured {
	u := &unstructured.Unstructured{}
	u.SetName(c.Name + "-u") // want Cache {.metadata.name}-u CronJob
	u.SetKind("CronJob")
	return u
}

func Content(c *api.Cache) *unstructured.Unstructured {
	return &unstructured.Unstructured{Object: map[string]any{
		"kind":     "Job",
		"metadata": map[string]any{"name": c.Name + "-map"}, // want Cache {.metadata.name}-map Job
		"spec":     map[string]any{"name": c.Name + "-other"},
	}}
}

func Constants(c *api.Cache, o metav1.Object) {
	c.Finalizers = append(c.Finalizers, "cleanup") // want constant Finalizer cleanup
	annotations := o.GetAnnotations()
	annotations["a/b/c"] = "any value at all" // want constant AnnotationKey a/b/c
	_ = annotations["only/read/here"]
}

func sourceVolume(spec *api.MirrorSpec) corev1.Volume {
	return corev1.Volume{Name: "from-" + spec.Source} // want Mirror from-{.spec.source} VolumeName
}

// The status keeps the last spec, whose names are no new ones.
func BeforeAndAfter(m *api.Mirror) (before, after corev1.Volume) {
	return sourceVolume(m.Status.Applied), sourceVolume(&m.Spec)
}

func cacheVolumes(name string, spec *api.MirrorSpec) []corev1.Volume {
	if !spec.Cached {
		return nil
	}
	return []corev1.Volume{{Name: name + "-cache"}} // want Mirror {.metadata.name}-cache VolumeName when spec.cached
}

// Nor do its tests say when a name is derived.
func CachesBeforeAndAfter(m *api.Mirror) (before, after []corev1.Volume) {
	return cacheVolumes(m.Name, m.Status.Applied), cacheVolumes(m.Name, &m.Spec)
}
