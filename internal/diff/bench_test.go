package diff_test

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/diff"
	"github.com/namesake/namesake/internal/finding"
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

// BenchmarkManyChanges gives each field of one object a maxLength, which is one break for each.
func BenchmarkManyChanges(b *testing.B) {
	for _, c := range []struct {
		fields   int
		required bool
	}{{50, true}, {500, true}, {200, false}, {2000, false}} {
		b.Run(fmt.Sprintf("fields=%d/required=%t", c.fields, c.required), func(b *testing.B) {
			old, next := expand(wideObject(c.fields, "{text<< ~~ , maxLength: 5>>}", c.required, ""))
			for b.Loop() {
				if findings := compare(b, old, next); len(findings) != c.fields || verdictOf(findings) != finding.Breaking {
					b.Fatalf("%d findings, which are %s", len(findings), verdictOf(findings))
				}
			}
		})
	}
}

// wideObject returns the shorthand of an object whose fields f0, f1 and so on have one schema. more is added to its own.
func wideObject(count int, field string, required bool, more string) string {
	var names, fields []string
	for i := range count {
		names = append(names, fmt.Sprint("f", i))
		fields = append(fields, names[i]+": "+field)
	}
	if required {
		more += ", required: [" + strings.Join(names, ", ") + "]"
	}
	return "{obj, props: {" + strings.Join(fields, ", ") + "}" + more + "}"
}
