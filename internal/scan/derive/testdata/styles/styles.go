// Package styles has the common ways to organize a controller's children: lists of steps, filters, gates and libraries.
package styles

import (
	"context"
	"slices"
	"strconv"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/namesake/namesake/internal/scan/derive/testdata/api"
)

// Library has no implementation, so scan knows its methods only by their names and signatures.
type Library interface {
	Get(ctx context.Context, key types.NamespacedName, o metav1.Object) error
	Create(ctx context.Context, o metav1.Object)
	Patch(ctx context.Context, o metav1.Object)
	Delete(ctx context.Context, o metav1.Object)
	DeleteIfExists(ctx context.Context, o metav1.Object)
	Ensure(ctx context.Context, o metav1.Object)
	CreateOrUpdate(ctx context.Context, o metav1.Object, mutate func())
	ReconcileResource(o metav1.Object, state any)
	RemoveFinalizer(o metav1.Object, finalizer string) bool
	ApplyDefaults(o metav1.Object)
}

type Request struct{ types.NamespacedName }

type Reconciler struct{ API Library }

func (r *Reconciler) Reconcile(ctx context.Context, req Request) error {
	c := &api.Cache{}
	if err := r.API.Get(ctx, req.NamespacedName, c); err != nil {
		return err
	}
	for _, step := range []func(context.Context, *api.Cache){r.steps, r.filters, r.counts, r.gates, r.libraries, r.release, r.prebuilt} {
		step(ctx, c)
	}
	return nil
}

// A step that stops the work is a condition for those after it.
func (r *Reconciler) steps(ctx context.Context, c *api.Cache) {
	steps := []func() (stop bool){
		func() bool {
			r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-first"}}) // want Cache {.metadata.name}-first Service
			return !c.Spec.Metrics
		},
		func() bool {
			r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-second"}}) // want Cache {.metadata.name}-second Service when spec.metrics
			return c.Status.Revision == ""
		},
	}
	if c.Spec.Backup != nil {
		steps = append(steps, func() bool { return c.Spec.Mode == "manual" })
	}
	steps = append(steps, func() bool {
		r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-last"}}) // want Cache {.metadata.name}-last Service when not spec.backup present and spec.metrics or spec.metrics and not spec.mode=manual
		return false
	})
	for _, step := range steps {
		if step() {
			break
		}
	}
}

type component interface {
	Object(c *api.Cache) metav1.Object
	Wanted(c *api.Cache) bool
}

type exporter struct{}

func (exporter) Wanted(c *api.Cache) bool { return c.Spec.Metrics }

func (exporter) Object(c *api.Cache) metav1.Object {
	return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-exporter"}} // want Cache {.metadata.name}-exporter Service when spec.metrics
}

type archiver struct{}

func (archiver) Wanted(c *api.Cache) bool { return c.Spec.Backup != nil }

func (archiver) Object(c *api.Cache) metav1.Object {
	return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-archiver"}} // want Cache {.metadata.name}-archiver Service when spec.backup present
}

func (r *Reconciler) filters(ctx context.Context, c *api.Cache) {
	for _, part := range slices.DeleteFunc([]component{exporter{}, archiver{}}, func(part component) bool { return !part.Wanted(c) }) {
		r.API.Create(ctx, part.Object(c))
	}
	for _, pool := range slices.DeleteFunc(slices.Clone(c.Spec.Pools), func(pool api.Pool) bool { return pool.Size == nil }) {
		r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-" + pool.Name}}) // want Cache {.metadata.name}-{.spec.pools[*].name} Service when spec.pools[*].size present
	}
	extra := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-extra"}} // want Cache {.metadata.name}-extra Service when spec.metrics
	wanted := map[string]*corev1.Service{extra.Name: extra}
	if !c.Spec.Metrics {
		delete(wanted, extra.Name)
	}
	for _, service := range wanted {
		r.API.Create(ctx, service)
	}
}

func (r *Reconciler) counts(ctx context.Context, c *api.Cache) {
	probes := 0
	if c.Spec.Metrics {
		probes = 2
	}
	for i := range probes {
		r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-probe" + strconv.Itoa(i)}}) // want Cache {.metadata.name}-probe{ordinal 2} Service when spec.metrics
	}
	pools := make([]string, len(c.Spec.Pools))
	for i, pool := range c.Spec.Pools {
		pools[i] = pool.Name
	}
	if len(pools) > 0 {
		r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-router"}}) // want Cache {.metadata.name}-router Service when spec.pools nonempty
	}
	sizes := []string{"-none", "-single"}
	r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + sizes[c.Spec.Replicas]}}) // want Cache {.metadata.name}-none Service guessed hidden; Cache {.metadata.name}-single Service guessed hidden
}

var featureGates = map[string]bool{"Mesh": true}

func SetGate(name string, on bool) { featureGates[name] = on }

func (r *Reconciler) gates(ctx context.Context, c *api.Cache) {
	if featureGates["Mesh"] {
		r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-mesh"}}) // want Cache {.metadata.name}-mesh Service guessed setting
	}
}

type state string

func (r *Reconciler) libraries(ctx context.Context, c *api.Cache) {
	ensured := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-ensured"}} // want Cache {.metadata.name}-ensured Service when spec.metrics
	r.API.ApplyDefaults(ensured)
	if c.Spec.Metrics {
		r.API.Ensure(ctx, ensured)
	}
	r.API.DeleteIfExists(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-legacy"}})

	wanted := state("Absent")
	if c.Spec.Metrics {
		wanted = "Present"
	}
	r.API.ReconcileResource(&corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-stated"}}, wanted) // want Cache {.metadata.name}-stated Service when spec.metrics
}

// release takes the finalizer off each child that the resource might have, which creates none of them.
func (r *Reconciler) release(ctx context.Context, c *api.Cache) {
	meta := metav1.ObjectMeta{Name: c.Name + "-released"}
	for _, child := range []metav1.Object{&corev1.Service{ObjectMeta: meta}, &corev1.Pod{ObjectMeta: meta}} {
		if r.API.Get(ctx, types.NamespacedName{Name: child.GetName()}, child) == nil && r.API.RemoveFinalizer(child, "example.com/keep") {
			r.API.Patch(ctx, child)
		}
	}
}

func agentPod(c *api.Cache) *corev1.Pod {
	return &corev1.Pod{ObjectMeta: metav1.ObjectMeta{
		Name:   c.Name + "-agent",                           // want Cache {.metadata.name}-agent Pod when spec.metrics
		Labels: map[string]string{"app": c.Name + "-agent"}, // want Cache {.metadata.name}-agent LabelValue when spec.metrics
	}}
}

func tunerPod(c *api.Cache) *corev1.Pod {
	return &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-tuner"},  // want Cache {.metadata.name}-tuner Pod when spec.tuning present
		Spec:       corev1.PodSpec{Hostname: c.Name + "-tuner"}, // want Cache {.metadata.name}-tuner Hostname when spec.tuning present
	}
}

// What is in a child counts where the child is created, even if it is built before that is decided.
func (r *Reconciler) prebuilt(ctx context.Context, c *api.Cache) {
	agent := agentPod(c)
	if c.Spec.Metrics {
		r.API.Create(ctx, agent)
	} else {
		r.API.Delete(ctx, agent)
	}
	desired := tunerPod(c)
	if c.Spec.Tuning != nil {
		live := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Name: desired.Name}} // want Cache {.metadata.name}-tuner Pod when spec.tuning present
		r.API.CreateOrUpdate(ctx, live, func() { live.Spec = desired.Spec })
	}
}
