package lint

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/check"
	"github.com/namesake/namesake/internal/kube"
)

// Unsatisfiable is a set of bounds that no value meets.
var Unsatisfiable = check.Rule{
	ID: "unsatisfiable", Severity: check.Warning,
	Summary: "No value can meet a field's bounds, or an enum value can never be used.",
	Doc: "The server accepts a minimum above the maximum, a pattern that no string of the allowed length matches, and an enum value " +
		"that the field's type, pattern or bounds refuse. It then refuses every object that sets the field, or uses that value.\n\n" +
		"Correct one of the two sides.",
}

func checkSatisfiable(s *subject, n *schemaNode) {
	if keyword, reason := contradiction(&n.JSONSchemaProps); reason != "" {
		s.report(Unsatisfiable, n.path()+"."+keyword, fmt.Sprintf("no value of %s is valid: %s", n.field(), reason),
			"The server refuses every object that sets the field. Correct the bounds.")
		return
	}
	if len(n.Enum) == 0 || isPlainStringEnum(&n.JSONSchemaProps) {
		return
	}
	refused := kube.RefusedEnumValues(&n.JSONSchemaProps)
	for _, i := range slices.Sorted(maps.Keys(refused)) {
		value, help := string(n.Enum[i].Raw), "The server refuses an object that uses it."
		if n.Type == "string" && !strings.HasPrefix(value, `"`) {
			help += " Put it in quotes: YAML reads on, off, yes and no as booleans, and digits as numbers."
		}
		reason := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(refused[i]), "in body"))
		s.report(Unsatisfiable, fmt.Sprintf("%s.enum[%d]", n.path(), i), fmt.Sprintf("enum value %s of %s is not valid: %s", value, n.field(), reason), help)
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

// matchLengths holds the least and greatest length of each pattern's matches. Schemas repeat a few patterns many times.
var matchLengths sync.Map

func patternMisfit(s *apiextensionsv1.JSONSchemaProps) string {
	if s.Pattern == "" || s.MinLength == nil && s.MaxLength == nil {
		return ""
	}
	cached, ok := matchLengths.Load(s.Pattern)
	if !ok {
		cached = lengthsOf(s.Pattern)
		matchLengths.Store(s.Pattern, cached)
	}
	switch lengths := cached.([2]int64); {
	case s.MaxLength != nil && lengths[0] > *s.MaxLength:
		return fmt.Sprintf("its pattern needs at least %d characters, but maxLength is %d", lengths[0], *s.MaxLength)
	case s.MinLength != nil && lengths[1] < *s.MinLength:
		return fmt.Sprintf("its pattern allows at most %d characters, but minLength is %d", lengths[1], *s.MinLength)
	}
	return ""
}

// lengthsOf claims nothing of a pattern that is invalid or too complex.
func lengthsOf(pattern string) [2]int64 {
	lengths := [2]int64{0, math.MaxInt64}
	if language, err := automata.Compile(pattern); err == nil && !language.IsEmpty() {
		if lengths[0] = int64(language.MinLength()); language.MaxLength() != automata.Unbounded {
			lengths[1] = int64(language.MaxLength())
		}
	}
	return lengths
}
