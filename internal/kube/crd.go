package kube

import (
	"cmp"
	"context"
	"reflect"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apiserver/pkg/util/webhook"

	"github.com/namesake/namesake/internal/schema"
)

// ValidateCRD returns the reasons for which the server would refuse to create the CRD, ordered by path.
// It does not change crd, and is safe for concurrent use.
func ValidateCRD(crd *apiextensionsv1.CustomResourceDefinition, server Version) []Problem {
	return ValidateCRDUpdate(crd, nil, server)
}

// ValidateCRDUpdate is ValidateCRD for a cluster that holds installed, or does not have the CRD if that is nil.
// If installed has no status, it counts as established, with objects stored in its storage version.
func ValidateCRDUpdate(crd, installed *apiextensionsv1.CustomResourceDefinition, server Version) []Problem {
	// The installed schemas can only excuse a problem, and going through them takes as long as all the rest.
	if installed != nil && len(problemsOf(crd, withEmptySchemas(installed), server)) == 0 {
		return nil
	}
	return problemsOf(crd, installed, server)
}

func withEmptySchemas(crd *apiextensionsv1.CustomResourceDefinition) *apiextensionsv1.CustomResourceDefinition {
	out := *crd
	out.Spec.Versions = slices.Clone(crd.Spec.Versions)
	for i := range out.Spec.Versions {
		out.Spec.Versions[i].Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &schema.Props{Type: "object"}}
	}
	return &out
}

func problemsOf(crd, installed *apiextensionsv1.CustomResourceDefinition, server Version) []Problem {
	problems := libraryProblems(crd, installed, server)
	// The library compiles as the newest server does, and words its verdict for people. Compiling here gives
	// any server's verdict, and the figures behind it.
	problems = append(problems, inEachSchema(crd, func(i int) []Problem {
		if slices.ContainsFunc(problems, func(p Problem) bool { return p.breaksSchema(i) }) {
			return nil
		}
		return expressionProblems(&crd.Spec.Versions[i], installed, server)
	})...)
	return sorted(append(problems, unsupportedProblems(crd, server)...))
}

func sorted(problems []Problem) []Problem {
	slices.SortFunc(problems, func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message))
	})
	return slices.CompactFunc(problems, func(a, b Problem) bool { return a.Path == b.Path && a.Message == b.Message })
}

// inEachSchema collects the problems that check finds in the schema of each version, by its index, and makes their paths
// lead into the manifest. Like the server, it checks only the first schema if all are the same.
func inEachSchema(crd *apiextensionsv1.CustomResourceDefinition, check func(index int) []Problem) []Problem {
	var problems []Problem
	shared := sharesSchema(crd)
	for i, v := range crd.Spec.Versions {
		for _, p := range check(i) {
			p.Path, p.Versions = schemaPath(i)+p.Path, []string{v.Name}
			for j := range p.Expressions {
				p.Expressions[j].Path = schemaPath(i) + p.Expressions[j].Path
			}
			if shared {
				p.Versions = versionNames(crd)
			}
			problems = append(problems, p)
		}
		if shared {
			break
		}
	}
	return problems
}

func sharesSchema(crd *apiextensionsv1.CustomResourceDefinition) bool {
	versions := crd.Spec.Versions
	return len(versions) > 1 && !slices.ContainsFunc(versions[1:], func(v apiextensionsv1.CustomResourceDefinitionVersion) bool {
		return !reflect.DeepEqual(v.Schema, versions[0].Schema)
	})
}

// libraryProblems returns what the server's validation says, less what expressionProblems finds.
func libraryProblems(crd, installed *apiextensionsv1.CustomResourceDefinition, server Version) []Problem {
	shown := *crd
	shown.Spec.Versions = slices.Clone(crd.Spec.Versions)
	for i := range shown.Spec.Versions {
		v := &shown.Spec.Versions[i]
		if server < keepsSelectableFields {
			v.SelectableFields = nil
		}
		if root := schema.OfVersion(v); root != nil {
			v.Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: server.forDefaults(withoutPlainRules(root))}
		}
	}
	next, err := toInternal(&shown)
	if err != nil {
		return []Problem{{Path: ".spec", Message: err.Error()}}
	}
	var prev *apiextensions.CustomResourceDefinition
	if installed != nil {
		if prev, err = toInternal(installed); err != nil {
			return []Problem{{Path: ".spec", Message: "the installed CRD: " + err.Error()}}
		}
	}
	var problems []Problem
	for _, err := range serverErrors(next, prev) {
		if server < checksCABundle && strings.HasSuffix(err.Field, ".caBundle") {
			continue
		}
		// The error about storedVersions as a whole only echoes one about the storage flags.
		if !isExpressionError(err) && err.Field != "status.storedVersions" {
			problems = append(problems, problemOf(crd, err))
		}
	}
	return problems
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
	if prev == nil {
		return crdvalidation.ValidateCustomResourceDefinition(context.Background(), next)
	}
	return crdvalidation.ValidateCustomResourceDefinitionUpdate(context.Background(), next, prev)
}

// isExpressionError reports whether err is one that expressionProblems finds too. At a rule or at the root of a schema,
// the library forbids nothing but a cost.
func isExpressionError(err *field.Error) bool {
	if err.Type == field.ErrorTypeForbidden {
		return strings.HasSuffix(err.Field, "].rule") || strings.HasSuffix(err.Field, "].messageExpression") || strings.HasSuffix(err.Field, ".openAPIV3Schema")
	}
	_, onRule := err.BadValue.(apiextensions.ValidationRule)
	return onRule
}

// HasInvalidCABundle reports whether the conversion webhook has a caBundle that holds no certificate.
func HasInvalidCABundle(crd *apiextensionsv1.CustomResourceDefinition) bool {
	conversion := crd.Spec.Conversion
	if conversion == nil || conversion.Webhook == nil || conversion.Webhook.ClientConfig == nil {
		return false
	}
	bundle := conversion.Webhook.ClientConfig.CABundle
	return len(bundle) > 0 && len(webhook.ValidateCABundle(nil, bundle)) > 0
}
