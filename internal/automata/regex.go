package automata

import (
	"fmt"
	"slices"
	"unicode"
)

const (
	// maxRegexLength is where an expression stops being something that a person would read.
	maxRegexLength = 320
	// maxRegexStates spares the search for languages that count characters while they check a structure.
	// No short expression does both.
	maxRegexStates    = 400
	maxAfterSeparator = 6
)

// Regex returns a regular expression that agrees with the language on every string of within, or false
// if it finds no short one. It tries the shapes that people write, and checks each against the
// automaton, so a wrong guess costs only time.
func (d *DFA) Regex(within *DFA) (string, bool) {
	wanted, err := d.Intersect(within)
	if err != nil {
		return "", false
	}
	agrees := func(pattern string) bool {
		e, err := Compile(pattern)
		if err == nil {
			e, err = e.Intersect(within)
		}
		return err == nil && e.Equal(wanted)
	}
	if !within.Equal(All) {
		// Say only what the surrounding language does not: "^[a-z][^.]*$" for a subdomain that must be a Service.
		p := wanted.Profile()
		rest := within.Profile().Any.Minus(p.Any).Complement().String()
		for _, pattern := range []string{"^" + p.First.String(), "^" + rest + "*$", "^" + p.First.String() + rest + "*$", p.Last.String() + "$"} {
			if agrees(pattern) {
				return pattern, true
			}
		}
	}
	best := ""
	for _, e := range slices.CompactFunc([]*DFA{d, wanted}, (*DFA).Equal) {
		if pattern := e.anchored(); pattern != "" && len(pattern) <= maxRegexLength && (best == "" || len(pattern) < len(best)) {
			best = pattern
		}
	}
	return best, best != ""
}

// anchored returns a whole expression for the language, or "".
func (d *DFA) anchored() string {
	free := d.Complement().dead
	if free < 0 {
		if body, ok := d.body(separators); ok {
			return "^" + body + "$"
		}
		return ""
	}
	// Some prefixes decide the matter, as in "the first 20 characters must be letters". They need no "$".
	const past = -1
	upTo := func(accept func(state int) bool) *DFA {
		part, _ := Build(d.alphabet, 0, func(state int, r rune) int { // It has one state more than d.
			if state == free || state == past {
				return past
			}
			return d.Step(state, r)
		}, func(state int) bool { return state != past && accept(state) })
		return part
	}
	prefixes, whole := upTo(func(s int) bool { return s == free }), upTo(func(s int) bool { return s != free && d.accept[s] })
	if prefixes == nil || whole == nil {
		return ""
	}
	prefix, ok := prefixes.body(separators)
	if ok && whole.IsEmpty() {
		return "^" + prefix
	}
	if short, shortOK := whole.body(separators); ok && shortOK {
		return "^(" + short + "$|" + prefix + ")"
	}
	return ""
}

// separators divide names into parts, the outermost first.
const separators = "/.-"

// body returns an expression without anchors that can stand in a concatenation.
func (d *DFA) body(separators string) (string, bool) {
	if body, ok := d.firstOf(d.runs()); ok || len(d.accept) > maxRegexStates {
		return body, ok
	}
	if body, ok := d.firstOf(d.padded(separators)); ok {
		return body, true
	}
	var bodies []string
	if nonEmpty, err := d.Minus(MustCompile(`^$`)); err == nil && d.accept[0] {
		if body, ok := nonEmpty.body(separators); ok {
			bodies = append(bodies, "("+body+")?")
		}
	}
	for i, separator := range separators {
		if body, ok := d.firstOf(d.joined(separator, separators[i+1:])); ok {
			bodies = append(bodies, body)
			break
		}
	}
	if len(bodies) > 0 {
		return slices.MinFunc(bodies, func(a, b string) int { return len(a) - len(b) }), true
	}
	return d.eliminate()
}

func (d *DFA) firstOf(bodies []string) (string, bool) {
	for _, body := range bodies {
		if e, err := Compile("^" + body + "$"); err == nil && e.Equal(d) {
			return body, true
		}
	}
	return "", false
}

// runs guesses that the language is one run of characters, perhaps with a stricter first or last one.
func (d *DFA) runs() []string {
	p, lo, hi := d.Profile(), d.MinLength(), d.MaxLength()
	// run repeats the set for the language's lengths, less those of the ends.
	run := func(set CharSet, ends int) string {
		if hi == Unbounded {
			return repeat(set.String(), max(lo-ends, 0), Unbounded)
		}
		return repeat(set.String(), max(lo-ends, 0), max(hi-ends, 0))
	}
	first, last := p.First.String(), p.Last.String()
	return []string{
		run(p.Any, 0),
		first + run(p.notFirst, 1),
		run(p.notLast, 1) + last,
		first + "(" + run(p.inner, 2) + last + ")?",
		first + run(p.inner, 2) + last,
	}
}

func repeat(atom string, lo, hi int) string {
	switch [2]int{lo, hi} {
	case [2]int{0, 0}:
		return ""
	case [2]int{1, 1}:
		return atom
	case [2]int{0, 1}:
		return atom + "?"
	case [2]int{0, Unbounded}:
		return atom + "*"
	case [2]int{1, Unbounded}:
		return atom + "+"
	case [2]int{lo, lo}:
		return fmt.Sprintf("%s{%d}", atom, lo)
	case [2]int{lo, Unbounded}:
		return fmt.Sprintf("%s{%d,}", atom, lo)
	}
	return fmt.Sprintf("%s{%d,%d}", atom, lo, hi)
}

// padded guesses that the language is another with any number of certain characters at each end, as before a trim.
func (d *DFA) padded(separators string) []string {
	pad := d.alphabet.set(func(class int) bool { return d.stepClass(0, class) == 0 })
	if len(pad) == 0 || pad.Has(unicode.MaxRune) {
		return nil
	}
	other := pad.Complement().String()
	core, err := d.Intersect(MustCompile("(?s)^" + other + "(.*" + other + ")?$"))
	if err != nil || core.IsEmpty() {
		return nil
	}
	body, ok := core.body(separators)
	if !ok {
		return nil
	}
	run := pad.String() + "*"
	return []string{run + body + run, run + "(" + body + run + ")?"}
}

// joined guesses that the language is parts with the separator between them.
func (d *DFA) joined(separator rune, inner string) []string {
	var after []int
	for state := range d.accept {
		if to := d.Step(state, separator); to != d.dead {
			after = append(after, to)
		}
	}
	// Where the separator leads to many states, the language counts across it, and its parts cannot stand alone.
	slices.Sort(after)
	if after = slices.Compact(after); len(after) == 0 || len(after) > maxAfterSeparator {
		return nil
	}
	set := CharSet{{separator, separator}}
	noSeparator, ok := MustCompile("^"+set.Complement().String()+"*$"), true
	part := func(from []int, to func(state int) bool) string {
		if !ok {
			return ""
		}
		e, err := d.between(from, to)
		if err == nil {
			e, err = e.Intersect(noSeparator)
		}
		if err != nil {
			ok = false
			return ""
		}
		if e.IsEmpty() {
			return CharSet{}.String()
		}
		body, found := e.body(inner)
		ok = found
		return body
	}
	beforeSeparator := func(state int) bool { return d.Step(state, separator) != d.dead }
	sep := set.String()
	alone, head := part([]int{0}, d.Accepting), part([]int{0}, beforeSeparator)
	middle, tail := part(after, beforeSeparator), part(after, d.Accepting)
	if !ok {
		return nil
	}
	return []string{
		head + sep + tail,
		"(" + head + sep + ")?" + tail,
		head + "(" + sep + tail + ")?",
		head + "(" + sep + tail + ")*",
		"(" + head + sep + ")*" + tail,
		head + "(" + sep + tail + ")+",
		head + sep + "(" + middle + sep + ")*" + tail,
		"(" + alone + "|" + head + sep + tail + ")",
		"(" + alone + "|" + head + sep + "(" + middle + sep + ")*" + tail + ")",
	}
}
