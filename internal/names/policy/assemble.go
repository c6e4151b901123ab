package policy

import (
	"path"
	"reflect"
	"slices"
	"strings"

	registrationv1 "k8s.io/api/admissionregistration/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"
)

// Policy is a ValidatingAdmissionPolicy, and the binding that puts it into effect.
type Policy struct {
	// Summary says what the policy is for, in one or more lines.
	Summary    string
	Definition *registrationv1.ValidatingAdmissionPolicy
	Binding    *registrationv1.ValidatingAdmissionPolicyBinding
}

// assemble makes one policy of the drafts that say the same for several versions.
func assemble(crd *apiextensionsv1.CustomResourceDefinition, drafts []draft) []Policy {
	var distinct []draft
	var versions [][]string
	for _, d := range drafts {
		if len(d.validations) == 0 {
			continue
		}
		i := slices.IndexFunc(distinct, d.saysTheSameAs)
		if i < 0 {
			i, distinct, versions = len(distinct), append(distinct, d), append(versions, nil)
		}
		versions[i] = append(versions[i], d.version)
	}
	policies := make([]Policy, len(distinct))
	for i, d := range distinct {
		suffix := "-" + d.suffix
		if slices.ContainsFunc(distinct[:i], func(earlier draft) bool { return earlier.purpose == d.purpose }) {
			suffix += "-" + d.version
		}
		// The server puts the name before each message, twice, so it has no more than makes it unique in a cluster.
		base := crd.Name[:min(len(crd.Name), validation.DNS1123SubdomainMaxLength-len(suffix))]
		policies[i] = d.policy(crd, strings.TrimSuffix(base, ".")+suffix, versions[i])
	}
	return policies
}

func (d draft) saysTheSameAs(other draft) bool {
	return d.purpose == other.purpose && slices.Equal(d.conditions, other.conditions) && slices.Equal(d.variables, other.variables) &&
		reflect.DeepEqual(d.validations, other.validations)
}

func (d draft) policy(crd *apiextensionsv1.CustomResourceDefinition, name string, versions []string) Policy {
	typeOf := func(kind string) metav1.TypeMeta {
		return metav1.TypeMeta{APIVersion: registrationv1.SchemeGroupVersion.String(), Kind: kind}
	}
	metadata := metav1.ObjectMeta{Name: name, Annotations: map[string]string{Annotation: crd.Name}}
	writes := registrationv1.RuleWithOperations{
		Operations: d.operations,
		Rule:       registrationv1.Rule{APIGroups: []string{crd.Spec.Group}, APIVersions: versions, Resources: []string{path.Join(crd.Spec.Names.Plural, d.subresource)}},
	}
	return Policy{
		Summary: d.summary,
		Definition: &registrationv1.ValidatingAdmissionPolicy{
			TypeMeta: typeOf("ValidatingAdmissionPolicy"), ObjectMeta: metadata,
			Spec: registrationv1.ValidatingAdmissionPolicySpec{
				FailurePolicy: new(d.onError),
				MatchConstraints: &registrationv1.MatchResources{
					// Each version has declarations of its own. Equivalent would also check one that is skipped on purpose, and call the conversion webhook.
					MatchPolicy:   new(registrationv1.Exact),
					ResourceRules: []registrationv1.NamedRuleWithOperations{{RuleWithOperations: writes}},
				},
				MatchConditions: d.conditions, Variables: d.variables, Validations: d.validations,
			},
		},
		Binding: &registrationv1.ValidatingAdmissionPolicyBinding{
			TypeMeta: typeOf("ValidatingAdmissionPolicyBinding"), ObjectMeta: metadata,
			Spec: registrationv1.ValidatingAdmissionPolicyBindingSpec{PolicyName: name, ValidationActions: d.actions},
		},
	}
}
