//go:build unix

package bench

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

var httpRoute = flag.String("http-route", "", "Gateway API's CRD of HTTPRoute")

func BenchmarkTestGenerate(b *testing.B) {
	need(b, httpRoute)
	race(b, ours(b, "namesake", "test", "--crds", *httpRoute, "--generate"))
}

// BenchmarkTestRun runs the generated cases.
func BenchmarkTestRun(b *testing.B) {
	need(b, httpRoute)
	generate := ours(b, "namesake", "test", "--crds", *httpRoute, "--generate")
	cases, err := exec.CommandContext(b.Context(), generate.args[0], generate.args[1:]...).Output()
	file := filepath.Join(b.TempDir(), "cases.yaml")
	if err == nil {
		err = os.WriteFile(file, cases, 0o600)
	}
	if err != nil {
		b.Fatal(err)
	}
	race(b, ours(b, "namesake", "test", "--crds", *httpRoute, file))
}
