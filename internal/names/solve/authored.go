package solve

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"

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
	"ipv4": `\.`, "ipv6": `:`, "cidr": `/`, "email": `@`, "uri": `[:/*]`,
}

// longestDistinctLength is the length beyond which no target tells lengths apart. Each length up to it takes a state of an automaton.
const longestDistinctLength = target.MaxPrefix + 1 + target.MaxWord + 1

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

// exactLanguage returns the strings that a schema admits, if it has nothing but a pattern, lengths, an enum, allOf, anyOf and not.
func exactLanguage(s *schema.Props) (*automata.DFA, bool) {
	if s == nil || !reflect.DeepEqual(*s, schema.Props{
		Pattern: s.Pattern, MinLength: s.MinLength, MaxLength: s.MaxLength, Enum: s.Enum, AllOf: s.AllOf, AnyOf: s.AnyOf, Not: s.Not,
	}) {
		return nil, false
	}
	notText := slices.ContainsFunc(s.Enum, func(value apiextensionsv1.JSON) bool { return !bytes.HasPrefix(value.Raw, []byte(`"`)) })
	least, most := ptr.Deref(s.MinLength, 0), ptr.Deref(s.MaxLength, automata.Unbounded)
	chars, err := automata.Compile(s.Pattern)
	if err != nil || notText || max(least, most) > longestDistinctLength {
		return nil, false
	}
	chars = limit.Must(chars.Intersect(limit.Must(automata.Length(int(least), int(most)))))
	if len(s.Enum) > 0 {
		chars = limit.Must(chars.Intersect(limit.Words(limit.EnumOf(s)...).Chars))
	}
	isExact := true
	part := func(s *schema.Props) *automata.DFA {
		chars, ok := exactLanguage(s)
		isExact = isExact && ok
		return cmp.Or(chars, automata.All)
	}
	for i := range s.AllOf {
		chars = limit.Must(chars.Intersect(part(&s.AllOf[i])))
	}
	if len(s.AnyOf) > 0 {
		union := automata.None
		for i := range s.AnyOf {
			union = limit.Must(union.Union(part(&s.AnyOf[i])))
		}
		chars = limit.Must(chars.Intersect(union))
	}
	if s.Not != nil {
		chars = limit.Must(chars.Intersect(part(s.Not).Complement()))
	}
	return chars, isExact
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
