package diff_test

import (
	"flag"
	"testing"

	"github.com/namesake/namesake/internal/diff"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

var (
	benchOld = flag.String("old", "", "the old CRDs for BenchmarkCompare")
	benchNew = flag.String("new", "", "the new CRDs for BenchmarkCompare")
)

// BenchmarkCompare is for profiles. Compiled patterns and rules outlive a comparison, so use -benchtime=1x.
func BenchmarkCompare(b *testing.B) {
	if *benchOld == "" || *benchNew == "" {
		b.Skip("needs -old and -new")
	}
	find := func(path string) []*manifest.File {
		files, err := manifest.Finder{}.Find(path)
		if err != nil {
			b.Fatal(err)
		}
		return files
	}
	for b.Loop() {
		old, next, err := diff.Read(find(*benchOld), find(*benchNew), nil)
		if err == nil {
			_, _, err = diff.Compare(old, next, diff.Options{})
		}
		if err != nil {
			b.Fatal(err)
		}
	}
}
