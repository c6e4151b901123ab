package helpergen_test

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/cli/gencli"
)

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// newOperator makes a module example.com/operator with this one's dependencies, and changes to its directory.
func newOperator(t *testing.T, files map[string]string) {
	t.Helper()
	_, requirements, _ := strings.Cut(read(t, "../../../go.mod"), "\n")
	sums := read(t, "../../../go.sum")
	t.Chdir(t.TempDir())
	write(t, "go.mod", "module example.com/operator\n"+requirements)
	write(t, "go.sum", sums)
	for path, content := range files {
		write(t, path, content)
	}
}

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o777), os.WriteFile(path, []byte(content), 0o666)); err != nil {
		t.Fatal(err)
	}
}

func namesakeGen(t *testing.T, args ...string) {
	t.Helper()
	var output bytes.Buffer
	if gencli.Main(args, &output, &output) != 0 {
		t.Fatalf("namesake-gen %s:\n%s", strings.Join(args, " "), &output)
	}
}

func goRun(t *testing.T, input []byte) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.Command("go", "run", ".")
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	if err != nil {
		t.Fatalf("go run: %v\n%s", err, &stderr)
	}
	return string(output)
}

func TestProgramInTheManual(t *testing.T) {
	manual := read(t, "../../../docs/go-helpers.md")
	files := map[string]string{}
	for _, block := range regexp.MustCompile("(?s)```go\n// (\\S+\\.go)\n(.*?)```").FindAllStringSubmatch(manual, -1) {
		files[block[1]] = block[2]
	}
	session := regexp.MustCompile("(?s)```console\n\\$ namesake-gen (.*?)\n\\$ go run \\.\n(.*?)```").FindStringSubmatch(manual)
	if session == nil {
		t.Fatal("the manual has no console session")
	}
	newOperator(t, files)
	namesakeGen(t, strings.Fields(session[1])...)
	if got := goRun(t, nil); got != session[2] {
		t.Errorf("got\n%swant\n%s", got, session[2])
	}
}

func TestExampleIsCurrent(t *testing.T) {
	out := t.TempDir()
	t.Chdir("../../../examples")
	namesakeGen(t, "object", "crd", "policy", "paths=./api/...", "output:dir="+out)
	for _, path := range []string{
		"api/v1/zz_generated.names.go", "api/v1/zz_generated.deepcopy.go",
		"config/crd/cache.example.com_caches.yaml", "config/policy/cache.example.com_caches_policy.yaml",
	} {
		// A test binary may not know the version of controller-tools.
		version := regexp.MustCompile(`kubebuilder.io/version: .*`)
		if version.ReplaceAllString(read(t, path), "") != version.ReplaceAllString(read(t, filepath.Join(out, filepath.Base(path))), "") {
			t.Errorf("examples/%s is stale: generate it again, as examples/README.md says", path)
		}
	}
}
