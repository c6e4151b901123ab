package automata

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// CharSet is a set of runes, as ascending ranges that do not touch.
type CharSet []Range

// Range is the runes from Lo to Hi.
type Range struct{ Lo, Hi rune }

// Profile says which runes occur where in the strings of a language.
type Profile struct {
	Any, First, Last CharSet

	notFirst, notLast, inner CharSet
}

// Profile returns the runes that occur in the language.
func (d *DFA) Profile() Profile {
	entered, goesOn := make([]bool, len(d.accept)), make([]bool, len(d.accept))
	for i, to := range d.next {
		if int(to) != d.dead {
			entered[to], goesOn[i/len(d.alphabet.samples)] = true, true
		}
	}
	on := func(edge func(from, to int) bool) CharSet {
		return d.alphabet.set(func(class int) bool {
			for from := range d.accept {
				if to := d.stepClass(from, class); to != d.dead && edge(from, to) {
					return true
				}
			}
			return false
		})
	}
	return Profile{
		Any:      on(func(_, _ int) bool { return true }),
		First:    on(func(from, _ int) bool { return from == 0 }),
		Last:     on(func(_, to int) bool { return d.accept[to] }),
		notFirst: on(func(from, _ int) bool { return entered[from] }),
		notLast:  on(func(_, to int) bool { return goesOn[to] }),
		inner:    on(func(from, to int) bool { return entered[from] && goesOn[to] }),
	}
}

func (a *Alphabet) set(has func(class int) bool) CharSet {
	member := make([]bool, len(a.samples))
	for class := range member {
		member[class] = has(class)
	}
	return collect(a.starts, func(r rune) bool { return member[a.classOf(r)] })
}

// collect builds a set from a test that changes its answer only at the ascending cuts.
func collect(cuts []rune, has func(rune) bool) CharSet {
	var set CharSet
	for i, lo := range cuts {
		hi := unicode.MaxRune
		if i+1 < len(cuts) {
			hi = cuts[i+1] - 1
		}
		switch last := len(set) - 1; {
		case lo > hi || !has(lo):
		case last >= 0 && set[last].Hi == lo-1:
			set[last].Hi = hi
		default:
			set = append(set, Range{lo, hi})
		}
	}
	return set
}

// Has reports whether r is in the set.
func (s CharSet) Has(r rune) bool {
	return slices.ContainsFunc(s, func(x Range) bool { return x.Lo <= r && r <= x.Hi })
}

// Minus returns the runes of s that are not in t.
func (s CharSet) Minus(t CharSet) CharSet {
	var cuts []rune
	for _, x := range slices.Concat(s, t) {
		cuts = append(cuts, x.Lo, x.Hi+1)
	}
	slices.Sort(cuts)
	return collect(cuts, func(r rune) bool { return s.Has(r) && !t.Has(r) })
}

// Complement returns all other runes.
func (s CharSet) Complement() CharSet { return CharSet{{0, unicode.MaxRune}}.Minus(s) }

// Covers reports whether every rune of t is in s.
func (s CharSet) Covers(t CharSet) bool { return len(t.Minus(s)) == 0 }

// String returns a regular expression for one rune of the set, in the order of Kubernetes' own: [-a-z0-9].
func (s CharSet) String() string {
	switch {
	case len(s) == 0:
		return `[^\s\S]`
	case len(s) == 1 && s[0].Lo == s[0].Hi && s[0].Lo != '{' && unicode.IsPrint(s[0].Lo):
		// A brace stays in a class, so that a count after it cannot make "{{", which Helm would read.
		return regexp.QuoteMeta(string(s[0].Lo))
	case !s.Has(unicode.MaxRune):
		return "[" + s.members() + "]"
	case len(s.Complement()) == 0:
		return `[\s\S]`
	}
	return "[^" + s.Complement().members() + "]"
}

func (s CharSet) members() string {
	var b strings.Builder
	if len(s) > 0 && !slices.ContainsFunc(s, func(x Range) bool { return x.Hi-x.Lo > 26 }) {
		for _, usual := range []Range{{'-', '-'}, {'A', 'Z'}, {'a', 'z'}, {'0', '9'}, {'_', '_'}} {
			if !s.Covers(CharSet{usual}) {
				continue
			}
			s = s.Minus(CharSet{usual})
			if b.WriteRune(usual.Lo); usual.Hi > usual.Lo {
				b.WriteString("-" + string(usual.Hi))
			}
		}
	}
	for _, x := range s {
		b.WriteString(inClass(x.Lo))
		if x.Hi > x.Lo+1 {
			b.WriteByte('-')
		}
		if x.Hi > x.Lo {
			b.WriteString(inClass(x.Hi))
		}
	}
	return b.String()
}

func inClass(r rune) string {
	switch {
	case strings.ContainsRune(`\[]^-`, r):
		return `\` + string(r)
	case unicode.IsPrint(r):
		return string(r)
	case r <= 0xFF:
		return fmt.Sprintf(`\x%02x`, r)
	}
	return fmt.Sprintf(`\x{%x}`, r)
}
