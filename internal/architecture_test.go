// Package internal holds the tests of the project as a whole.
package internal

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/namesake/namesake/"

// layers lists the folders from the top down. A package may import those of its own folder and of lower layers,
// but not another folder of its own layer. docs/architecture.md shows the same list.
var layers = [][]string{
	{"cmd", "internal/bench"},
	{"internal/cli"},
	{"generator"},
	{"internal/setup", "internal/crdtest", "internal/scan", "internal/patch", "internal/explain"},
	{"internal/validate", "internal/diff"},
	{"internal/lint"},
	{"internal/config"},
	{"internal/report"},
	{"internal/gosource"},
	{"internal/names", "markers"},
	{"internal/prove"},
	{"internal/yaml"},
	{"internal/kube"},
	{"internal/celexpr"},
	{"internal/schema"},
	{"internal/automata", "internal/finding", "internal/atomicfile", "internal/gitrev", "internal/suggest", "internal/version"},
}

func folderOf(pkg string) (folder string, layer int) {
	for layer, folders := range layers {
		for _, folder := range folders {
			if strings.HasPrefix(pkg+"/", module+folder+"/") {
				return folder, layer
			}
		}
	}
	return "", -1
}

func goList(t *testing.T, args ...string) []string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"list"}, args...)...).Output()
	if err != nil {
		t.Fatalf("go list %v: %v", args, err)
	}
	return strings.Split(strings.TrimSpace(string(out)), "\n")
}

func TestImportsGoDown(t *testing.T) {
	for _, line := range goList(t, "-f", `{{if .GoFiles}}{{.ImportPath}} {{join .Imports " "}}{{end}}`, module+"...") {
		words := strings.Fields(line)
		pkg := words[0]
		folder, layer := folderOf(pkg)
		if layer < 0 {
			t.Errorf("%s is in no layer", pkg)
			continue
		}
		for _, imported := range words[1:] {
			if importedFolder, importedLayer := folderOf(imported); importedLayer >= 0 && importedLayer <= layer && importedFolder != folder {
				t.Errorf("%s imports %s, which is not below it", pkg, imported)
			}
			isServerCode := strings.HasPrefix(imported, "k8s.io/apiserver/") ||
				strings.HasPrefix(imported, "k8s.io/apiextensions-apiserver/") && !strings.HasSuffix(imported, "/apis/apiextensions/v1")
			// celexpr takes the escaping of field names from the server, and nothing else.
			if isServerCode && folder != "internal/kube" && folder != "internal/celexpr" {
				t.Errorf("%s imports %s, but only internal/kube calls the API server's code", pkg, imported)
			}
		}
	}
}

// Object admission brings in some 400 packages, which would double the time that the generator takes to build.
func TestGeneratorDoesNotLinkAdmission(t *testing.T) {
	const admission = "k8s.io/apiextensions-apiserver/pkg/registry/customresource"
	if !slices.Contains(goList(t, "-deps", module+"cmd/namesake"), admission) {
		t.Fatalf("%s has moved", admission)
	}
	if slices.Contains(goList(t, "-deps", module+"cmd/namesake-gen"), admission) {
		t.Errorf("namesake-gen links %s", admission)
	}
}
