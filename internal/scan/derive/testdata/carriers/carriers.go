package carriers

import (
	"sync"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/util/retry"

	"github.com/namesake/namesake/internal/scan/derive/testdata/api"
)

// A builder holds the resource, and is reached through an interface.
type builder interface{ Build() metav1.Object }

type base struct{ cache *api.Cache }

func (b base) name(role string) string { return b.cache.Name + "-" + role }

type serviceBuilder struct {
	base
	role string
}

func (b *serviceBuilder) Build() metav1.Object {
	return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: b.name(b.role)}} // want Cache {.metadata.name}-read Service; Cache {.metadata.name}-write Service
}

func Builders(c *api.Cache) (all []metav1.Object) {
	for _, b := range []builder{&serviceBuilder{base{c}, "read"}, &serviceBuilder{base{c}, "write"}} {
		all = append(all, b.Build())
	}
	return all
}

func ByInterface(w api.Workload) *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: w.Prefix() + "-" + w.GetName()}} // want Backup backup-{.metadata.name} Secret; Cache cache-{.metadata.name} Secret
}

type option func(metav1.Object)

func withName(name string) option { return func(o metav1.Object) { o.SetName(name) } }

func update(o metav1.Object, options ...option) {
	for _, apply := range options {
		apply(o)
	}
}

func Options(c *api.Cache) (*appsv1.Deployment, *corev1.Secret) {
	d, s := &appsv1.Deployment{}, &corev1.Secret{}
	update(d, withName(c.Name+"-d")) // want Cache {.metadata.name}-d Deployment
	update(s, withName(c.Name+"-s")) // want Cache {.metadata.name}-s Secret
	return d, s
}

func named[T any, P interface {
	*T
	metav1.Object
}](name string) P {
	p := P(new(T))
	p.SetName(name) // want Cache {.metadata.name}-g ConfigMap; Cache {.metadata.name}-h Service
	return p
}

func Generics(c *api.Cache) {
	named[corev1.ConfigMap](c.Name + "-g")
	named[corev1.Service](c.Name + "-h")
}

func Mutate(c *api.Cache) error {
	pod, suffix := &corev1.Pod{}, "-m"
	return retry.RetryOnConflict(retry.DefaultRetry, func() error {
		pod.Name = c.Name + suffix // want Cache {.metadata.name}-m Pod
		return nil
	})
}

// A worker is made in one reconciliation and used in another.
type worker struct{ secret string }

var workers sync.Map

func Start(c *api.Cache) {
	c.Labels["started"] = "yes"
	workers.Store(c.UID, &worker{secret: c.Name + "-w"})
}

func (w *worker) Sync() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: w.secret}} // want Cache {.metadata.name}-w Secret
}

// The type alone says where a pool comes from.
func Uncalled(pool *api.Pool) corev1.Container {
	return corev1.Container{Name: pool.Name} // want Cache {.spec.pools[*].name} ContainerName
}

func TwoKinds(b *api.Backup, c *api.Cache) corev1.Volume {
	return corev1.Volume{Name: c.Name + "-" + c.Spec.Zone + "-" + b.Name} // want Cache {.metadata.name}-{.spec.zone}-{param backupName like=Subdomain} VolumeName guessed length
}
