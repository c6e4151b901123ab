package gochecks

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/gosource/gocrd"
	"github.com/namesake/namesake/internal/gosource/goload"
)

// TestFindings compares the findings with the comments in testdata/api.
func TestFindings(t *testing.T) {
	set, err := gocrd.Load(goload.Options{}, []string{"./testdata/api"}, nil)
	if err != nil {
		t.Fatal(err)
	}
	findings, err := All(set, nil)
	if err != nil {
		t.Fatal(err)
	}
	source, err := os.ReadFile("testdata/api/types.go")
	if err != nil {
		t.Fatal(err)
	}
	got := map[int]string{}
	for _, f := range findings {
		got[f.Line] += f.Rule + ": " + f.Message + " " + f.Help
		for _, place := range f.Related {
			got[place.Line] += f.Rule + ": " + strings.TrimPrefix(place.Path, ".")
		}
	}
	// A comment "// want: TEXT" is about the line below it.
	lines := strings.Split(string(source), "\n")
	for i, line := range lines {
		want, isWanted := strings.CutPrefix(strings.TrimSpace(line), "// want: ")
		if found := got[i+2]; isWanted && !strings.Contains(found, want) || !isWanted && found != "" {
			t.Errorf("line %d: got %q, want %q", i+2, found, want)
		}
	}
}

func TestPatternsAgreeWithGo(t *testing.T) {
	if included, err := automata.MustCompile(advisedPattern).SubsetOf(automata.MustCompile(goDuration)); err != nil || !included {
		t.Errorf("the advised pattern admits more than durations: %v", err)
	}
	pieces := []string{"-", "0", "1", ".", "s", "m", "h", "µ", "d"}
	pattern := regexp.MustCompile(goDuration)
	var try func(text string, more int)
	try = func(text string, more int) {
		if _, err := time.ParseDuration(text); pattern.MatchString(text) != (err == nil) {
			t.Fatalf("%q: time.ParseDuration says %v", text, err)
		}
		for _, piece := range pieces {
			if more > 0 {
				try(text+piece, more-1)
			}
		}
	}
	try("", 5)
}
