package collision

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/namesake/namesake/internal/automata"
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

// shape is a template as the search sees it: with every fallback taken, since whoever sets the field has
// chosen the name, and with filters that change nothing. What the search finds is rendered with them.
type shape struct {
	child *child
	slots []slot
}

// values holds what each key of a shape stands for.
type values map[string]string

// shapeOf returns false where an automaton would be too large.
func shapeOf(c *child) (shape, bool) {
	s := shape{child: c}
	ok := true
	render(c.Template, func(key string, part template.Part) string {
		found, err := c.slot(key, part)
		s.slots, ok = append(s.slots, found), ok && err == nil
		return ""
	})
	return s, ok
}

// render builds the name from the text that leaf gives for each plain part.
func render(t template.Template, leaf func(key string, part template.Part) string) string {
	counts := map[string]int{}
	numbered := func(word string) string {
		if counts[word]++; counts[word] > 1 {
			return fmt.Sprint(word, " ", counts[word])
		}
		return word
	}
	var walk func(template.Template) string
	walk = func(t template.Template) string {
		var b strings.Builder
		for _, part := range t {
			switch p := part.(type) {
			case template.Or:
				b.WriteString(walk(p.Fallback))
			case template.Filtered:
				text := walk(p.Inner)
				for _, filter := range p.Filters {
					text = filter.Apply(text)
				}
				b.WriteString(text)
			case template.Field:
				b.WriteString(leaf(p.Path.Dotless(), p))
			case template.Param:
				b.WriteString(leaf(p.Name, p))
			case template.Ordinal:
				b.WriteString(leaf(numbered("ordinal"), p))
			case template.OneOf:
				b.WriteString(leaf(numbered("oneof"), p))
			case template.Generated:
				b.WriteString(leaf(numbered(string(p.Source)), p))
			default:
				b.WriteString(leaf("", p))
			}
		}
		return b.String()
	}
	return walk(t)
}

func (c *child) slot(key string, part template.Part) (slot, error) {
	s := slot{key: key}
	var err error
	switch p := part.(type) {
	case template.Literal:
		s.values, err = automata.Words(p.Text)
	case template.OneOf:
		s.values, err = automata.Words(p.Words...)
	case template.Generated:
		s.values, err = automata.Compile(fmt.Sprintf("^%s{%d}$", p.Class(), p.Length))
	case template.Ordinal:
		s.values, err = numbers(0, float64(cmp.Or(p.Count, math.MaxInt32)-1))
	case template.Param:
		return c.outside(key, p.Like, p.Max)
	case template.Field:
		switch {
		case isMetadata(p, "namespace"):
			s.values, err = automata.Words(exampleNamespace)
		case template.Unconstrainable(p.Path):
			return c.outside(key, p.Like, p.Max)
		default:
			return field(key, c.parent.at(p.Path))
		}
	}
	return s, err
}

func (c *child) outside(key, like string, limit int) (slot, error) {
	t, _ := target.Lookup(cmp.Or(like, "Label"), c.minor)
	language, err := automata.Compile(t.Syntax.Pattern)
	return slot{key, language, cmp.Or(limit, t.Max)}, err
}

func field(key string, node *schema.Props) (slot, error) {
	s := slot{key: key}
	var err error
	switch {
	case node.Enum != nil:
		words := make([]string, len(node.Enum))
		for i, value := range node.Enum {
			if json.Unmarshal(value.Raw, &words[i]) != nil {
				words[i] = string(value.Raw)
			}
		}
		s.values, err = automata.Words(words...)
		return s, err
	case node.Type == "integer":
		lo, hi := 0.0, math.Inf(1)
		if node.Minimum != nil {
			if lo = max(lo, *node.Minimum); node.ExclusiveMinimum {
				lo++
			}
		}
		if node.Maximum != nil {
			if hi = *node.Maximum; node.ExclusiveMaximum {
				hi--
			}
		}
		s.values, err = numbers(lo, hi)
		return s, err
	}
	shortest := 1
	if node.MinLength != nil {
		shortest = max(1, int(*node.MinLength))
	}
	if node.MaxLength != nil {
		s.max = int(*node.MaxLength)
	}
	patterns := []string{node.Pattern}
	for _, also := range node.AllOf {
		patterns = append(patterns, also.Pattern)
	}
	if key == nameKey {
		patterns = append(patterns, target.Subdomain.Pattern)
	}
	if s.values, err = automata.Length(shortest, automata.Unbounded); err == nil {
		s.values, err = matching(s.values, patterns...)
	}
	return s, err
}

// numbers returns the first few integers from lo to hi, which are enough for an example.
func numbers(lo, hi float64) (*automata.DFA, error) {
	var words []string
	for n := math.Ceil(lo); n <= hi && len(words) < 10; n++ {
		words = append(words, strconv.FormatFloat(n, 'f', 0, 64))
	}
	return automata.Words(words...)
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

// named returns the shape with metadata.name kept within a language.
func (s shape) named(names *automata.DFA) (shape, error) {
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

// language returns every name of the shape, and more if a key repeats.
func (s shape) language() (*automata.DFA, error) {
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

// explain returns values with which the template really yields name, and which the resource may have.
func (s shape) explain(name string) (values, bool) {
	found, budget := values{}, maxSplits
	var split func(slots []slot, rest string) bool
	split = func(slots []slot, rest string) bool {
		if len(slots) == 0 {
			return rest == "" && s.yields(found, name)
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

func (s shape) yields(v values, name string) bool {
	c := s.child
	rendered := render(c.Template, func(key string, part template.Part) string {
		if literal, ok := part.(template.Literal); ok {
			return literal.Text
		}
		return v[key]
	})
	suits := !slices.ContainsFunc(c.targets, func(t target.Target) bool { return !t.Accepts(name) }) &&
		(c.Max == 0 || utf8.RuneCountInString(name) <= c.Max)
	own, hasName := v[nameKey]
	return rendered == name && suits && (!hasName || c.parent.admits(own))
}

// describe returns the resource for a message: Cache "demo" (spec.pools[*].name "a").
func (s shape) describe(v values) string {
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
