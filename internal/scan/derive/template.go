package derive

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/names/template"
)

// anyObject is the target for a kind that has no row of its own.
const anyObject = "Subdomain"

func (k *Kind) target() string {
	if k.Group == "" {
		return anyObject
	}
	return k.Name + "." + k.Group
}

// targetOfName returns the target for a kind that is known only by its name.
func (p *project) targetOfName(kind string, builtIn bool) string {
	if t, ok := target.Lookup(kind, 0); ok && builtIn && t.Class <= target.ClusterScoped {
		return kind
	}
	if i := slices.IndexFunc(p.kinds, func(k *Kind) bool { return k.Name == kind }); i >= 0 && !builtIn {
		return p.kinds[i].target()
	}
	return anyObject
}

// sourceOf returns the kind that t is derived from, or nil. Of several, it is the one with the most
// fields that admission can constrain.
func sourceOf(t *text) *Kind {
	var best *Kind
	weights := map[*Kind]int{}
	for _, s := range t.symbols() {
		if s.kind == nil {
			continue
		}
		weights[s.kind]++
		if s.path.IsName() || s.isBelow("spec") {
			weights[s.kind] += 10
		}
		if best == nil || weights[s.kind] > weights[best] {
			best = s.kind
		}
	}
	return best
}

// templateOf writes t as a template on a kind. The fields of other kinds become parameters.
func templateOf(t *text, kind *Kind) (template.Template, error) {
	w := templateWriter{kind: kind}
	out := w.text(t)
	// The limits of the syntax, such as on depth and lengths, are the parser's to enforce.
	_, err := template.Parse(out.String())
	return out, err
}

type templateWriter struct {
	kind *Kind
}

func (w *templateWriter) text(t *text) template.Template {
	var out template.Template
	for _, p := range t.parts {
		inner := w.part(p)
		if len(p.filters) == 0 {
			out = append(out, inner...)
		} else {
			out = append(out, template.Filtered{Inner: inner, Filters: p.filters})
		}
	}
	return out
}

func (w *templateWriter) part(p part) template.Template {
	var out template.Part
	switch p.kind {
	case literalPart:
		out = template.Literal{Text: p.literal}
	case groupPart:
		return w.text(p.inner)
	case symbolPart, orPart:
		out = w.symbol(p.symbol)
		if field, ok := out.(template.Field); ok && p.kind == orPart {
			out = template.Or{Field: field, Fallback: w.text(p.inner)}
		}
	case ordinalPart:
		out = template.Ordinal{Count: p.size}
		if p.symbol != nil {
			out = template.Param{Name: "index", Max: maxIntDigits}
			if field, ok := w.symbol(p.symbol).(template.Field); ok && !template.Unconstrainable(field.Path) {
				out = template.Ordinal{Path: field.Path}
			}
		}
	case booleanPart:
		out = template.OneOf{Words: []string{"true", "false"}}
	case randomPart:
		out = template.Generated{Source: template.Random, Length: p.size}
	case hashPart:
		out = template.Generated{Source: template.Hash, Length: p.size}
	case digitsPart:
		out = template.Generated{Source: template.Digits, Length: p.size}
	}
	return template.Template{out}
}

// maxIntDigits is the length of the largest int32, the type of Kubernetes' counts.
const maxIntDigits = 10

func (w *templateWriter) symbol(s *symbol) template.Part {
	if s.kind == w.kind {
		return template.Field{Path: s.path}
	}
	param := template.Param{Name: identifier(s.name)}
	if s.kind != nil {
		path := s.path.String()
		param.Name = identifier(s.kind.Name + " " + path[strings.LastIndexByte(path, '.')+1:])
	}
	if isInteger(s.typ) {
		param.Max = maxIntDigits
	} else if s.objectName || s.kind != nil && s.path.IsName() {
		param.Like = anyObject
	}
	return param
}

// identifier makes a parameter's name, in lower camel case, of a Go name or of a label's key.
func identifier(s string) string {
	s = s[strings.LastIndexByte(s, '/')+1:]
	var name string
	for _, word := range strings.FieldsFunc(s, func(r rune) bool { return r > unicode.MaxASCII || !isAlphanumeric(byte(r)) }) {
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
