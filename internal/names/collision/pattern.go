package collision

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/schema"
)

const (
	nameKey = "metadata.name"
	// exampleNamespace holds both resources of a pair.
	exampleNamespace = "default"
)

// slot is one part of a name in the search for a collision.
type slot struct {
	// key names a part that varies. Slots with one key have one value.
	key    string
	values *automata.DFA
	// max is a length that would cost values too many states, or 0.
	max int
}

// namePattern is a template as the search sees it: with every fallback taken, since whoever sets the field has
// chosen the name, and with filters that change nothing. What the search finds is rendered with them.
type namePattern struct {
	child *child
	slots []slot
}

// values holds what each key of a pattern stands for.
type values map[string]string

// patternOf returns false where an automaton would be too large.
func patternOf(c *child) (namePattern, bool) {
	s := namePattern{child: c}
	ok := true
	c.render(func(l leaf) string {
		found, err := l.slot()
		found.key = l.key
		s.slots, ok = append(s.slots, found), ok && err == nil
		return ""
	})
	return s, ok
}

// leaf is a part of a name that has no parts inside it.
type leaf struct {
	// key names a part that varies, and text is that of a part that does not.
	key, text string
	slot      func() (slot, error)
}

// renderer is the template.Visitor that builds a name from the text that textOf gives for each leaf.
type renderer struct {
	child  *child
	textOf func(leaf) string
	counts map[string]int
}

func (c *child) render(textOf func(leaf) string) string {
	return renderer{c, textOf, map[string]int{}}.join(c.Template)
}

func (r renderer) join(t template.Template) string { return strings.Join(template.VisitAll(t, r), "") }

// numbered returns the keys "ordinal", "ordinal 2" and so on.
func (r renderer) numbered(word string) string {
	r.counts[word]++
	if r.counts[word] > 1 {
		return fmt.Sprint(word, " ", r.counts[word])
	}
	return word
}

func oneOf(words ...string) func() (slot, error) {
	return func() (slot, error) {
		values, err := automata.Words(words...)
		return slot{values: values}, err
	}
}

func (r renderer) Literal(p template.Literal) string {
	return r.textOf(leaf{text: p.Text, slot: oneOf(p.Text)})
}

func (r renderer) OneOf(p template.OneOf) string {
	return r.textOf(leaf{key: r.numbered("oneof"), slot: oneOf(p.Words...)})
}

func (r renderer) Ordinal(p template.Ordinal) string {
	count := int64(cmp.Or(p.Count, math.MaxInt32))
	if bound := r.child.field(p.Path); bound != nil {
		_, greatest := limit.IntegerRange(bound.Props)
		count = min(greatest, math.MaxInt32) + int64(p.Offset)
	}
	first := int64(p.From)
	return r.textOf(leaf{key: r.numbered("ordinal"), slot: oneOf(numbers(first, first+count-1)...)})
}

func (r renderer) Generated(p template.Generated) string {
	return r.textOf(leaf{key: r.numbered(string(p.Source)), slot: func() (slot, error) {
		values, err := automata.Compile(fmt.Sprintf("^%s{%d}$", p.Class(), p.Length))
		return slot{values: values}, err
	}})
}

func (r renderer) Param(p template.Param) string {
	return r.textOf(leaf{key: p.Name, slot: func() (slot, error) { return r.child.unknownValue(p.Like, p.Max) }})
}

func (r renderer) Field(p template.Field) string {
	return r.textOf(leaf{key: p.Path.Dotless(), slot: func() (slot, error) {
		switch {
		case p.Path.IsNamespace():
			return oneOf(exampleNamespace)()
		case template.Unconstrainable(p.Path):
			return r.child.unknownValue(p.Like, p.Max)
		}
		return r.child.fieldSlot(p.Path)
	}})
}

func (r renderer) Or(p template.Or) string { return r.join(p.Fallback) }

func (r renderer) Filtered(p template.Filtered) string {
	text := r.join(p.Inner)
	for _, filter := range p.Filters {
		text = filter.Apply(text)
	}
	return text
}

func (c *child) unknownValue(like string, maxLength int) (slot, error) {
	t, _ := target.Lookup(cmp.Or(like, "Label"), c.server)
	language, err := automata.Compile(t.Syntax.Pattern)
	return slot{values: language, max: cmp.Or(maxLength, t.Max)}, err
}

// fieldSlot holds the values that the solver found a field to admit, less the empty one.
func (c *child) fieldSlot(path schema.Path) (slot, error) {
	field := c.field(path)
	switch {
	case field == nil:
		// The field is only in a fallback that no resource takes.
		return slot{values: automata.None}, nil
	case field.IsInteger() && field.Enum == nil:
		least, greatest := limit.IntegerRange(field.Props)
		return oneOf(numbers(max(least, 0), greatest)...)()
	}
	values, err := field.Admitted.Chars.Minus(limit.Language(`^$`))
	return slot{values: values, max: field.Admitted.MaxLength}, err
}

// field returns nil if no variant of the name reads the path.
func (c *child) field(path schema.Path) *limit.Field {
	for _, variant := range c.Variants {
		for _, field := range variant.Pieces.Fields() {
			if slices.Equal(field.Path, path) {
				return field
			}
		}
	}
	return nil
}

// numbers returns the first few integers from lo to hi, which are enough for an example.
func numbers(lo, hi int64) []string {
	var words []string
	for n := lo; n <= hi && len(words) < 10; n++ {
		words = append(words, strconv.FormatInt(n, 10))
	}
	return words
}

func matching(language *automata.DFA, patterns ...string) (*automata.DFA, error) {
	for _, pattern := range patterns {
		other, err := automata.Compile(pattern)
		if err == nil {
			language, err = language.Intersect(other)
		}
		if err != nil {
			return nil, err
		}
	}
	return language, nil
}

// named returns the pattern with metadata.name kept within a language.
func (s namePattern) named(names *automata.DFA) (namePattern, error) {
	s.slots = slices.Clone(s.slots)
	for i := range s.slots {
		if s.slots[i].key == nameKey {
			var err error
			if s.slots[i].values, err = s.slots[i].values.Intersect(names); err != nil {
				return s, err
			}
		}
	}
	return s, nil
}

// language returns every name of the pattern, and more if a key repeats.
func (s namePattern) language() (*automata.DFA, error) {
	language := s.slots[0].values
	for _, next := range s.slots[1:] {
		var err error
		if language, err = language.Concat(next.values); err != nil {
			return nil, err
		}
	}
	var patterns []string
	for _, t := range s.child.targets {
		patterns = append(patterns, t.Syntax.Pattern)
	}
	return matching(language, patterns...)
}

// maxSplits bounds the search for the values behind a name, which is exponential for many parts with no text between them.
const maxSplits = 100_000

// valuesFor returns values with which the template really yields name, and which the resource may have.
func (s namePattern) valuesFor(name string) (values, bool) {
	found, budget := values{}, maxSplits
	var split func(slots []slot, rest string) bool
	split = func(slots []slot, rest string) bool {
		if len(slots) == 0 {
			return rest == "" && s.produces(found, name)
		}
		first := slots[0]
		if known, ok := found[first.key]; ok {
			return strings.HasPrefix(rest, known) && split(slots[1:], rest[len(known):])
		}
		for end := 0; end <= len(rest) && budget > 0; end++ {
			budget--
			if value := rest[:end]; first.values.Matches(value) && (first.max == 0 || utf8.RuneCountInString(value) <= first.max) {
				if first.key != "" {
					found[first.key] = value
				}
				if split(slots[1:], rest[end:]) {
					return true
				}
				delete(found, first.key)
			}
		}
		return false
	}
	return found, split(s.slots, name)
}

func (s namePattern) produces(v values, name string) bool {
	c := s.child
	rendered := c.render(func(l leaf) string { return cmp.Or(l.text, v[l.key]) })
	suits := !slices.ContainsFunc(c.targets, func(t target.Target) bool { return !t.Accepts(name) }) &&
		(c.Max == 0 || utf8.RuneCountInString(name) <= c.Max)
	own, hasName := v[nameKey]
	return rendered == name && suits && (!hasName || c.parent.admits(own))
}

// describe returns the resource for a message: Cache "demo" (spec.pools[*].name "a").
func (s namePattern) describe(v values) string {
	text := "any " + s.child.parent.kind()
	if name, ok := v[nameKey]; ok {
		text = fmt.Sprintf("%s %q", s.child.parent.kind(), name)
	}
	var others []string
	for _, slot := range s.slots {
		if other := fmt.Sprintf("%s %q", slot.key, v[slot.key]); slot.key != "" && slot.key != nameKey && !slices.Contains(others, other) {
			others = append(others, other)
		}
	}
	if len(others) > 0 {
		text += " (" + strings.Join(others, ", ") + ")"
	}
	return text
}
