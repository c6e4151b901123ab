package controller_test

import (
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	appsv1 "k8s.io/api/apps/v1"
	batchv1 "k8s.io/api/batch/v1"
	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/config"
	metricsserver "sigs.k8s.io/controller-runtime/pkg/metrics/server"
	"sigs.k8s.io/yaml"

	cachev1 "github.com/namesake/namesake/examples/api/v1"
	"github.com/namesake/namesake/examples/internal/controller"
	"github.com/namesake/namesake/internal/kube/kubetest"
)

func TestMain(m *testing.M) {
	ctrl.SetLogger(logr.Discard())
	kubetest.Main(m)
}

// cluster is a namespace of a real control plane with the Cache CRD, and an operator that is not started yet.
type cluster struct {
	client.Client
	t         *testing.T
	namespace string
	manager   ctrl.Manager
	warnings  *warnings
}

func newCluster(t *testing.T) *cluster {
	server := kubetest.GetWithControllers(t)
	var crd apiextensionsv1.CustomResourceDefinition
	read(t, "../../config/crd/cache.example.com_caches.yaml", &crd)
	server.Install(t, &crd)

	c := &cluster{t: t, namespace: strings.ToLower(t.Name()) + fmt.Sprint(time.Now().UnixMilli()), warnings: &warnings{}}
	operatorConfig := rest.CopyConfig(server.Config)
	operatorConfig.WarningHandlerWithContext = c.warnings
	var err error
	c.manager, err = controller.NewManager(operatorConfig, ctrl.Options{
		Metrics:    metricsserver.Options{BindAddress: "0"},
		Controller: config.Controller{SkipNameValidation: new(true)},
	})
	c.must(err)
	direct, err := client.New(server.Config, client.Options{Scheme: c.manager.GetScheme()})
	c.must(err)
	c.must(direct.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: c.namespace}}))
	c.Client = client.NewNamespacedClient(direct, c.namespace)
	return c
}

// startOperator runs the operator until the test ends, and fails the test if the server warned it of anything.
func (c *cluster) startOperator() {
	ctx, stop := context.WithCancel(context.Background())
	done := make(chan error)
	go func() { done <- c.manager.Start(ctx) }()
	c.t.Cleanup(func() {
		stop()
		c.must(<-done)
		if got := c.warnings.take(); len(got) > 0 {
			c.t.Errorf("the server warned the operator: %q", got)
		}
	})
}

func (c *cluster) must(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

func (c *cluster) await(what string, done func() bool) {
	c.t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			c.t.Fatalf("waited a minute for %s", what)
		}
	}
}

func (c *cluster) exists(name string, into client.Object) bool {
	c.t.Helper()
	err := c.Get(c.t.Context(), client.ObjectKey{Name: name}, into)
	c.must(client.IgnoreNotFound(err))
	return err == nil
}

type warnings struct {
	mu    sync.Mutex
	texts []string
}

func (w *warnings) HandleWarningHeaderWithContext(_ context.Context, _ int, _, text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.texts = append(w.texts, text)
}

// take returns the warnings since the last call.
func (w *warnings) take() []string {
	w.mu.Lock()
	defer w.mu.Unlock()
	texts := w.texts
	w.texts = nil
	return texts
}

func read[T any](t *testing.T, path string, into *T) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err == nil {
		err = yaml.UnmarshalStrict(data, into)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func newCache(name, pool string, finalizers ...string) *cachev1.Cache {
	return &cachev1.Cache{
		ObjectMeta: metav1.ObjectMeta{Name: name, Finalizers: finalizers},
		Spec:       cachev1.CacheSpec{Pools: []cachev1.Pool{{Name: pool, Replicas: new(int32(2))}}},
	}
}

func TestLongestNameGetsItsPods(t *testing.T) {
	c := newCluster(t)
	c.startOperator()

	name, pool := strings.Repeat("n", 44), "primary"
	c.must(c.Create(t.Context(), newCache(name, pool)))
	set := name + "-" + pool
	c.await("the Pods", func() bool { return c.exists(set+"-0", &corev1.Pod{}) && c.exists(set+"-1", &corev1.Pod{}) })

	for _, longer := range []*cachev1.Cache{newCache(name+"n", pool), newCache(strings.Repeat("m", 44), pool+"p")} {
		if err := c.Create(t.Context(), longer); !apierrors.IsInvalid(err) || !strings.Contains(err.Error(), "StatefulSet") {
			t.Errorf("with one more character: got %v, want a refusal that names the StatefulSet", err)
		}
	}
}

// The refusal is worth having: this is what happens to the name that it keeps out.
func TestLongerStatefulSetGetsNoPods(t *testing.T) {
	c := newCluster(t)
	c.startOperator()
	c.must(c.Create(t.Context(), newCache("model", "a")))
	var model appsv1.StatefulSet
	c.await("the StatefulSet", func() bool { return c.exists("model-a", &model) })

	// 53 characters fail only when the hash of the revision has its full ten, so try templates until one does.
	for i := 0; ; i++ {
		set := &appsv1.StatefulSet{ObjectMeta: metav1.ObjectMeta{Name: fmt.Sprintf("s%052d", i)}, Spec: *model.Spec.DeepCopy()}
		set.Spec.Selector.MatchLabels = map[string]string{"try": fmt.Sprint(i)}
		set.Spec.Template.Labels = set.Spec.Selector.MatchLabels
		c.must(c.Create(t.Context(), set))
		refused := false
		c.await("a Pod or its refusal", func() bool {
			var events corev1.EventList
			c.must(c.List(t.Context(), &events, client.MatchingFields{"involvedObject.name": set.Name, "reason": "FailedCreate"}))
			refused = slices.ContainsFunc(events.Items, func(e corev1.Event) bool { return strings.Contains(e.Message, "no more than 63") })
			return refused || c.exists(set.Name+"-0", &corev1.Pod{})
		})
		if refused {
			return
		}
		if i == 20 {
			t.Fatal("every StatefulSet of 53 characters got its Pods")
		}
	}
}

func TestSamples(t *testing.T) {
	c := newCluster(t)
	c.startOperator()

	var good, bad cachev1.Cache
	read(t, "../../config/samples/good.yaml", &good)
	read(t, "../../config/samples/bad.yaml", &bad)
	if err := c.Create(t.Context(), &bad); !apierrors.IsInvalid(err) {
		t.Errorf("bad.yaml: got %v, want a refusal", err)
	}
	c.must(c.Create(t.Context(), &good))
	c.await("the children", func() bool {
		return c.exists("sessions-headless", &corev1.Service{}) && c.exists("sessions-backup", &batchv1.CronJob{}) &&
			c.exists("sessions-primary-2", &corev1.Pod{})
	})

	patch := client.MergeFrom(good.DeepCopy())
	good.Spec.Backup, good.Spec.Pools[0].Name = nil, "renamed"
	c.must(c.Patch(t.Context(), &good, patch))
	c.await("the children to follow the spec", func() bool {
		return !c.exists("sessions-backup", &batchv1.CronJob{}) && !c.exists("sessions-primary", &appsv1.StatefulSet{}) &&
			c.exists("sessions-renamed", &appsv1.StatefulSet{})
	})
}

const (
	current = "cache.example.com/cleanup"
	legacy  = "cleanup.cache.example.com"
	older   = "cache.example.com/finalizer"
	foreign = "other.example.com/hold"
)

func TestUpgradeFromLegacyNames(t *testing.T) {
	c := newCluster(t)
	ctx := t.Context()

	// What the release before left behind.
	live := newCache("live", "a", older, foreign, legacy, legacy)
	live.Annotations = map[string]string{"paused": "true"}
	doubled := newCache("doubled", "a", current, current, legacy, legacy)
	deleted := newCache("deleted", "a", legacy, older)
	held := newCache("held", "a", legacy, foreign)
	for _, cache := range []*cachev1.Cache{live, doubled, deleted, held} {
		c.must(c.Create(ctx, cache))
	}
	c.must(c.Delete(ctx, deleted))
	c.must(c.Delete(ctx, held))

	c.startOperator()
	for name, want := range map[string][]string{"live": {current, foreign}, "doubled": {current}, "held": {foreign}} {
		c.await(fmt.Sprintf("%s to have the finalizers %q", name, want), func() bool {
			var cache cachev1.Cache
			return c.exists(name, &cache) && slices.Equal(cache.Finalizers, want)
		})
	}
	c.await("the deleted Cache to go", func() bool { return !c.exists("deleted", &cachev1.Cache{}) })

	var migrated cachev1.Cache
	if !c.exists("live", &migrated) || len(migrated.Annotations) != 1 || migrated.Annotations["cache.example.com/paused"] != "true" {
		t.Errorf("the annotations are %v", migrated.Annotations)
	}
	c.await("the StatefulSet of the Cache that is not paused", func() bool { return c.exists("doubled-a", &appsv1.StatefulSet{}) })
	if c.exists("live-a", &appsv1.StatefulSet{}) {
		t.Error("the paused Cache got its StatefulSet")
	}
}

func TestFinalizerOnASecret(t *testing.T) {
	c := newCluster(t)
	ctx := t.Context()
	secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: "held", Finalizers: []string{current, current, older, older}}}
	c.must(c.Create(ctx, secret))
	if !cachev1.CleanupFinalizer.Migrate(secret) {
		t.Fatal("Migrate changed nothing")
	}
	c.must(c.Update(ctx, secret))
	if want := []string{current}; !slices.Equal(secret.Finalizers, want) {
		t.Errorf("got %q, want %q", secret.Finalizers, want)
	}
}
