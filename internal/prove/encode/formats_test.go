package encode

import (
	"math/rand/v2"
	"regexp"
	"testing"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/kube"
)

// TestFormatsAgreeWithServer edits valid strings at random, and holds each outline against the server's own test.
// Proofs rest on the outlines, so one that is too narrow would pass a break as safe.
func TestFormatsAgreeWithServer(t *testing.T) {
	const runes = "019afgAFtTzZ-.:/_ @+=#*é\n"
	for name, f := range formats {
		pattern, r := regexp.MustCompile(f.pattern), rand.New(rand.NewPCG(1, 0))
		valid := f.samples
		if f.exact {
			shortest, _ := automata.MustCompile(f.pattern).Shortest()
			valid = []string{shortest}
		}
		for _, sample := range valid {
			if !kube.HasFormat(name, sample) {
				t.Errorf("%q is no %s", sample, name)
			}
		}
		for range 600 {
			text := []rune(valid[r.IntN(len(valid))])
			at := r.IntN(len(text) + 1)
			edited := string(text[:at]) + []string{"", string([]rune(runes)[r.IntN(len([]rune(runes)))])}[r.IntN(2)] + string(text[min(len(text), at+r.IntN(3)):])
			accepted := kube.HasFormat(name, edited)
			outlined := pattern.MatchString(edited) && (f.maxLength == 0 || float64(len([]rune(edited))) <= f.maxLength)
			if accepted && !outlined || f.exact && outlined && !accepted {
				t.Errorf("%s: the server says %v to %q, and the constraints %v", name, accepted, edited, outlined)
				break
			}
			if accepted {
				valid = append(valid[:len(valid):len(valid)], edited)
			}
		}
	}
}
