package load

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func module(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestDependencyWithNewerSyntax(t *testing.T) {
	dir := module(t, map[string]string{
		"go.mod":             "module example.com/op\n\ngo 1.24\n\nrequire example.org/dep v1.0.0\n",
		"op.go":              "package op\n\nimport \"example.org/dep\"\n\nvar Name = dep.Name()\n",
		"vendor/modules.txt": "# example.org/dep v1.0.0\n## explicit; go 1.24\nexample.org/dep\n",
		"vendor/example.org/dep/dep.go": "package dep\n\ntype T struct{}\n\nfunc (T) Generic[N any](n N) N { return n }\n\n" +
			"func Name() string { return \"\" }\n",
	})
	if _, err := Load(t.Context(), dir, nil, []string{"."}); err != nil {
		t.Error(err)
	}
}

func TestWhoIsBlamedForCodeThatDoesNotCheck(t *testing.T) {
	realGo, err := exec.LookPath("go")
	if err != nil || runtime.GOOS == "windows" {
		t.Skip("the test wraps the go command in a shell script")
	}
	dir := module(t, map[string]string{"go.mod": "module example.com/op\n\ngo 1.24\n", "op.go": "package op\n\nvar x = nowhere\n"})
	path := os.Getenv("PATH")
	for want, script := range map[string]string{
		"the code does not compile":      "",
		"rebuild namesake with go1.99.0": `[ "$*" = "env GOVERSION" ] && echo go1.99.0 && exit`,
		"go build accepts the code, but": `[ "$1" = build ] && exit`,
	} {
		bin := module(t, map[string]string{"go": "#!/bin/sh\n" + script + "\nexec '" + realGo + "' \"$@\"\n"})
		t.Setenv("PATH", bin+string(os.PathListSeparator)+path)
		_, err := Load(t.Context(), dir, nil, []string{"."})
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "undefined: nowhere") {
			t.Errorf("got %v, want an error with %q and the cause", err, want)
		}
	}
}
