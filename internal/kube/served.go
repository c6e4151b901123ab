package kube

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	structuralschema "k8s.io/apiextensions-apiserver/pkg/apiserver/schema"
	schemacel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	"k8s.io/apiextensions-apiserver/pkg/apiserver/schema/defaulting"
	schemavalidation "k8s.io/apiextensions-apiserver/pkg/apiserver/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
)

// Servable returns the reason why no server could work with a version's schema, if there is one.
func Servable(v *apiextensionsv1.CustomResourceDefinitionVersion) error {
	_, _, err := Newest.ServedSchema(v)
	return err
}

// ServedSchema returns a version's schema in the two forms that the libraries work with, changed so that they judge as this server does.
func (v Version) ServedSchema(version *apiextensionsv1.CustomResourceDefinitionVersion) (*apiextensions.JSONSchemaProps, *structuralschema.Structural, error) {
	if version.Schema == nil || version.Schema.OpenAPIV3Schema == nil {
		return nil, nil, errors.New("it has no schema")
	}
	props, err := internalSchema(v.forObjects(version.Schema.OpenAPIV3Schema))
	if err != nil {
		return nil, nil, err
	}
	structural, err := structuralschema.NewStructural(props)
	if err != nil {
		return nil, nil, err
	}
	// The server's code takes a structural schema for granted, and panics on some others.
	if errs := structuralschema.ValidateStructural(field.NewPath("openAPIV3Schema"), structural); len(errs) > 0 {
		return nil, nil, fmt.Errorf("its schema is not structural: %w", errs[0])
	}
	if err := defaulting.PruneDefaults(structural); err != nil {
		return nil, nil, err
	}
	return props, structural, nil
}

// Validator runs a schema's keywords and CEL rules on an object, and nothing else: it does not prune, apply
// defaults or check metadata. Package admission does all of that, but is too heavy for the generator to link.
type Validator struct {
	keywords   schemavalidation.SchemaValidator
	structural *structuralschema.Structural
	rules      *schemacel.Validator
}

// NewValidator compiles the root schema of a CRD's version.
func NewValidator(root *apiextensionsv1.JSONSchemaProps, server Version) (*Validator, error) {
	props, structural, err := server.ServedSchema(&apiextensionsv1.CustomResourceDefinitionVersion{
		Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: root},
	})
	if err != nil {
		return nil, err
	}
	keywords, _, err := schemavalidation.NewSchemaValidator(props)
	if err != nil {
		return nil, err
	}
	return &Validator{keywords, structural, schemacel.NewValidator(structural, true, celconfig.PerCallLimit)}, nil
}

// Validate returns what is wrong with a new object. The rules run only if the keywords hold.
func (v *Validator) Validate(object map[string]any) field.ErrorList {
	errs := schemavalidation.ValidateCustomResource(nil, object, v.keywords)
	if len(errs) == 0 {
		errs, _ = v.rules.Validate(context.Background(), nil, v.structural, object, nil, celconfig.RuntimeCELCostBudget)
	}
	return SortErrors(errs)
}
