package lint

import (
	"fmt"
	"maps"
	"math"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/lint/proofs"
	"github.com/namesake/namesake/internal/schema"
)

// checkSatisfiable finds the keywords of one field that plainly contradict each other. Package proofs finds the rest.
func checkSatisfiable(s *subject, v liveVersion, n *schema.Node) {
	if keyword, reason := contradiction(n.Props); reason != "" {
		message := fmt.Sprintf("no value of %s is valid: %s", fieldName(n), reason)
		f := s.at(proofs.Unsatisfiable, v.pathOf(n)+"."+keyword, message, "The server refuses every object that sets the field. Correct the bounds.")
		s.addReleased(f, message, "field", fieldName(n))
		return
	}
	if len(n.Enum) == 0 || isPlainStringEnum(n.Props) {
		return
	}
	refused := kube.RefusedEnumValues(n.Props)
	for _, i := range slices.Sorted(maps.Keys(refused)) {
		value, help := string(n.Enum[i].Raw), "The server refuses an object that uses it."
		if n.Type == "string" && !strings.HasPrefix(value, `"`) {
			help += " Put it in quotes: YAML reads on, off, yes and no as booleans, and digits as numbers."
		}
		reason := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(refused[i]), "in body"))
		message := fmt.Sprintf("enum value %s of %s is not valid: %s", value, fieldName(n), reason)
		s.addReleased(s.at(proofs.Unsatisfiable, fmt.Sprintf("%s.enum[%d]", v.pathOf(n), i), message, help), message, "enum-value", fieldName(n), value)
	}
}

// isPlainStringEnum spares the common case the building of a validator.
func isPlainStringEnum(s *apiextensionsv1.JSONSchemaProps) bool {
	return s.Type == "string" && s.Pattern == "" && s.Format == "" && s.MinLength == nil && s.MaxLength == nil && len(s.AllOf) == 0 &&
		!slices.ContainsFunc(s.Enum, func(v apiextensionsv1.JSON) bool { return len(v.Raw) > 0 && v.Raw[0] != '"' })
}

// contradiction returns a keyword that nothing meets, together with the others that apply to the node's type.
func contradiction(s *apiextensionsv1.JSONSchemaProps) (keyword, reason string) {
	switch s.Type {
	case "integer", "number":
		return "minimum", emptyRange(s)
	case "array":
		return crossed("Items", s.MinItems, s.MaxItems)
	case "string":
		if keyword, reason = crossed("Length", s.MinLength, s.MaxLength); reason != "" {
			return keyword, reason
		}
		return "pattern", patternMisfit(s)
	case "object":
		if s.MaxProperties != nil {
			if required := len(slices.Compact(slices.Sorted(slices.Values(s.Required)))); int64(required) > *s.MaxProperties {
				return "maxProperties", fmt.Sprintf("%d fields are required, but maxProperties is %d", required, *s.MaxProperties)
			}
		}
		return crossed("Properties", s.MinProperties, s.MaxProperties)
	}
	return "", ""
}

func crossed(suffix string, least, most *int64) (keyword, reason string) {
	if least == nil || most == nil || *least <= *most {
		return "", ""
	}
	return "min" + suffix, fmt.Sprintf("min%s %d is above max%[1]s %[3]d", suffix, *least, *most)
}

func emptyRange(s *apiextensionsv1.JSONSchemaProps) string {
	if s.Minimum == nil || s.Maximum == nil {
		return ""
	}
	least, most := *s.Minimum, *s.Maximum
	number := func(f float64) string { return strconv.FormatFloat(f, 'f', -1, 64) }
	if least > most {
		return fmt.Sprintf("minimum %s is above maximum %s", number(least), number(most))
	}
	empty, what := least == most && (s.ExclusiveMinimum || s.ExclusiveMaximum), s.Type
	if s.Type == "integer" {
		step := 1.0
		if m := s.MultipleOf; m != nil && *m > 1 && *m == math.Trunc(*m) {
			step, what = *m, "multiple of "+number(*m)
		}
		first := math.Ceil(least/step) * step
		if first == least && s.ExclusiveMinimum {
			first += step
		}
		empty = first > most || first == most && s.ExclusiveMaximum
	}
	if empty {
		return fmt.Sprintf("no %s lies between its bounds of %s and %s", what, number(least), number(most))
	}
	return ""
}

func patternMisfit(s *apiextensionsv1.JSONSchemaProps) string {
	if s.Pattern == "" || s.MinLength == nil && s.MaxLength == nil {
		return ""
	}
	pattern, err := syntax.Parse(s.Pattern, syntax.Perl)
	if err != nil {
		return "" // The server refuses it.
	}
	parts := pattern.Sub
	anchored := pattern.Op == syntax.OpConcat && parts[0].Op == syntax.OpBeginText && parts[len(parts)-1].Op == syntax.OpEndText
	switch least, most := matchLengths(pattern); {
	case s.MaxLength != nil && least > float64(*s.MaxLength):
		return fmt.Sprintf("its pattern needs at least %.0f characters, but maxLength is %d", least, *s.MaxLength)
	case s.MinLength != nil && anchored && most < float64(*s.MinLength):
		return fmt.Sprintf("its pattern allows at most %.0f characters, but minLength is %d", most, *s.MinLength)
	}
	return ""
}

// matchLengths bounds the length of a match by the syntax alone. An automaton would be exact, but may be huge.
func matchLengths(re *syntax.Regexp) (least, most float64) {
	repeated := func(atLeast, atMost float64) (float64, float64) {
		if least, most := matchLengths(re.Sub[0]); most > 0 && atMost > 0 {
			return least * atLeast, most * atMost
		}
		return 0, 0
	}
	switch re.Op {
	case syntax.OpLiteral:
		return float64(len(re.Rune)), float64(len(re.Rune))
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return 1, 1
	case syntax.OpQuest:
		return repeated(0, 1)
	case syntax.OpStar:
		return repeated(0, math.Inf(1))
	case syntax.OpPlus:
		return repeated(1, math.Inf(1))
	case syntax.OpRepeat:
		if re.Max < 0 {
			return repeated(float64(re.Min), math.Inf(1))
		}
		return repeated(float64(re.Min), float64(re.Max))
	}
	for i, part := range re.Sub {
		if short, long := matchLengths(part); re.Op == syntax.OpAlternate && i > 0 {
			least, most = min(least, short), max(most, long)
		} else {
			least, most = least+short, most+long
		}
	}
	return least, most
}
