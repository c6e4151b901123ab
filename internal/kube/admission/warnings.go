package admission

import (
	"fmt"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apiversion "k8s.io/apimachinery/pkg/version"
)

// warningList collects the warnings that the server's code attaches to a request.
type warningList []string

func (w *warningList) AddWarning(_, text string) { *w = append(*w, text) }

// Deprecation returns the warning that comes with every answer, or "" if the version is not deprecated.
func (a *Admitter) Deprecation() string { return a.deprecation }

// deprecationWarning returns what the server says on every request to a deprecated version.
func deprecationWarning(spec *apiextensionsv1.CustomResourceDefinitionSpec, v *apiextensionsv1.CustomResourceDefinitionVersion) string {
	if !v.Deprecated {
		return ""
	}
	if v.DeprecationWarning != nil {
		return *v.DeprecationWarning
	}
	successor := v.Name
	for _, other := range spec.Versions {
		if other.Served && !other.Deprecated && apiversion.CompareKubeAwareVersionStrings(other.Name, successor) > 0 {
			successor = other.Name
		}
	}
	text := fmt.Sprintf("%s/%s %s is deprecated", spec.Group, v.Name, spec.Names.Kind)
	if successor != v.Name {
		text += fmt.Sprintf("; use %s/%s %s", spec.Group, successor, spec.Names.Kind)
	}
	return text
}
