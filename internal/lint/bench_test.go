package lint_test

import (
	"os"
	"testing"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/lint"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// BenchmarkFiles is for profiles. It checks the CRDs at the path in NAMESAKE_BENCH_CRDS.
func BenchmarkFiles(b *testing.B) {
	path := os.Getenv("NAMESAKE_BENCH_CRDS")
	if path == "" {
		b.Skip("NAMESAKE_BENCH_CRDS is not set")
	}
	files, err := manifest.Finder{}.Find(path)
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := lint.Files(files, lint.Options{Server: kube.Newest}); err != nil {
			b.Fatal(err)
		}
	}
}
