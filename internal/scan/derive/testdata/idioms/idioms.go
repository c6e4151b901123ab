// Package idioms has the ways in which controllers decide whether a child is made, other than a test before it is built.
package idioms

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/namesake/namesake/internal/scan/derive/testdata/api"
)

type Client interface {
	Get(ctx context.Context, key types.NamespacedName, o metav1.Object) error
	List(ctx context.Context, list any) error
	Create(ctx context.Context, o metav1.Object) error
	Update(ctx context.Context, o metav1.Object) error
	Delete(ctx context.Context, o metav1.Object) error
	Own(owner, o metav1.Object)
	Status() StatusWriter
	Run(builders []Builder)
	RunSteps(steps ...Step)
}

type StatusWriter interface {
	Update(ctx context.Context, o metav1.Object) error
	Report(error)
}

type Request struct{ types.NamespacedName }

type Reconciler struct {
	Observer
	API      Client
	Failures map[string]string
}

func (r *Reconciler) Reconcile(ctx context.Context, req Request) error {
	c := &api.Cache{}
	if err := r.API.Get(ctx, req.NamespacedName, c); err != nil {
		return err
	}
	if fillDefaults(c) {
		if err := r.API.Update(ctx, c); err != nil {
			return err
		}
		return nil
	}
	if os.Getenv("ROLE") == "" && c.Spec.Mode == "cloud" {
		return r.report(c, errors.New("this cluster has no role"))
	}
	for _, step := range []func(context.Context, *api.Cache) error{r.drafts, r.builders, r.tables, r.loops, r.settings, r.external, r.children, r.scaling, r.cleanup, r.outcomes, r.validated} {
		if err := step(ctx, c); err != nil {
			return err
		}
	}
	return nil
}

func fillDefaults(c *api.Cache) (changed bool) {
	if c.Spec.Replicas == 0 {
		c.Spec.Replicas, changed = 3, true
	}
	if _, ok := c.Spec.PodLabels["app"]; !ok {
		changed = true
	}
	return changed
}

func (r *Reconciler) report(c *api.Cache, err error) error {
	r.Failures["last"] = err.Error()
	return err
}

func (r *Reconciler) drafts(ctx context.Context, c *api.Cache) error {
	always := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-always"}} // want Cache {.metadata.name}-always Service
	_ = r.API.Create(ctx, always)

	draft := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-draft"}} // want Cache {.metadata.name}-draft Service when spec.metrics
	r.API.Own(c, draft)
	if c.Spec.Metrics {
		_ = r.API.Create(ctx, draft)
	} else {
		_ = r.API.Delete(ctx, draft)
	}

	// This one waits its turn, and is made in the end.
	queued := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-queued"}} // want Cache {.metadata.name}-queued Service
	if c.Spec.Zone == c.Spec.ServiceName || strings.HasPrefix(c.Spec.Zone, "eu") && c.Status.Revision == "" {
		_ = r.API.Create(ctx, queued)
	}

	desired := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-desired"}} // want Cache {.metadata.name}-desired Service when spec.backup present
	if c.Spec.Backup == nil {
		return nil
	}
	return r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: desired.Name}}) // want Cache {.metadata.name}-desired Service when spec.backup present
}

type Builder interface {
	Build() metav1.Object
	Enabled() bool
}

type roleBuilder struct {
	cache *api.Cache
	role  string
}

func (b *roleBuilder) Enabled() bool {
	return b.role == "main" || b.role == "tuner" && b.cache.Spec.Tuning != nil && b.cache.Spec.Tuning.Eager
}

func (b *roleBuilder) Build() metav1.Object {
	return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: b.cache.Name + "-" + b.role}} // want Cache {.metadata.name}-main Service; Cache {.metadata.name}-tuner Service when spec.tuning.eager
}

type Step interface {
	Object() metav1.Object
	Applies() bool
}

type proxyStep struct{ cache *api.Cache }

func (s proxyStep) Applies() bool { return s.cache.Spec.Metrics }

func (s proxyStep) Object() metav1.Object {
	return &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: s.cache.Name + "-proxy"}} // want Cache {.metadata.name}-proxy Service guessed hidden
}

func (r *Reconciler) builders(_ context.Context, c *api.Cache) error {
	r.API.Run([]Builder{&roleBuilder{c, "main"}, &roleBuilder{c, "tuner"}, &roleBuilder{c, "never"}})
	r.API.RunSteps(proxyStep{c})
	return nil
}

func (r *Reconciler) tables(ctx context.Context, c *api.Cache) error {
	for _, row := range []struct {
		wanted bool
		object *corev1.Service
	}{
		{true, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-row"}}},                   // want Cache {.metadata.name}-row Service
		{c.Spec.Mode == "fast", &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-fast"}}}, // want Cache {.metadata.name}-fast Service when spec.mode=fast
	} {
		if row.wanted {
			_ = r.API.Create(ctx, row.object)
		}
	}
	wanted := map[string]bool{"reader": c.Spec.Replicas > 1}
	for role, isWanted := range wanted {
		if isWanted {
			_ = r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-" + role}}) // want Cache {.metadata.name}-reader Service when spec.replicas>1
		}
	}
	if slices.Contains([]api.Mode{"fast", "safe"}, c.Spec.Mode) {
		_ = r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-listed"}}) // want Cache {.metadata.name}-listed Service guessed hidden
	}
	return nil
}

func (r *Reconciler) loops(ctx context.Context, c *api.Cache) error {
	for _, pool := range c.Spec.Pools {
		_ = r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-first-" + pool.Name}}) // want unknown one-item
		break
	}
	for i, pool := range c.Spec.Pools {
		if i == 0 {
			_ = r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-seed-" + pool.Name}}) // want Cache {.metadata.name}-seed-{.spec.pools[*].name} Service guessed hidden
		}
		if strings.EqualFold(pool.Name, "arbiter") {
			_ = r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-vote"}}) // want Cache {.metadata.name}-vote Service when spec.pools nonempty guessed hidden
		}
	}
	for i := range c.Spec.Replicas {
		if i >= 3 {
			break
		}
		_ = r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("%s-voter%d", c.Name, i)}}) // want Cache {.metadata.name}-voter{ordinal .spec.replicas} Service guessed hidden
	}
	for i := range min(c.Spec.Replicas, 3) {
		_ = r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("%s-min%d", c.Name, i)}}) // want Cache {.metadata.name}-min{param index max=10} Service guessed hidden
	}
	for i := int32(0); i < c.Spec.Replicas; i += 2 {
		_ = r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("%s-even%d", c.Name, i)}}) // want Cache {.metadata.name}-even{param index max=10} Service guessed length
	}
	return nil
}

var (
	debug   = flag.Bool("debug", false, "")
	tracing bool
)

func EnableTracing() { tracing = true }

func (r *Reconciler) hasMesh(ctx context.Context) bool {
	return r.API.Get(ctx, types.NamespacedName{Name: "mesh-system"}, &corev1.Namespace{}) == nil
}

func (r *Reconciler) settings(ctx context.Context, c *api.Cache) error {
	if *debug {
		_ = r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-debug"}}) // want Cache {.metadata.name}-debug Service guessed setting
	}
	if tracing {
		_ = r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-tracing"}}) // want Cache {.metadata.name}-tracing Service guessed setting
	}
	if r.hasMesh(ctx) {
		_ = r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-mesh"}}) // want Cache {.metadata.name}-mesh Service guessed setting
	}
	space := &corev1.Namespace{}
	if err := r.API.Get(ctx, types.NamespacedName{Name: c.Namespace}, space); err != nil {
		return err
	}
	if space.Labels["monitored"] == "true" {
		_ = r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-monitor"}}) // want Cache {.metadata.name}-monitor Service guessed setting
	}
	return nil
}

// Writing the status does not get a resource past this test.
func (r *Reconciler) external(ctx context.Context, c *api.Cache) error {
	if c.Spec.Mode == "external" {
		return r.API.Status().Update(ctx, c)
	}
	return r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-own"}}) // want Cache {.metadata.name}-own Service when not spec.mode=external
}

func (r *Reconciler) children(ctx context.Context, c *api.Cache) error {
	_ = r.API.Create(ctx, &api.Backup{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-daily"}}) // want Cache {.metadata.name}-daily Backup.cache.example.com
	var backups struct{ Items []api.Backup }
	_ = r.API.List(ctx, &backups)
	for _, b := range backups.Items {
		_ = r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: b.Name + "-store"}}) // want Cache {.metadata.name}-daily-store Service guessed through-child
	}
	return nil
}

// The Reconciler has this interface's method too, but is no second implementation.
type Observer interface {
	Size(ctx context.Context, name string) int32
}

type podObserver struct{ API Client }

func (o *podObserver) Size(ctx context.Context, name string) int32 {
	pod := &corev1.Pod{}
	if err := o.API.Get(ctx, types.NamespacedName{Name: name}, pod); err != nil || pod.Spec.Priority == nil {
		return 0
	}
	return *pod.Spec.Priority
}

func sizeOf(spec *api.CacheSpec, role string) int32 {
	size := &spec.Replicas
	if role == "leader" && spec.Leaders != nil {
		size = spec.Leaders
	} else if role == "follower" && spec.Followers != nil {
		size = spec.Followers
	}
	return *size
}

// A comparison with what is running only decides when a child is made.
func (r *Reconciler) scaling(ctx context.Context, c *api.Cache) error {
	if wanted := sizeOf(&c.Spec, "leader"); wanted < r.Size(ctx, c.Name) {
		if r.Size(ctx, c.Name+"-0") == 1 {
			return nil
		}
		for i := int32(0); i < wanted; i++ {
			if r.Size(ctx, c.Name+"-1") == 1 {
				return nil
			}
		}
	}
	return r.API.Create(ctx, &corev1.Service{ObjectMeta: metav1.ObjectMeta{Name: c.Name + "-leader"}}) // want Cache {.metadata.name}-leader Service
}
