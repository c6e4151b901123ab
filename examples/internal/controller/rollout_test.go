package controller_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	cachev1 "github.com/namesake/namesake/examples/api/v1"
	"github.com/namesake/namesake/internal/kube/kubetest"
)

func run(t *testing.T, dir, program string, args ...string) string {
	t.Helper()
	var stderr strings.Builder
	cmd := exec.CommandContext(t.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", cmd, err, &stderr)
	}
	return string(out)
}

// user is a client that keeps the server's warnings.
type user struct {
	client.Client
	warnings *warnings
}

func (c *cluster) newUser(server *kubetest.Server, namespace string) user {
	config, u := rest.CopyConfig(server.Config), user{warnings: &warnings{}}
	config.WarningHandlerWithContext = u.warnings
	direct, err := client.New(config, client.Options{Scheme: c.manager.GetScheme()})
	c.must(err)
	u.Client = client.NewNamespacedClient(direct, namespace)
	return u
}

// tryCreate reports whether a new Cache is refused, and whether it draws a warning that holds the text.
func (u user) tryCreate(t *testing.T, cache *cachev1.Cache, text string) (refused, warned bool) {
	t.Helper()
	u.warnings.take()
	err := u.Create(t.Context(), cache, client.DryRunAll)
	if err != nil && (!apierrors.IsInvalid(err) || !strings.Contains(err.Error(), text)) {
		t.Fatal(err)
	}
	return err != nil, slices.ContainsFunc(u.warnings.take(), func(w string) bool { return strings.Contains(w, text) })
}

// The same markers go from no limits, to warnings, to a policy that refuses, to a CRD that refuses. Only .namesake.yaml changes.
func TestRollout(t *testing.T) {
	c, server := newCluster(t), kubetest.GetWithControllers(t)
	u, project := c.newUser(server, c.namespace), t.TempDir()
	generator := filepath.Join(t.TempDir(), "namesake-gen")
	run(t, "../../..", "go", "build", "-o", generator, "./cmd/namesake-gen")
	api, err := filepath.Abs("../../api")
	c.must(err)
	release := func(t *testing.T, enforce string) {
		c.must(os.WriteFile(filepath.Join(project, ".namesake.yaml"), []byte("version: 1\ndefaults: {enforce: "+enforce+"}\n"), 0o600))
		run(t, project, generator, "crd", "policy", "paths="+api+"/...")
		var crd apiextensionsv1.CustomResourceDefinition
		read(t, filepath.Join(project, "config/crd/cache.example.com_caches.yaml"), &crd)
		server.Update(t, &crd)
		policies, err := os.ReadFile(filepath.Join(project, "config/policy/cache.example.com_caches_policy.yaml"))
		c.must(err)
		server.ApplyPolicies(t, string(policies))
	}
	// Its StatefulSet would have 56 characters.
	bad := func(id string) *cachev1.Cache {
		return newCache(fmt.Sprintf("%s-%039s", id[:1], id), "high-throughput")
	}

	stages := []struct {
		enforce         string
		refused, warned bool
	}{{"none", false, false}, {"warn", false, true}, {"policy", true, false}, {"schema", true, false}}
	for i, stage := range stages {
		// The policies of a release are deleted when its subtest ends.
		t.Run(stage.enforce, func(t *testing.T) {
			release(t, stage.enforce)
			if i == 0 {
				c.must(c.Create(t.Context(), bad("kept")))
				for _, later := range stages {
					c.must(c.Create(t.Context(), bad(later.enforce)))
				}
				c.startOperator()
			}
			if refused, warned := u.tryCreate(t, bad("fresh"), "StatefulSet"); refused != stage.refused || warned != stage.warned {
				t.Errorf("a new bad Cache: refused %t, warned %t", refused, warned)
			}
			if refused, warned := u.tryCreate(t, newCache("good", "a"), "StatefulSet"); refused || warned {
				t.Errorf("a new good Cache: refused %t, warned %t", refused, warned)
			}
			c.editScaleAndExtend(bad("kept").Name, i)
			c.deleteWithOperator(bad(stage.enforce).Name)
		})
	}
	c.deleteWithOperator(bad("kept").Name)
	// The operator wrote to bad Caches, and so was warned too.
	c.warnings.take()
}

func (c *cluster) editScaleAndExtend(name string, round int) {
	for _, edit := range []func(*cachev1.Cache){
		func(cache *cachev1.Cache) { cache.Labels = map[string]string{"round": fmt.Sprint(round)} },
		func(cache *cachev1.Cache) { cache.Spec.Image = fmt.Sprint("valkey/valkey:", 9+round) },
		func(cache *cachev1.Cache) { cache.Spec.Pools[0].Replicas = new(int32(3 + round)) },
		func(cache *cachev1.Cache) {
			cache.Spec.Pools = append(cache.Spec.Pools, cachev1.Pool{Name: fmt.Sprint("p", round)})
		},
	} {
		var cache cachev1.Cache
		c.must(c.Get(c.t.Context(), client.ObjectKey{Name: name}, &cache))
		patch := client.MergeFrom(cache.DeepCopy())
		edit(&cache)
		c.must(c.Patch(c.t.Context(), &cache, patch))
	}
}

// deleteWithOperator needs the operator's write that removes its finalizer to be admitted.
func (c *cluster) deleteWithOperator(name string) {
	var cache cachev1.Cache
	c.await("the finalizer", func() bool { return c.exists(name, &cache) && cachev1.CleanupFinalizer.Has(&cache) })
	c.must(c.Delete(c.t.Context(), &cache))
	c.await(name+" to go", func() bool { return !c.exists(name, &cachev1.Cache{}) })
}

// The committed policy takes effect after kustomize has put its prefix on it. That of kubectl 1.30 needs kustomizeconfig.yaml for that.
func TestPolicyUnderKustomize(t *testing.T) {
	c, server := newCluster(t), kubetest.GetWithControllers(t)
	built := run(t, "../..", filepath.Join(os.Getenv(kubetest.AssetsVariable), "kubectl"), "kustomize", "config")
	policies := slices.DeleteFunc(strings.Split(built, "\n---\n"), func(document string) bool {
		return !strings.Contains(document, "\nkind: ValidatingAdmissionPolicy")
	})
	server.ApplyPolicies(t, strings.Join(policies, "\n---\n"))

	var sample cachev1.Cache
	read(t, "../../config/samples/warned.yaml", &sample)
	c.must(c.manager.GetClient().Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: sample.Namespace}}))
	if refused, warned := c.newUser(server, sample.Namespace).tryCreate(t, sample.DeepCopy(), "'cache-operator-caches."); refused || !warned {
		t.Errorf("in its own namespace: refused %t, warned %t", refused, warned)
	}
	sample.Namespace = metav1.NamespaceDefault
	if refused, warned := c.newUser(server, sample.Namespace).tryCreate(t, &sample, ""); refused || warned {
		t.Errorf("in a short namespace: refused %t, warned %t", refused, warned)
	}
}
