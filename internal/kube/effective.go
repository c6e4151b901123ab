package kube

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	schemavalidation "k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/kube-openapi/pkg/validation/spec"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/schema"
)

// Effective returns a schema that the libraries enforce as this server enforces root: without the formats and fields
// that the server ignores, and with numeric bounds as it reads them. Rules keep their text; see Emulate.
// The result may be root itself.
func (v Version) Effective(root *schema.Props) *schema.Props {
	if v >= checksNumberRanges {
		return root
	}
	return schema.Rewritten(root, func(props *schema.Props) bool {
		v.adaptKeywords(props, v)
		if v < keepsOptionalOldSelf {
			props.XValidations = slices.Clone(props.XValidations)
			for i := range props.XValidations {
				props.XValidations[i].OptionalOldSelf = nil
			}
		}
		return true
	})
}

// forObjects returns the schema with which the libraries judge an object as this server does.
func (v Version) forObjects(root *schema.Props) *schema.Props {
	return v.withEmulatedRules(v.Effective(root))
}

// forDefaults is forObjects for the validation of a CRD, which judges its defaults.
// That uses string formats one release before objects are held to them.
func (v Version) forDefaults(root *schema.Props) *schema.Props {
	if v < checksNumberRanges {
		root = schema.Rewritten(root, func(props *schema.Props) bool {
			v.adaptKeywords(props, v+1)
			return true
		})
	}
	return v.withEmulatedRules(root)
}

// adaptKeywords is for a server that does not check the ranges of numbers. String formats count as on formatsOf.
func (v Version) adaptKeywords(props *schema.Props, formatsOf Version) {
	if props.Format != "" && (isNumeric(props.Type) || !formatsOf.KnowsFormat(props.Type, props.Format)) {
		props.Format = ""
	}
	if props.Type != "integer" {
		return
	}
	// Such a server converts each bound to an int64. A bound beyond that range becomes the lowest int64.
	for _, bound := range []**float64{&props.Minimum, &props.Maximum, &props.MultipleOf} {
		if *bound != nil {
			*bound = new(math.Trunc(**bound))
		}
	}
	if props.Minimum != nil && math.Abs(*props.Minimum) >= 1<<63 {
		props.Minimum, props.ExclusiveMinimum = nil, false
	}
}

func isNumeric(schemaType string) bool { return schemaType == "integer" || schemaType == "number" }

// KnowsFormat reports whether a format means something for a type, to this server or, for numbers, to later ones.
func (v Version) KnowsFormat(schemaType, format string) bool {
	s := &spec.Schema{SchemaProps: spec.SchemaProps{Format: format, Type: []string{schemaType}}}
	return format != "" && len(schemavalidation.GetUnrecognizedFormats(s, v.compatibility())) == 0
}

// EnforcesFormat reports whether this server holds values of a type to a format.
func (v Version) EnforcesFormat(schemaType, format string) bool {
	return v.KnowsFormat(schemaType, format) && (v >= checksNumberRanges || !isNumeric(schemaType))
}

// Emulate returns CEL that has, with the libraries' functions, the result that an expression has on this server.
// That is the same text unless the expression calls a function that has changed since.
func (v Version) Emulate(expression string) string {
	if v >= Newest || !slices.ContainsFunc(resultChanges, func(c resultChange) bool { return v < c.until && strings.Contains(expression, c.method) }) {
		return expression
	}
	rule, err := celexpr.Parse(expression)
	if err != nil {
		return expression
	}
	changed := false
	var replace celexpr.Replacer
	replace = func(x ast.Expr) (celexpr.Expr, bool) {
		before := v.formerResult(x.AsCall())
		if before == "" {
			return celexpr.Expr{}, false
		}
		changed = true
		var operands []any
		for _, part := range celexpr.Parts(x) {
			operands = append(operands, celexpr.Print(part, replace).At(celexpr.Primary))
		}
		text := fmt.Sprintf(before, operands...)
		if len(text) > maxEmulationLength {
			return celexpr.PrintParts(x, nil), true
		}
		return celexpr.Expr{Text: text, Precedence: celexpr.Conditional}, true
	}
	if emulation := celexpr.Print(rule.AST.Expr(), replace); changed {
		return emulation.Text
	}
	return expression
}

// An emulation repeats a call's operands, so nested calls make it grow fast. Beyond this, a call has today's result.
const maxEmulationLength = 10_000

func (v Version) formerResult(call ast.CallExpr) string {
	for _, change := range resultChanges {
		if v < change.until && call.IsMemberFunction() && call.FunctionName() == change.method && len(call.Args()) == change.arguments {
			return change.before
		}
	}
	return ""
}

func (v Version) withEmulatedRules(root *schema.Props) *schema.Props {
	if v >= Newest {
		return root
	}
	return schema.Rewritten(root, func(props *schema.Props) bool {
		props.XValidations = slices.Clone(props.XValidations)
		for i, rule := range props.XValidations {
			if emulation := v.Emulate(rule.Rule); emulation != rule.Rule {
				props.XValidations[i].Rule = emulation
				// The server's own message would quote the emulation.
				props.XValidations[i].Message = cmp.Or(rule.Message, "failed rule: "+strings.TrimSpace(rule.Rule))
			}
		}
		return schema.HasRules(props)
	})
}
