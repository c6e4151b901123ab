package canonical

import (
	"bytes"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/kube"
)

// Keyword names a kind of constraint as a schema does.
type Keyword string

// The keywords.
const (
	Type          Keyword = "type"
	Enum          Keyword = "enum"
	Format        Keyword = "format"
	Pattern       Keyword = "pattern"
	Minimum       Keyword = "minimum"
	Maximum       Keyword = "maximum"
	MultipleOf    Keyword = "multipleOf"
	MinLength     Keyword = "minLength"
	MaxLength     Keyword = "maxLength"
	MinItems      Keyword = "minItems"
	MaxItems      Keyword = "maxItems"
	MinProperties Keyword = "minProperties"
	MaxProperties Keyword = "maxProperties"
	Required      Keyword = "required"
	AllOf         Keyword = "allOf"
	AnyOf         Keyword = "anyOf"
	OneOf         Keyword = "oneOf"
	Not           Keyword = "not"
	Unique        Keyword = "x-kubernetes-list-type"
	Rule          Keyword = "x-kubernetes-validations"
)

// Check is one constraint on a value.
type Check struct {
	Keyword Keyword
	// Source leads from openAPIV3Schema to the constraint.
	Source string
	// Text is a type, a format, a pattern, a required field or a CEL rule.
	Text      string
	Number    float64
	Exclusive bool
	// Values are those of an enum.
	Values []any
	// Keys are those of a list of type map. A set has none.
	Keys     []string
	Branches []*Node

	OptionalOldSelf bool
	// Message is what the server says when a rule fails, or "" if an expression decides that.
	Message string

	// SkipsNull is set for a constraint from allOf, which the server does not apply to null.
	SkipsNull bool
	// Implied marks what the server demands by itself.
	Implied bool
	// ID is equal for checks that mean the same by their form alone. Fingerprints are made of it, and users
	// store those, so neither it nor the Digest of a branch may ever be spelled differently.
	ID string
}

// addChecks adds the constraints of s, which is the node's own schema or, if nested, one in its allOf.
func (n *Node) addChecks(s *apiextensionsv1.JSONSchemaProps, source string, nested bool) {
	add := func(c Check) {
		c.Source = source + "." + string(c.Keyword) + c.Source
		c.SkipsNull = nested && c.Keyword == Enum
		n.Checks = append(n.Checks, &c)
	}
	if !nested && n.Type != "" {
		add(Check{Keyword: Type, Text: n.Type})
	}
	if len(s.Enum) > 0 {
		values := make([]any, len(s.Enum))
		for i := range s.Enum {
			values[i] = decode(&s.Enum[i])
		}
		add(Check{Keyword: Enum, Values: values})
	}
	if s.Format != "" && kube.Newest.EnforcesFormat(s.Type, s.Format) {
		add(Check{Keyword: Format, Text: s.Format})
	}
	if s.Pattern != "" {
		add(Check{Keyword: Pattern, Text: s.Pattern})
	}
	addNumber := func(keyword Keyword, number *float64, exclusive bool) {
		if number != nil {
			add(Check{Keyword: keyword, Number: *number, Exclusive: exclusive})
		}
	}
	addNumber(Minimum, s.Minimum, s.ExclusiveMinimum)
	addNumber(Maximum, s.Maximum, s.ExclusiveMaximum)
	addNumber(MultipleOf, s.MultipleOf, false)
	addCount := func(keyword Keyword, count *int64) {
		if count != nil {
			add(Check{Keyword: keyword, Number: float64(*count)})
		}
	}
	addCount(MinLength, s.MinLength)
	addCount(MaxLength, s.MaxLength)
	addCount(MinItems, s.MinItems)
	addCount(MaxItems, s.MaxItems)
	addCount(MinProperties, s.MinProperties)
	addCount(MaxProperties, s.MaxProperties)
	for i, name := range s.Required {
		add(Check{Keyword: Required, Text: name, Source: index(i)})
	}
	if s.XListType != nil && *s.XListType != "atomic" {
		add(Check{Keyword: Unique, Keys: slices.Sorted(slices.Values(s.XListMapKeys))})
	}
	addBranches := func(keyword Keyword, schemas []apiextensionsv1.JSONSchemaProps) {
		c := Check{Keyword: keyword}
		for i := range schemas {
			c.Branches = append(c.Branches, build(&schemas[i], source+"."+string(keyword)+index(i), false))
		}
		if len(schemas) > 0 {
			add(c)
		}
	}
	// The one anyOf that may name types only repeats x-kubernetes-int-or-string.
	if len(s.AnyOf) > 0 && s.AnyOf[0].Type == "" {
		addBranches(AnyOf, s.AnyOf)
	}
	addBranches(OneOf, s.OneOf)
	if s.Not != nil {
		add(Check{Keyword: Not, Branches: []*Node{build(s.Not, source+".not", false)}})
	}
	for i, rule := range s.XValidations {
		c := OfRule(rule)
		c.Source = index(i) + ".rule"
		add(*c)
	}
	for i := range s.AllOf {
		n.absorb(&s.AllOf[i], source+".allOf"+index(i), true)
	}
}

// absorb adds the constraints of a schema from an allOf to the nodes that they are about.
func (n *Node) absorb(s *apiextensionsv1.JSONSchemaProps, source string, top bool) {
	before := len(n.Checks)
	n.addChecks(s, source, true)
	for _, c := range n.Checks[before:] {
		c.SkipsNull = c.SkipsNull && top
	}
	rest := &Node{}
	for name, property := range s.Properties {
		if at := source + ".properties[" + name + "]"; n.Fields[name] != nil {
			n.Fields[name].absorb(&property, at, false)
		} else {
			rest.setField(name, build(&property, at, false))
		}
	}
	if rest.Fields != nil {
		n.Checks = append(n.Checks, &Check{Keyword: AllOf, Source: source, Branches: []*Node{rest}})
	}
	if s.Items != nil && s.Items.Schema != nil && n.Element != nil {
		n.Element.absorb(s.Items.Schema, source+".items", false)
	}
	if more := s.AdditionalProperties; more != nil && more.Schema != nil && n.Element != nil {
		n.Element.absorb(more.Schema, source+".additionalProperties", false)
	}
}

func index(i int) string { return "[" + strconv.Itoa(i) + "]" }

// OfRule returns the check of a rule that need not be in any schema.
func OfRule(rule apiextensionsv1.ValidationRule) *Check {
	c := &Check{
		Keyword: Rule, Text: strings.TrimSpace(rule.Rule), Message: ruleMessage(rule),
		OptionalOldSelf: rule.OptionalOldSelf != nil && *rule.OptionalOldSelf,
	}
	c.finish()
	return c
}

func ruleMessage(rule apiextensionsv1.ValidationRule) string {
	switch {
	case rule.MessageExpression != "":
		return ""
	case rule.Message != "":
		return strings.TrimSpace(rule.Message)
	}
	return strings.TrimSpace(rule.Rule)
}

func (c *Check) finish() {
	parts := slices.Clone(c.Keys)
	for _, value := range c.Values {
		parts = append(parts, JSON(value))
	}
	for _, branch := range c.Branches {
		branch.finish()
		parts = append(parts, strconv.FormatUint(branch.Digest, 36))
	}
	slices.Sort(parts)
	c.ID = string(c.Keyword) + " " + c.Text
	if c.Number != 0 || c.Exclusive || c.OptionalOldSelf || c.SkipsNull || parts != nil {
		c.ID += fmt.Sprintf(" %v %v %v %v %q", c.Number, c.Exclusive, c.OptionalOldSelf, c.SkipsNull, parts)
	}
}

// JSON spells a decoded value on one line, with its keys in order.
func JSON(value any) string {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return fmt.Sprint(value)
	}
	return strings.TrimSuffix(text.String(), "\n")
}
