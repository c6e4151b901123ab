package automata

import (
	"math/rand/v2"
	"strings"
	"testing"
)

const label = `[a-z0-9]([-a-z0-9]*[a-z0-9])?`

func TestRegexReadsAsPeopleWriteIt(t *testing.T) {
	for _, pattern := range []string{
		`^` + label + `$`,
		`^(` + label + `)?$`,
		`^` + label + `(\.` + label + `)*$`,
		`^(` + label + `\.)*[a-z0-9][-a-z0-9]*$`,
		`^[-a-z0-9]*[a-z0-9]$`,
		`^[A-Za-z0-9][-A-Za-z0-9_.]*$`,
		`^[a-z0-9]+(-[a-z0-9]+)*$`,
		`^([^/]{0,253}/)?[^/]{0,63}$`,
		`^([a-z][-a-z0-9]{0,18}$|[a-z][-a-z0-9]{19})`,
		`^[-.]*` + label + `[-.]*$`,
		`^[a-z]`,
		`^[{]{2}$`,
	} {
		if got, _ := MustCompile(pattern).Regex(All); got != pattern {
			t.Errorf("got %s, want %s", got, pattern)
		}
	}
}

func TestRegexLeavesOutWhatIsKnown(t *testing.T) {
	subdomain := MustCompile(`^` + label + `(\.` + label + `)*$`)
	for pattern, want := range map[string]string{`^` + label + `$`: `^[^.]*$`, `^[a-z][-a-z0-9]*$`: `^[a-z][^.]*$`} {
		if got, _ := MustCompile(pattern).Regex(subdomain); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestRegexIsTheSameLanguage(t *testing.T) {
	r, found := rand.New(rand.NewPCG(5, 6)), 0
	const rounds = 150
	for range rounds {
		pattern := randomPattern(r, 4)
		d := MustCompile(pattern)
		got, ok := d.Regex(All)
		if !ok {
			continue
		}
		found++
		if e, err := Compile(got); err != nil || !e.Equal(d) || strings.Contains(got, "{{") {
			t.Fatalf("%s was written as %s", pattern, got)
		}
	}
	if found < rounds*3/4 {
		t.Errorf("only %d of %d languages were written", found, rounds)
	}
}
