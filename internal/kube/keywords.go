package kube

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	schemavalidation "k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// RefusedEnumValues returns, by index, the server's reason for each value of the enum that the schema's other
// keywords refuse. It runs no CEL.
func RefusedEnumValues(schema *apiextensionsv1.JSONSchemaProps) map[int]string {
	internal, err := internalSchema(schema)
	if err != nil {
		return nil
	}
	values := internal.Enum
	internal.Enum = nil
	validator, _, err := schemavalidation.NewSchemaValidator(internal)
	if err != nil {
		return nil
	}
	refused := map[int]string{}
	for i, value := range values {
		if errs := schemavalidation.ValidateCustomResource(field.NewPath("value"), value, validator); len(errs) > 0 && value != nil {
			refused[i] = SortErrors(errs)[0].Detail
		}
	}
	return refused
}
