package kube

import (
	"strings"
	"testing"

	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/namesake/namesake/internal/schema"
)

func TestKeywordOf(t *testing.T) {
	for _, c := range []struct{ keyword, schema, value string }{
		{"type", "type: string", "1"},
		{"type", "x-kubernetes-int-or-string: true", "true"},
		{"format", "type: string, format: date-time", "soon"},
		{"format", "type: integer, format: int32", "4294967295"},
		{"enum", "type: string, enum: [a]", "b"},
		{"pattern", `type: string, pattern: "in body should be less than 1"`, "b"},
		{"minimum", "type: integer, minimum: 2", "1"},
		{"minimum", "type: number, minimum: 1.5, exclusiveMinimum: true", "1.5"},
		{"maximum", "type: integer, maximum: 0", "1"},
		{"multipleOf", "type: integer, multipleOf: 2", "1"},
		{"minLength", "type: string, minLength: 2", "a"},
		{"maxLength", "type: string, maxLength: 1", "ab"},
		{"minItems", "type: array, items: {type: string}, minItems: 1", "[]"},
		{"maxItems", "type: array, items: {type: string}, maxItems: 0", "[a]"},
		{"minProperties", "type: object, minProperties: 1", "{}"},
		{"maxItems", "type: object, additionalProperties: {type: string}, maxProperties: 0", "{a: b}"},
		{"required", "type: object, required: [a]", "{}"},
		{"allOf", "type: string, allOf: [{minLength: 2}]", "a"},
		{"anyOf", "type: string, anyOf: [{minLength: 2}]", "a"},
		{"oneOf", "type: string, oneOf: [{}, {}]", "a"},
		{"not", "type: string, not: {}", "a"},
		{"", "type: string, x-kubernetes-validations: [{rule: 'false', message: should be less than 3}]", "a"},
		{"", "type: string, x-kubernetes-validations: [{rule: 'false', reason: FieldValueRequired}]", "a"},
	} {
		crd := crdWith(t, "{type: object, properties: {f: {"+c.schema+"}}}")
		validator, err := NewValidator(schema.OfVersion(&crd.Spec.Versions[0]), Newest)
		if err != nil {
			t.Fatal(err)
		}
		var object map[string]any
		if err := utilyaml.Unmarshal([]byte("f: "+c.value), &object); err != nil {
			t.Fatal(err)
		}
		errs := validator.Validate(object)
		if len(errs) == 0 || KeywordOf(errs[0]) != c.keyword || strings.TrimSuffix(FieldOf(errs[0]), ".a") != "f" {
			t.Errorf("%s: got %v, want an error of %q at f", c.schema, errs, c.keyword)
		}
	}
}
