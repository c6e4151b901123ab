package derive

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/interp"
	"github.com/namesake/namesake/internal/scan/resource"
)

// sourceOf returns the kind that t is derived from, or nil. Of several, it is the one with the most
// fields that admission can constrain.
func sourceOf(t *interp.Text) *resource.Kind {
	var best *resource.Kind
	weights := map[*resource.Kind]int{}
	for _, s := range t.Symbols() {
		if s.Kind == nil {
			continue
		}
		weights[s.Kind]++
		if s.Path.IsName() || s.IsBelow("spec") {
			weights[s.Kind] += 10
		}
		if best == nil || weights[s.Kind] > weights[best] {
			best = s.Kind
		}
	}
	return best
}

// templateOf writes t as a template on a kind. The fields of other kinds become parameters.
func templateOf(t *interp.Text, kind *resource.Kind) (template.Template, error) {
	w := templateWriter{kind: kind}
	out := w.text(t)
	// The limits of the syntax, such as on depth and lengths, are the parser's to enforce.
	_, err := template.Parse(out.String())
	return out, err
}

type templateWriter struct {
	kind *resource.Kind
}

func (w templateWriter) text(t *interp.Text) template.Template {
	var out template.Template
	for _, p := range t.Parts {
		inner := w.part(p)
		if len(p.Filters) == 0 {
			out = append(out, inner...)
		} else {
			out = append(out, template.Filtered{Inner: inner, Filters: p.Filters})
		}
	}
	return out
}

func (w templateWriter) part(p interp.Part) template.Template {
	var out template.Part
	switch p.Kind {
	case interp.LiteralPart:
		out = template.Literal{Text: p.Literal}
	case interp.GroupPart:
		return w.text(p.Inner)
	case interp.SymbolPart, interp.OrPart:
		out = w.symbol(p.Symbol)
		if field, ok := out.(template.Field); ok && p.Kind == interp.OrPart {
			out = template.Or{Field: field, Fallback: w.text(p.Inner)}
		}
	case interp.OrdinalPart:
		out = w.ordinal(p)
	case interp.BooleanPart:
		out = template.OneOf{Words: []string{"true", "false"}}
	case interp.RandomPart:
		out = template.Generated{Source: template.Random, Length: p.Size}
	case interp.HashPart:
		out = template.Generated{Source: template.Hash, Length: p.Size}
	case interp.DigitsPart:
		out = template.Generated{Source: template.Digits, Length: p.Size}
	}
	return template.Template{out}
}

// ordinal writes a counter. One that starts above 1 is written as if it did not, since its longest number is the same.
func (w templateWriter) ordinal(p interp.Part) template.Part {
	from := min(p.First, 1)
	switch {
	case p.Symbol == nil && p.Size > from:
		return template.Ordinal{Count: p.Size - from, From: from}
	case p.Symbol != nil && p.Symbol.Kind == w.kind && !template.Unconstrainable(p.Symbol.Path):
		return template.Ordinal{Path: p.Symbol.Path, Offset: p.Size - from, From: from}
	}
	return template.Param{Name: "index", Max: maxIntDigits}
}

// maxIntDigits is the length of the largest int32, the type of Kubernetes' counts.
const maxIntDigits = 10

func (w templateWriter) symbol(s *interp.Symbol) template.Part {
	if s.Kind != nil && s.Kind == w.kind {
		return template.Field{Path: s.Path}
	}
	param := template.Param{Name: identifier(s.Name)}
	if s.Kind != nil {
		path := s.Path.String()
		param.Name = identifier(s.Kind.Name + " " + path[strings.LastIndexByte(path, '.')+1:])
	}
	if gotypes.IsInteger(s.Typ) {
		param.Max = maxIntDigits
	} else if s.ObjectName || s.Kind != nil && s.Path.IsName() {
		param.Like = resource.AnyObject
	}
	return param
}

// identifier makes a parameter's name, in lower camel case, of a Go name or of a label's key.
func identifier(s string) string {
	s = s[strings.LastIndexByte(s, '/')+1:]
	var name string
	for _, word := range strings.FieldsFunc(s, func(r rune) bool { return r > unicode.MaxASCII || !interp.IsAlphanumeric(byte(r)) }) {
		switch {
		case name != "":
			name += strings.ToUpper(word[:1]) + word[1:]
		case word == strings.ToUpper(word):
			name = strings.TrimLeft(strings.ToLower(word), "0123456789")
		default:
			name = strings.TrimLeft(strings.ToLower(word[:1])+word[1:], "0123456789")
		}
	}
	return cmp.Or(name, "value")
}

// IsObject reports whether a target is the name of an object, and not a part of one.
func IsObject(as string) bool {
	t, ok := target.Lookup(as, kube.Baseline)
	return !ok || as == resource.AnyObject || t.Class == target.Namespaced || t.Class == target.ClusterScoped
}
