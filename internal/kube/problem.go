package kube

import (
	"fmt"
	"regexp"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

// ProblemKind sorts the reasons for which a server refuses a CRD.
type ProblemKind int

// The kinds of problem.
const (
	// Invalid is every refusal that has no kind of its own.
	Invalid ProblemKind = iota
	// DoesNotCompile is a CEL expression that the server cannot compile.
	DoesNotCompile
	// OverBudget is a CEL expression whose estimated cost exceeds RuleBudget.
	OverBudget
	// OverTotalBudget is a schema whose expressions together exceed SchemaBudget.
	OverTotalBudget
	// Unsupported is a field of the CRD that this server lacks or drops, and newer ones keep.
	Unsupported
	// Immutable is a change to a field that cannot change once the CRD is established.
	Immutable
	// StoredVersionMissing is an update that drops a version in which the cluster may have stored objects.
	StoredVersionMissing
)

// Problem is one reason for which a server refuses a CRD.
type Problem struct {
	Kind ProblemKind
	// Path leads to the fault in the v1 manifest, as in ".spec.versions[0].schema.openAPIV3Schema.properties[spec].type".
	// Where all versions share the faulty part, it leads into the first.
	Path string
	// Versions names the versions of the CRD that have the fault. It is empty for a fault outside them.
	Versions []string
	// Message is the server's, less the path and any dumped structure.
	Message string
	// Expressions holds the CEL expression at fault. For OverTotalBudget it holds the most costly ones, in that order.
	Expressions []Expression
	// Cost is the estimate that exceeds the budget.
	Cost uint64
	// StoredVersion is the version that is missing, for StoredVersionMissing.
	StoredVersion string
	// Since is the first server that does not have this problem, or 0 if all do.
	Since Version
}

// Error returns the path and the message.
func (p Problem) Error() string { return p.Path + ": " + p.Message }

func problemOf(crd *apiextensionsv1.CustomResourceDefinition, err *field.Error) Problem {
	p := Problem{Message: typeNumber.ReplaceAllString(Describe(err), "selfType")}
	p.Path, p.Versions = manifestPath(crd, err.Field)
	switch {
	case err.Detail == apivalidation.FieldImmutableErrorMsg:
		p.Kind = Immutable
	case strings.HasPrefix(err.Field, "status.storedVersions["):
		p.Kind, p.StoredVersion = StoredVersionMissing, fmt.Sprint(err.BadValue)
	}
	return p
}

// typeNumber is in the compiler's messages: the server names the type of self after the clock.
var typeNumber = regexp.MustCompile(`selfType\d+`)

// breaksSchema reports whether the problem keeps CEL's types from being derived from the schema of the version at an index.
func (p Problem) breaksSchema(index int) bool {
	inSchema := strings.HasPrefix(p.Path, schemaPath(index)) || len(p.Versions) > 1 && strings.HasPrefix(p.Path, schemaPath(0))
	return inSchema && !strings.Contains(p.Path, ".x-kubernetes-validations[")
}

func schemaPath(index int) string {
	return fmt.Sprintf(".spec.versions[%d].schema.openAPIV3Schema", index)
}

func versionNames(crd *apiextensionsv1.CustomResourceDefinition) []string {
	var names []string
	for _, v := range crd.Spec.Versions {
		names = append(names, v.Name)
	}
	return names
}

// hoisted maps the fields that conversion moves out of the versions, when all agree, to their place in a version.
var hoisted = [][2]string{
	{"spec.validation", "schema"},
	{"spec.subresources", "subresources"},
	{"spec.additionalPrinterColumns", "additionalPrinterColumns"},
	{"spec.selectableFields", "selectableFields"},
}

var renamed = strings.NewReplacer(
	"spec.conversion.webhookClientConfig", "spec.conversion.webhook.clientConfig",
	"spec.conversion.conversionReviewVersions", "spec.conversion.webhook.conversionReviewVersions",
	"].JSONPath", "].jsonPath",
)

// manifestPath translates a path in the server's internal form of a CRD to the v1 form that users write.
func manifestPath(crd *apiextensionsv1.CustomResourceDefinition, internal string) (path string, versions []string) {
	internal = renamed.Replace(internal)
	for _, h := range hoisted {
		if rest, ok := strings.CutPrefix(internal, h[0]); ok {
			return ".spec.versions[0]." + h[1] + rest, versionNames(crd)
		}
	}
	if internal == "spec.version" {
		internal = "spec.versions[0].name"
	}
	var i int
	if _, err := fmt.Sscanf(internal, "spec.versions[%d]", &i); err == nil && i < len(crd.Spec.Versions) {
		versions = []string{crd.Spec.Versions[i].Name}
	}
	return "." + internal, versions
}

var internalSchemaPath = regexp.MustCompile(`\bspec\.(validation|versions\[\d+\]\.schema)\.openAPIV3Schema\.?`)

// Describe words an error as the server does, less its path, and shows the value only where it is a short scalar.
func Describe(err *field.Error) string {
	short := *err
	short.Detail = internalSchemaPath.ReplaceAllString(err.Detail, "")
	switch value := err.BadValue.(type) {
	case string:
		if len(value) > 100 {
			short.BadValue = field.OmitValueType{}
		}
	case nil, bool, *bool, int, int32, int64, float64, fmt.Stringer:
	default:
		if text := fmt.Sprint(value); len(text) > 40 || strings.ContainsAny(text, "{[<") || strings.HasPrefix(text, "0x") {
			short.BadValue = field.OmitValueType{}
		}
	}
	return short.ErrorBody()
}
