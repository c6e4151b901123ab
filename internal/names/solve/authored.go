package solve

import (
	"bytes"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/names/condition"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/schema"
)

// formatPatterns has, for the formats that can contradict a target or fix a length, a pattern that all their values match.
var formatPatterns = map[string]string{
	"date": `^[0-9]{4}-[0-9]{2}-[0-9]{2}$`, "date-time": `:`, "datetime": `:`, "duration": `[0-9]`,
	"ipv6": `:`, "cidr": `/`, "email": `@`, "uri": `[:/*]`,
}

// authoredDomain returns what the author's own constraints admit in a string or integer: its keywords, and the
// anyOf, oneOf, not and CEL rules on it and on its parents. What is not understood or too intricate is left out.
// That gives a larger domain, which can make a limit redundant or hide a contradiction, but never makes a limit wrong.
func authoredDomain(field *limit.Field) limit.Domain {
	d := limit.DomainOf(field.Props)
	if field.Path.IsName() {
		d = d.And(limit.Domain{Chars: limit.Language(target.Subdomain.Pattern), MaxLength: target.MaxPrefix})
	}
	if field.IsInteger() {
		return d
	}
	narrow := func(step func() limit.Domain) {
		_ = limit.Guard(func() error {
			if narrower := step(); narrower.Chars.States() <= target.MaxPrefix*4 {
				d = narrower
			}
			return nil
		})
	}
	if pattern, isKnown := formatPatterns[field.Format]; isKnown {
		narrow(func() limit.Domain { return d.And(limit.AnyLength(limit.Language(pattern))) })
	}
	for at := field; at != nil; at = at.Parent {
		below := field.Path[len(at.Path):]
		narrow(func() limit.Domain { return underJunctors(at.Props, below, d) })
		for _, v := range at.XValidations {
			rule, err := celexpr.Parse(v.Rule)
			if err != nil || !condition.IsText(field.Props) {
				continue
			}
			// A rule with optionalOldSelf checks a new object, and only its name can never change afterwards.
			if !rule.UsesOldSelf() || field.Path.IsName() && v.OptionalOldSelf != nil && *v.OptionalOldSelf {
				reading := ruleReading{subject: field, variables: map[string]schema.Path{celexpr.Self: at.Path}}
				narrow(func() limit.Domain { return reading.values(rule.AST.Expr(), true, d) })
			}
		}
	}
	return d
}

// underJunctors returns the part of d that the allOf, anyOf, oneOf and not of a schema admit at a path below it.
func underJunctors(s *schema.Props, path schema.Path, d limit.Domain) limit.Domain {
	for i := range s.AllOf {
		d = underKeywords(&s.AllOf[i], path, d)
	}
	for _, branches := range [][]schema.Props{s.AnyOf, s.OneOf} {
		union := limit.Words()
		for i := range branches {
			union = either(union, underKeywords(&branches[i], path, d))
		}
		if len(branches) > 0 {
			d = union
		}
	}
	if refused, isExact := exactLanguage(s.Not); isExact && len(path) == 0 {
		d = d.And(limit.AnyLength(refused.Complement()))
	}
	return d
}

// underKeywords is underJunctors with the schema's plain keywords too.
func underKeywords(s *schema.Props, path schema.Path, d limit.Domain) limit.Domain {
	if len(path) == 0 {
		d = d.And(limit.DomainOf(s))
	} else if child := schema.Root(s).Child(path[0]); child != nil {
		d = underKeywords(child.Props, path[1:], d)
	}
	return underJunctors(s, path, d)
}

// exactLanguage returns the strings that a schema admits, if it has a pattern or an enum and nothing else.
func exactLanguage(s *schema.Props) (*automata.DFA, bool) {
	var chars *automata.DFA
	var err error
	switch {
	case s == nil:
	case s.Pattern != "" && reflect.DeepEqual(*s, schema.Props{Pattern: s.Pattern}):
		chars, err = automata.Compile(s.Pattern)
	case len(s.Enum) > 0 && reflect.DeepEqual(*s, schema.Props{Enum: s.Enum}):
		notText := slices.ContainsFunc(s.Enum, func(value apiextensionsv1.JSON) bool { return !bytes.HasPrefix(value.Raw, []byte(`"`)) })
		if !notText {
			chars, err = automata.Words(limit.EnumOf(s)...)
		}
	}
	return chars, chars != nil && err == nil
}

// either is the union of two domains. An empty one does not raise the length limit of the other.
func either(a, b limit.Domain) limit.Domain {
	switch {
	case a.IsEmpty():
		return b
	case b.IsEmpty():
		return a
	}
	return a.Or(b)
}
