//go:build unix

package bench

import (
	"cmp"
	"flag"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"github.com/namesake/namesake/internal/kube/kubetest"
)

var (
	controllerGen = flag.String("controller-gen", "", "the controller-gen binary")
	clusterAPI    = flag.String("cluster-api", "", "a checkout of kubernetes-sigs/cluster-api")
	crds          = flag.String("crds", "", "a directory of CRDs")
	oldCRDs       = flag.String("old-crds", "", "the release before -crds")
	assets        = flag.String("assets", "", "the directory of kube-apiserver, etcd and kubectl")
)

func TestMain(m *testing.M) { kubetest.Main(m) }

// BenchmarkGenerate makes the call that cluster-api's Makefile makes for its core manifests.
func BenchmarkGenerate(b *testing.B) {
	need(b, controllerGen, clusterAPI)
	args := func(out string) []string {
		return []string{
			"paths=./api/addons/...", "paths=./api/core/...", "paths=./api/ipam/...", "paths=./api/runtime/...",
			"paths=./core", "paths=./core/reconcilers/...", "paths=./core/webhooks/...",
			"crd:crdVersions=v1", "rbac:roleName=manager-role", "webhook",
			"output:crd:dir=" + out + "/crd", "output:rbac:dir=" + out + "/rbac", "output:webhook:dir=" + out + "/webhook",
		}
	}
	ourOutput, theirOutput := b.TempDir(), b.TempDir()
	us := ours(b, "namesake-gen", args(ourOutput)...)
	us.dir = *clusterAPI
	race(b, us, runner{name: "peer", dir: *clusterAPI, args: append([]string{*controllerGen}, args(theirOutput)...)})
	if written := contents(b, ourOutput); len(written) == 0 || !reflect.DeepEqual(written, contents(b, theirOutput)) {
		b.Error("the two generators wrote different files")
	}
}

func contents(b *testing.B, dir string) map[string]string {
	b.Helper()
	files, tree := map[string]string{}, os.DirFS(dir)
	err := fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(tree, path)
		files[path] = string(data)
		return err
	})
	if err != nil {
		b.Fatal(err)
	}
	return files
}

func BenchmarkLintAll(b *testing.B) {
	need(b, crds, assets)
	b.Setenv(kubetest.AssetsVariable, *assets)
	kubectl := []string{
		filepath.Join(*assets, "kubectl"), "--kubeconfig", kubetest.GetReal(b).Kubeconfig(b), "--cache-dir", b.TempDir(),
		"create", "--dry-run=server", "-f", *crds,
	}
	race(b, ours(b, "namesake", "lint", *crds), runner{name: "peer", args: kubectl})
}

// BenchmarkLintOne takes the file of median size.
func BenchmarkLintOne(b *testing.B) {
	need(b, crds)
	entries, err := os.ReadDir(*crds)
	if err != nil || len(entries) == 0 {
		b.Fatalf("no files in %s: %v", *crds, err)
	}
	sizes := map[string]int64{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil {
			sizes[entry.Name()] = info.Size()
		}
	}
	slices.SortStableFunc(entries, func(x, y fs.DirEntry) int { return cmp.Compare(sizes[x.Name()], sizes[y.Name()]) })
	race(b, ours(b, "namesake", "lint", filepath.Join(*crds, entries[len(entries)/2].Name())))
}

// BenchmarkLintHTTPRoute takes a CRD with many CEL rules, each of which the proofs look at.
func BenchmarkLintHTTPRoute(b *testing.B) {
	need(b, httpRoute)
	race(b, ours(b, "namesake", "lint", *httpRoute))
}

func BenchmarkDiff(b *testing.B) {
	need(b, crds, oldCRDs)
	us := ours(b, "namesake", "diff", *oldCRDs, *crds)
	us.exit = 1
	race(b, us)
}
