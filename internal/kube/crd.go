package kube

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// ValidateCRD returns the reasons for which the server would refuse to create the CRD, ordered by path.
// It does not change crd, and is safe for concurrent use.
func ValidateCRD(crd *apiextensionsv1.CustomResourceDefinition, server Version) []Problem {
	return ValidateCRDUpdate(crd, nil, server)
}

// ValidateCRDUpdate is ValidateCRD for a cluster that holds installed, or does not have the CRD if that is nil.
// If installed has no status, it counts as established, with objects stored in its storage version.
func ValidateCRDUpdate(crd, installed *apiextensionsv1.CustomResourceDefinition, server Version) []Problem {
	next, err := toInternal(crd)
	if err != nil {
		return []Problem{{Path: ".spec", Message: err.Error()}}
	}
	var prev *apiextensions.CustomResourceDefinition
	if installed != nil {
		if prev, err = toInternal(installed); err != nil {
			return []Problem{{Path: ".spec", Message: "the installed CRD: " + err.Error()}}
		}
	}
	problems := dropUnsupported(crd, next, server)
	schemas := schemasOf(next)
	errs := serverErrors(withoutPlainRules(next, schemas), prev)
	if server < checksInt32 {
		errs = slices.DeleteFunc(errs, func(err *field.Error) bool {
			return strings.HasPrefix(err.Detail, "Checked value must be of type integer with format int32")
		})
	}
	// The library compiles as the newest server does, and words its verdict for people. Compiling here gives
	// an older server's verdict, and the figures behind either.
	for _, s := range schemas {
		if !s.compiles(errs) || server == Newest && !s.plain && !s.has(errs, isExpressionError) {
			continue
		}
		errs = slices.DeleteFunc(errs, func(err *field.Error) bool { return s.holds(err) && isExpressionError(err) })
		for _, p := range expressionProblems(s, prev, server) {
			p.Path, p.Versions = manifestPath(crd, p.Path)
			for i := range p.Expressions {
				p.Expressions[i].Path, _ = manifestPath(crd, p.Expressions[i].Path)
			}
			problems = append(problems, p)
		}
	}
	for _, err := range errs {
		p := Problem{Message: withoutTypeNumbers(Describe(err))}
		p.Path, p.Versions = manifestPath(crd, err.Field)
		problems = append(problems, p)
	}
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(problems, func(a, b Problem) bool { return a.Path == b.Path && a.Message == b.Message })
}

// DefaultedCRD returns crd with the server's defaults, such as the singular and the list kind. The result
// shares its schemas with crd.
func DefaultedCRD(crd *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.CustomResourceDefinition {
	out := *crd
	out.Spec.Conversion = crd.Spec.Conversion.DeepCopy()
	out.Status = *crd.Status.DeepCopy()
	apiextensionsv1.SetObjectDefaults_CustomResourceDefinition(&out)
	return &out
}

func toInternal(crd *apiextensionsv1.CustomResourceDefinition) (*apiextensions.CustomResourceDefinition, error) {
	out := &apiextensions.CustomResourceDefinition{}
	err := apiextensionsv1.Convert_v1_CustomResourceDefinition_To_apiextensions_CustomResourceDefinition(DefaultedCRD(crd), out, nil)
	return out, err
}

// serverErrors takes the steps of the server's registry strategy, whose package would link in its storage layer.
func serverErrors(next, prev *apiextensions.CustomResourceDefinition) field.ErrorList {
	next.Namespace = ""
	next.ManagedFields = nil
	next.Generation = 1
	next.Status = apiextensions.CustomResourceDefinitionStatus{}
	if prev != nil {
		if len(prev.Status.Conditions) == 0 {
			prev.Status.Conditions = []apiextensions.CustomResourceDefinitionCondition{
				{Type: apiextensions.Established, Status: apiextensions.ConditionTrue},
			}
		}
		next.Status = *prev.Status.DeepCopy()
		next.ResourceVersion = "1"
		// What the server sets in metadata is not the manifest's to get wrong.
		prev.ObjectMeta = *next.ObjectMeta.DeepCopy()
	}
	if storage, err := apiextensions.GetCRDStorageVersion(next); err == nil && !apiextensions.IsStoredVersion(next, storage) {
		next.Status.StoredVersions = append(next.Status.StoredVersions, storage)
	}
	var errs field.ErrorList
	if prev == nil {
		errs = crdvalidation.ValidateCustomResourceDefinition(context.Background(), next)
	} else {
		errs = crdvalidation.ValidateCustomResourceDefinitionUpdate(context.Background(), next, prev)
	}
	return slices.DeleteFunc(errs, func(err *field.Error) bool {
		// The first only echoes an error about the storage flags. The second is for schemas that differ
		// in nothing but the rules that withoutPlainRules took out.
		return err.Field == "status.storedVersions" || strings.HasPrefix(err.Detail, "per-version schemas may not all be set to identical values")
	})
}

// versionSchema is one schema of a CRD in internal form: a version's own, or the one that all share.
type versionSchema struct {
	path    string
	version string
	root    *apiextensions.JSONSchemaProps
	// plain says that the library is not shown the rules.
	plain bool
}

func schemasOf(crd *apiextensions.CustomResourceDefinition) []versionSchema {
	var schemas []versionSchema
	if v := crd.Spec.Validation; v != nil && v.OpenAPIV3Schema != nil {
		schemas = append(schemas, versionSchema{path: "spec.validation.openAPIV3Schema", version: crd.Spec.Version, root: v.OpenAPIV3Schema})
	}
	for i, v := range crd.Spec.Versions {
		if v.Schema != nil && v.Schema.OpenAPIV3Schema != nil {
			schemas = append(schemas, versionSchema{path: fmt.Sprintf("spec.versions[%d].schema.openAPIV3Schema", i), version: v.Name, root: v.Schema.OpenAPIV3Schema})
		}
	}
	return schemas
}

func (s versionSchema) holds(err *field.Error) bool { return strings.HasPrefix(err.Field, s.path) }

func (s versionSchema) has(errs field.ErrorList, match func(*field.Error) bool) bool {
	return slices.ContainsFunc(errs, func(err *field.Error) bool { return s.holds(err) && match(err) })
}

// compiles reports whether the schema is sound enough for CEL's types to be derived from it.
func (s versionSchema) compiles(errs field.ErrorList) bool {
	return !s.has(errs, func(err *field.Error) bool {
		return !isExpressionError(err) && !strings.Contains(err.Field, ".x-kubernetes-validations[")
	})
}

// isExpressionError reports whether err is one that expressionProblems finds too.
func isExpressionError(err *field.Error) bool {
	if err.Type == field.ErrorTypeForbidden {
		return strings.Contains(err.Detail, "estimated rule cost") || strings.Contains(err.Detail, "estimated messageExpression cost")
	}
	_, onRule := err.BadValue.(apiextensions.ValidationRule)
	return onRule
}
