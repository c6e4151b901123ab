package scan

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/scan/derive"
)

// A person and scan can write one name in different ways: {param shard max=3} or {ordinal 100}, {oneof a b} or two
// templates. A shape is one way that a template can turn out, with such differences gone.
type shape string

// The marks in a shape. Neither a Go string in a name nor a path holds them in practice.
const (
	varying = "\x00"
	// guessed is a varying part that may well be a field, by steps that scan has not followed.
	guessed  = "\x02"
	fieldEnd = "\x01"
)

// maxShapes bounds the product of a template's alternatives.
const maxShapes = 256

func shapesOf(t template.Template) []shape {
	all := []shape{""}
	for _, choices := range template.VisitAll(t, partShapes{}) {
		var longer []shape
		for _, next := range choices {
			for _, start := range all {
				longer = append(longer, start+next)
			}
		}
		all = longer[:min(len(longer), maxShapes)]
	}
	return all
}

// partShapes is the template.Visitor that lists the shapes of one part.
type partShapes struct{}

func (partShapes) Literal(p template.Literal) []shape   { return []shape{shape(p.Text)} }
func (partShapes) Ordinal(template.Ordinal) []shape     { return []shape{guessed} }
func (partShapes) Generated(template.Generated) []shape { return []shape{varying} }
func (partShapes) Param(template.Param) []shape         { return []shape{guessed} }
func (v partShapes) Or(p template.Or) []shape {
	return append(v.Field(p.Field), shapesOf(p.Fallback)...)
}

func (partShapes) Field(p template.Field) []shape {
	if template.Unconstrainable(p.Path) {
		return []shape{varying}
	}
	return []shape{shape(fieldEnd + p.Path.String() + fieldEnd)}
}

func (partShapes) OneOf(p template.OneOf) []shape {
	var words []shape
	for _, word := range p.Words {
		words = append(words, shape(word))
	}
	return words
}

// Filtered keeps only a cut. The other filters can stand on a part or on the whole, to the same effect.
func (partShapes) Filtered(p template.Filtered) []shape {
	inner := shapesOf(p.Inner)
	for _, f := range p.Filters {
		for i := range inner {
			if f.Kind == template.Cut && inner[i] != varying && inner[i] != guessed {
				inner[i] += shape(fieldEnd + strconv.Itoa(f.Length) + fieldEnd)
			}
		}
	}
	return inner
}

// describes reports whether s, of a marker, is the shape of the code's name. The marker may be more general. Where
// the code has a value that scan could not pin down, it may also be more exact.
func (s shape) describes(name shape) bool {
	const text, field = "[^" + fieldEnd + "]+", fieldEnd + "[^" + fieldEnd + "]+" + fieldEnd
	return s.matches(name, text, text) || name.matches(s, text, "(?:"+text+"|"+field+")")
}

// matches reports whether other is s, with the given regular expressions in the place of its varying and guessed parts.
func (s shape) matches(other shape, forVarying, forGuessed string) bool {
	pattern := strings.NewReplacer(varying, forVarying, guessed, forGuessed).Replace(regexp.QuoteMeta(string(s)))
	matched, err := regexp.MatchString("^"+pattern+"$", string(other))
	return err == nil && matched
}

// overlaps reports whether a marker's template describes any form of the name.
func overlaps(marker, name template.Template) bool {
	names := shapesOf(name)
	return slices.ContainsFunc(shapesOf(marker), func(s shape) bool { return slices.ContainsFunc(names, s.describes) })
}

// withFallbacks returns the template as it is while the field of each "or" is unset.
func withFallbacks(t template.Template) template.Template {
	var out template.Template
	for _, part := range t {
		switch p := part.(type) {
		case template.Or:
			out = append(out, withFallbacks(p.Fallback)...)
		case template.Filtered:
			out = append(out, template.Filtered{Inner: withFallbacks(p.Inner), Filters: p.Filters})
		default:
			out = append(out, part)
		}
	}
	return out
}

// declares reports whether the markers, between them, speak of every form of the name for this target.
// How they have it enforced is the author's decision.
func declares(markers []names.Declaration, name template.Template, as string) bool {
	var declared []shape
	for _, d := range markers {
		if slices.ContainsFunc(d.As, func(t string) bool { return standsFor(t, as) }) {
			declared = append(declared, shapesOf(d.Template)...)
		}
	}
	return !slices.ContainsFunc(shapesOf(name), func(n shape) bool {
		return !slices.ContainsFunc(declared, func(s shape) bool { return s.describes(n) })
	})
}

// isDeclared is declares for each way to spell the name.
func isDeclared(markers []names.Declaration, n derive.Name) bool {
	t, as := spellingOf(n)
	return declares(markers, n.Template, n.Target) || declares(markers, t, as)
}

// standsFor reports whether a marker's target is a fair choice for the one that scan found.
func standsFor(declared, found string) bool {
	return declared == found || found == "Subdomain" && target.IsKind(declared) || found == "Job" && declared == "IndexedJob"
}

// fieldsOf returns the paths in a template that admission can constrain, sorted.
func fieldsOf(t template.Template) []string {
	var paths []string
	for part := range t.All() {
		if f, ok := part.(template.Field); ok && !template.Unconstrainable(f.Path) {
			paths = append(paths, f.Path.String())
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
