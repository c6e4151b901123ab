package cli

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

// TestSameBytesAsControllerGen builds namesake-gen and controller-gen as users do, and runs each on its own copy of one project.
func TestSameBytesAsControllerGen(t *testing.T) {
	bin := t.TempDir()
	build := exec.CommandContext(t.Context(), "go", "build", "-ldflags=-s -w", "-o", bin, "../../cmd/namesake-gen", "sigs.k8s.io/controller-tools/cmd/controller-gen")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	project, err := txtar.ParseFile("testdata/operator.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range []string{"go.mod", "go.sum"} {
		data, err := os.ReadFile(filepath.Join("../..", name))
		if err != nil {
			t.Fatal(err)
		}
		data = []byte(strings.Replace(string(data), "module github.com/namesake/namesake", "module example.com/operator", 1))
		project.Files = append(project.Files, txtar.File{Name: name, Data: data})
	}
	for name, c := range map[string]struct {
		args    string
		written int
	}{
		"as kubebuilder runs it": {"rbac:roleName=manager crd webhook object:headerFile=header.txt,year=2026 paths=./... output:crd:artifacts:config=config/crd/bases", 8},
		"paths one by one":       {"crd:maxDescLen=20,generateEmbeddedObjectMeta=true webhook paths=./api/jobs/v1 paths=./_extra/... paths={./internal/...,./api/cache/...}", 4},
		"an imported version":    {"crd object paths=example.com/operator/api/cache/v1 output:dir=out", 2},
		"an existing CRD":        {"schemapatch:manifests=existing paths=./api/... output:dir=patched", 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			got := filesAfter(t, project, filepath.Join(bin, "namesake-gen"), c.args)
			want := filesAfter(t, project, filepath.Join(bin, "controller-gen"), c.args)
			gotNames, wantNames := slices.Sorted(maps.Keys(got)), slices.Sorted(maps.Keys(want))
			if !slices.Equal(gotNames, wantNames) || len(want) != len(project.Files)+c.written {
				t.Fatalf("the files are\n%v\nand controller-gen's, %d of which should be new,\n%v", gotNames, c.written, wantNames)
			}
			for name := range want {
				if got[name] != want[name] {
					t.Errorf("%s is\n%s\nand controller-gen's is\n%s", name, got[name], want[name])
				}
			}
		})
	}
}

// filesAfter runs a program in a new copy of the project, and returns the content of each file there.
func filesAfter(t *testing.T, project *txtar.Archive, program, args string) map[string]string {
	t.Helper()
	dir := t.TempDir()
	source, err := txtar.FS(project)
	if err == nil {
		err = os.CopyFS(dir, source)
	}
	if err != nil {
		t.Fatal(err)
	}
	cmd := exec.CommandContext(t.Context(), program, strings.Fields(args)...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
		t.Fatalf("%s: %v\n%s", program, err, out)
	}
	files := map[string]string{}
	err = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := os.ReadFile(filepath.Join(dir, name))
		files[name] = string(data)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}
