package automata

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Alphabet divides all runes into classes.
type Alphabet struct {
	// The runes from starts[i] up to the next start are in the class classes[i].
	starts  []rune
	classes []int32
	// samples holds the plainest rune of each class. Classes are numbered plainest first, so that
	// a search that tries them in order finds examples that a person would write.
	samples []rune
	ascii   [utf8.RuneSelf]int32
}

var oneClass = newAlphabet([]rune{0}, func(rune) bool { return true })

// plainRunes lists printable ASCII in the order in which examples prefer it.
const plainRunes = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ-._/:!@+=,;~#$%&*?^|()<>[]{}'\"`\\ "

var plainRank = func() (rank [utf8.RuneSelf]int) {
	for r := range rank {
		if rank[r] = strings.IndexByte(plainRunes, byte(r)); rank[r] < 0 {
			rank[r] = unicode.MaxRune + r
		}
	}
	return rank
}()

func plainness(r rune) int {
	switch {
	case r < utf8.RuneSelf:
		return plainRank[r]
	case unicode.IsLetter(r):
		return int(r)
	}
	return 2*unicode.MaxRune + int(r)
}

// plainest returns the rune from lo to hi that is best shown in an example.
func plainest(lo, hi rune) rune {
	best := lo
	for r := lo; r <= min(hi, max(lo, utf8.RuneSelf)); r++ {
		if plainness(r) < plainness(best) {
			best = r
		}
	}
	if lo <= 'é' && 'é' <= hi && plainness('é') < plainness(best) {
		return 'é'
	}
	return best
}

// newAlphabet cuts the runes at each of cuts, and puts pieces of equal key in one class.
func newAlphabet[K comparable](cuts []rune, key func(rune) K) *Alphabet {
	const firstSurrogate, afterSurrogates = 0xD800, 0xE000
	cuts = append(cuts, 0)
	for i, cut := range cuts {
		// No string holds a surrogate, so these never make a class of their own.
		if firstSurrogate <= cut && cut < afterSurrogates {
			cuts[i] = afterSurrogates
		}
	}
	slices.Sort(cuts)
	cuts = slices.DeleteFunc(slices.Compact(cuts), func(r rune) bool { return r > unicode.MaxRune })

	a := &Alphabet{}
	ids := map[K]int32{}
	var samples []rune
	for i, lo := range cuts {
		hi := unicode.MaxRune
		if i+1 < len(cuts) {
			hi = cuts[i+1] - 1
		}
		sample, k := plainest(lo, hi), key(lo)
		id, seen := ids[k]
		if !seen {
			id = int32(len(samples))
			ids[k] = id
			samples = append(samples, sample)
		} else if plainness(sample) < plainness(samples[id]) {
			samples[id] = sample
		}
		if i == 0 || a.classes[len(a.classes)-1] != id {
			a.starts, a.classes = append(a.starts, lo), append(a.classes, id)
		}
	}
	a.samples = slices.SortedFunc(slices.Values(samples), func(x, y rune) int { return cmp.Compare(plainness(x), plainness(y)) })
	for i, id := range a.classes {
		a.classes[i] = int32(slices.Index(a.samples, samples[id]))
	}
	piece := 0
	for r := range a.ascii {
		if piece+1 < len(a.starts) && a.starts[piece+1] == rune(r) {
			piece++
		}
		a.ascii[r] = a.classes[piece]
	}
	return a
}

// Distinct returns the alphabet in which each of the runes is a class of its own, and all others are one.
func Distinct(runes string) *Alphabet {
	var cuts []rune
	for _, r := range runes {
		cuts = append(cuts, r, r+1)
	}
	return newAlphabet(cuts, func(r rune) int { return strings.IndexRune(runes, r) })
}

// Refine returns the alphabet that tells apart whatever a or b does.
func (a *Alphabet) Refine(b *Alphabet) *Alphabet {
	if a == b || len(b.samples) == 1 {
		return a
	}
	return newAlphabet(slices.Concat(a.starts, b.starts), func(r rune) [2]int { return [2]int{a.classOf(r), b.classOf(r)} })
}

// Samples returns one rune of each class, the plainest first. The caller must not change it.
func (a *Alphabet) Samples() []rune { return a.samples }

func (a *Alphabet) classOf(r rune) int {
	if r < utf8.RuneSelf {
		return int(a.ascii[r])
	}
	i, found := slices.BinarySearch(a.starts, r)
	if !found {
		i--
	}
	return int(a.classes[i])
}
