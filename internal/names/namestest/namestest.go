// Package namestest writes and prints small cases for the tests of the packages that solve and emit limits.
package namestest

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/names/wording"
	"github.com/namesake/namesake/internal/schema"
)

// NewCRD returns a namespaced CRD in example.com, with one version v1 that has a status subresource.
func NewCRD(kind string, root *schema.Props) *apiextensionsv1.CustomResourceDefinition {
	plural := strings.ToLower(kind) + "s"
	return &apiextensionsv1.CustomResourceDefinition{
		ObjectMeta: metav1.ObjectMeta{Name: plural + ".example.com"},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: "example.com", Scope: apiextensionsv1.NamespaceScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: kind, Plural: plural},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: "v1", Served: true, Storage: true, Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: root},
				Subresources: &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}},
			}},
		},
	}
}

//go:embed cache.yaml
var cacheSchema []byte

// CacheSchema returns a schema with a field of each sort that a template can read.
func CacheSchema(t testing.TB) *schema.Props {
	t.Helper()
	root := &schema.Props{}
	if err := yaml.UnmarshalStrict(cacheSchema, root); err != nil {
		t.Fatal(err)
	}
	return root
}

// Cache returns a kind with CacheSchema, and the declarations in lines, if any.
func Cache(t testing.TB, kind, lines string) solve.Input {
	t.Helper()
	crd := NewCRD(kind, CacheSchema(t))
	if lines == "" {
		return solve.Input{CRD: crd}
	}
	in, _ := Declare(t, crd, lines)
	return in
}

// Declare reads declarations for v1, one to a line: targets, template and further arguments, separated by two spaces.
func Declare(t testing.TB, crd *apiextensionsv1.CustomResourceDefinition, lines string) (solve.Input, solve.Options) {
	t.Helper()
	var declarations []names.Declaration
	var options solve.Options
	for i, line := range strings.Split(strings.TrimSpace(lines), "\n") {
		words := strings.Split(strings.TrimSpace(line), "  ")
		more := map[string]string{}
		for _, word := range words[2:] {
			key, value, _ := strings.Cut(word, "=")
			more[key] = value
		}
		args := names.Arguments{
			As: strings.Split(words[0], ";"), Template: words[1],
			When: more["when"], Unique: more["unique"], Fit: more["fit"], Enforce: more["enforce"], Message: more["message"],
		}
		if limit, err := strconv.Atoi(more["max"]); err == nil {
			args.Max = &limit
		}
		d, finding := names.Parse(args, finding.Position{File: "case", Line: i + 1})
		if finding != nil {
			t.Fatalf("%s: %s", line, finding.Message)
		}
		_, d.Value = more["value"]
		if _, ok := more["nameSchema"]; ok {
			options.NameSchema = true
		}
		if minor, err := strconv.Atoi(more["kubeVersion"]); err == nil {
			options.KubeVersion = kube.Version(minor)
		}
		declarations = append(declarations, d)
	}
	return solve.Input{CRD: crd, Versions: map[string]solve.Version{"v1": {Declarations: declarations}}}, options
}

// RootOf returns the schema of the first version.
func RootOf(crd *apiextensionsv1.CustomResourceDefinition) *schema.Props {
	return crd.Spec.Versions[0].Schema.OpenAPIV3Schema
}

// showChanges prints what is new in each node of a schema.
func showChanges(b *strings.Builder, path string, before, after *schema.Props) {
	keywords := func(s *schema.Props) string {
		text, _ := json.Marshal(schema.Props{Minimum: s.Minimum, MaxLength: s.MaxLength, MinLength: s.MinLength, Pattern: s.Pattern, AllOf: s.AllOf})
		return strings.TrimSpace(string(text) + " " + strings.ReplaceAll(s.Description, "\n", " "))
	}
	if keywords(before) != keywords(after) {
		fmt.Fprintf(b, "%s %s\n", path, keywords(after))
	}
	message := ""
	for _, v := range after.XValidations {
		if v.Message != message {
			message = v.Message
			fmt.Fprintf(b, "%s: %s\n", strings.TrimSpace(path+" "+v.FieldPath), message)
		}
		fmt.Fprintf(b, "    %s\n", v.Rule)
	}
	for _, name := range slices.Sorted(maps.Keys(after.Properties)) {
		showChanges(b, path+"."+name, new(before.Properties[name]), new(after.Properties[name]))
	}
	if schema.Elements(after) != nil {
		showChanges(b, path+"[*]", schema.Elements(before), schema.Elements(after))
	}
}

// Show prints the findings of a run on one input, and without an error also what it added to the schema and how it explains that.
func Show(t testing.TB, in solve.Input, result emit.Result) string {
	t.Helper()
	var b strings.Builder
	for _, f := range result.Findings {
		fmt.Fprintf(&b, "%d: %s [%s]\n", f.Line, f.Message, f.Rule)
		for line := range strings.Lines(f.Help) {
			fmt.Fprintf(&b, "    %s\n", strings.TrimSpace(line))
		}
	}
	if finding.HasErrors(result.Findings) {
		return b.String()
	}
	showChanges(&b, "root", RootOf(in.CRD), RootOf(result.Outputs[0].CRD))
	explained, err := wording.Explain(result.Outputs[0].Versions[0], emit.DerivedByDefault)
	if err != nil {
		t.Fatal(err)
	}
	for _, limit := range explained.Limits {
		fmt.Fprintf(&b, "explain %s: %s\n", limit.Field, limit.Summary)
		for _, r := range limit.Reasons {
			fmt.Fprintf(&b, "    %s\n", strings.Join(slices.DeleteFunc([]string{r.Short, r.Arithmetic, r.Characters, r.When}, func(s string) bool { return s == "" }), "; "))
		}
	}
	return b.String()
}

// Refusal fails the test on an error that is not the verdict of a schema.
func Refusal(t *testing.T) func(kubetest.Result, error) error {
	return func(_ kubetest.Result, err error) error {
		t.Helper()
		if err != nil && (!apierrors.IsInvalid(err) || strings.Contains(err.Error(), "evaluating rule")) {
			t.Fatal(err)
		}
		return err
	}
}
