package automata

import (
	"errors"
	"math/rand/v2"
	"regexp"
	"slices"
	"testing"
	"unicode/utf8"
)

func randomPattern(r *rand.Rand, depth int) string {
	atoms := []string{"a", "b", "-", `\.`, ".", "[a-b]", "[^a]", `\b`, "^", "$", "(?i:a)", `\n`, "(?m:^)", "(?m:$)", "é", "(?s:.)"}
	if depth == 0 {
		return atoms[r.IntN(len(atoms))]
	}
	x, y := randomPattern(r, r.IntN(depth)), randomPattern(r, depth-1)
	return []string{x + y, y + x, "(" + x + "|" + y + ")", "(" + y + ")*", "(" + y + ")?" + x, "(" + y + "){1,2}", "^(" + y + ")$"}[r.IntN(7)]
}

// shortStrings is every string of up to three runes of a small alphabet.
func shortStrings() []string {
	all := []string{""}
	for i := 0; utf8.RuneCountInString(all[i]) < 3; i++ {
		for _, r := range "abA-.\né" {
			all = append(all, all[i]+string(r))
		}
	}
	return all
}

func built(t *testing.T) func(*DFA, error) *DFA {
	return func(d *DFA, err error) *DFA {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return d
	}
}

func TestOperationsAgreeWithRegexp(t *testing.T) {
	r, must, texts := rand.New(rand.NewPCG(1, 2)), built(t), shortStrings()
	for range 300 {
		p, q := randomPattern(r, 4), randomPattern(r, 3)
		d, e := must(Compile(p)), must(Compile(q))
		rp, rq := regexp.MustCompile(p), regexp.MustCompile(q)
		both, either, minus, joined := must(d.Intersect(e)), must(d.Union(e)), must(d.Minus(e)), must(d.Concat(e))
		for _, s := range texts {
			inP, inQ, splits := rp.MatchString(s), rq.MatchString(s), false
			for i := range s + " " {
				splits = splits || rp.MatchString(s[:i]) && rq.MatchString(s[i:])
			}
			got := [5]bool{d.Matches(s), both.Matches(s), either.Matches(s), minus.Matches(s), joined.Matches(s)}
			if want := [5]bool{inP, inP && inQ, inP || inQ, inP && !inQ, splits}; got != want {
				t.Fatalf("%q and %q on %q: got %v, want %v", p, q, s, got, want)
			}
		}
		if !must(both.Union(minus)).Equal(d) {
			t.Fatalf("%q is not equal to itself after a split by %q", p, q)
		}
	}
}

func TestExampleAgreesWithLengthAutomaton(t *testing.T) {
	r, must := rand.New(rand.NewPCG(3, 4)), built(t)
	for range 300 {
		p, lo := "^("+randomPattern(r, 4)+")$", r.IntN(5)
		hi := lo + r.IntN(3)
		d := must(Compile(p))
		within := must(d.Intersect(must(Length(lo, hi))))
		s, found, err := d.Example(lo, hi)
		if err != nil || found == within.IsEmpty() || found && (!within.Matches(s) || utf8.RuneCountInString(s) != within.MinLength()) {
			t.Fatalf("%q from %d to %d: got %q, %v, %v", p, lo, hi, s, found, err)
		}
	}
}

func TestLengthsAndShortest(t *testing.T) {
	for _, c := range []struct {
		pattern, shortest string
		lo, hi            int
	}{
		{`^[a-z]([-a-z0-9]*[a-z0-9])?$`, "a", 1, Unbounded},
		{`^\d{2,5}(ms|s)$`, "00s", 3, 7},
		{`^[^\x00-\x7f]$`, "é", 1, 1},
		{`^https?://`, "http://", 7, Unbounded},
	} {
		d := MustCompile(c.pattern)
		if s, _ := d.Shortest(); s != c.shortest || d.MinLength() != c.lo || d.MaxLength() != c.hi {
			t.Errorf("%s: got %q, %d to %d", c.pattern, s, d.MinLength(), d.MaxLength())
		}
	}
}

func TestWords(t *testing.T) {
	if d := built(t)(Words("read", "ready", "", "wré")); !d.Equal(MustCompile(`^(ready?|wré)?$`)) {
		t.Error("Words differs from the alternation of the words")
	}
}

func TestEnumerate(t *testing.T) {
	d := MustCompile(`^(ready?|[ab])$`)
	if all, ok := d.Enumerate(4); !ok || !slices.Equal(all, []string{"a", "b", "read", "ready"}) {
		t.Errorf("got %q, %v", all, ok)
	}
	if all, ok := d.Enumerate(3); ok {
		t.Errorf("got %q past the limit", all)
	}
}

func TestExplosionIsRefused(t *testing.T) {
	for _, pattern := range []string{`^[ab]*a[ab]{40}$`, `(a.{900}|b.{900})c$`} {
		if _, err := Compile(pattern); !errors.Is(err, ErrTooComplex) {
			t.Errorf("%s: got %v", pattern, err)
		}
	}
}

func FuzzCompile(f *testing.F) {
	f.Add(`^[a-z0-9]([-a-z0-9]*[a-z0-9])?$`, "a-b")
	f.Add(`(?i)\bk\B|[^\pL]$`, "\u212Ax")
	f.Fuzz(func(t *testing.T, pattern, text string) {
		re, err := regexp.Compile(pattern)
		d, tooComplex := Compile(pattern)
		if err != nil || tooComplex != nil || !utf8.ValidString(text) {
			t.Skip()
		}
		if d.Matches(text) != re.MatchString(text) {
			t.Errorf("%q on %q: got %v", pattern, text, d.Matches(text))
		}
		if s, ok := d.Shortest(); ok && !re.MatchString(s) {
			t.Errorf("%q does not match its example %q", pattern, s)
		}
	})
}
