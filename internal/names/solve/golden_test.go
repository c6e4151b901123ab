package solve

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/schema"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func newCRD(kind string, root *schema.Props) *apiextensionsv1.CustomResourceDefinition {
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

func readSchema(t testing.TB, file string) *schema.Props {
	t.Helper()
	data, err := os.ReadFile(file)
	root := &schema.Props{}
	if err == nil {
		err = yaml.UnmarshalStrict(data, root)
	}
	if err != nil {
		t.Fatal(err)
	}
	return root
}

// declare reads declarations in the form of golden.txtar.
func declare(t testing.TB, crd *apiextensionsv1.CustomResourceDefinition, lines string) (Input, Options) {
	t.Helper()
	var declarations []names.Declaration
	var options Options
	for i, line := range strings.Split(strings.TrimSpace(lines), "\n") {
		words := strings.Split(strings.TrimSpace(line), "  ")
		more := map[string]string{}
		for _, word := range words[2:] {
			key, value, _ := strings.Cut(word, "=")
			more[key] = value
		}
		args := names.Arguments{
			As: strings.Split(words[0], ";"), Template: words[1],
			When: more["when"], Unique: more["unique"], Fit: more["fit"], Enforce: more["enforce"],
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
			options.KubeMinor = minor
		}
		declarations = append(declarations, d)
	}
	return Input{CRD: crd, Versions: map[string]Version{"v1": {Declarations: declarations}}}, options
}

func rootOf(crd *apiextensionsv1.CustomResourceDefinition) *schema.Props {
	return crd.Spec.Versions[0].Schema.OpenAPIV3Schema
}

// showChanges prints what is new in each node of a schema.
func showChanges(b *strings.Builder, path string, before, after *schema.Props) {
	keywords := func(s *schema.Props) string {
		text, _ := json.Marshal(schema.Props{MaxLength: s.MaxLength, MinLength: s.MinLength, Pattern: s.Pattern, AllOf: s.AllOf, Description: s.Description})
		return string(text)
	}
	if keywords(before) != keywords(after) {
		fmt.Fprintf(b, "%s %s\n", path, keywords(after))
	}
	message := ""
	for _, v := range after.XValidations {
		if v.Message != message {
			message = v.Message
			fmt.Fprintf(b, "%s: %s\n", path, message)
		}
		fmt.Fprintf(b, "    %s\n", v.Rule)
	}
	for _, name := range slices.Sorted(maps.Keys(after.Properties)) {
		showChanges(b, path+"."+name, new(before.Properties[name]), new(after.Properties[name]))
	}
	if itemsOf(after) != nil {
		showChanges(b, path+"[*]", itemsOf(before), itemsOf(after))
	}
}

func show(in Input, result Result) string {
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
	showChanges(&b, "root", rootOf(in.CRD), rootOf(result.Outputs[0].CRD))
	for _, limit := range result.Outputs[0].Versions[0].Limits {
		fmt.Fprintf(&b, "explain %s: %s\n", limit.Field, limit.Summary)
		for _, r := range limit.Reasons {
			fmt.Fprintf(&b, "    %s\n", strings.Join(slices.DeleteFunc([]string{r.Short, r.Arithmetic, r.Characters, r.When}, func(s string) bool { return s == "" }), "; "))
		}
	}
	return b.String()
}

func TestGolden(t *testing.T) {
	const file = "testdata/golden.txtar"
	archive, err := txtar.ParseFile(file)
	if err != nil {
		t.Fatal(err)
	}
	for i, c := range archive.Files {
		t.Run(c.Name, func(t *testing.T) {
			lines, want, _ := strings.Cut(string(c.Data), "=>\n")
			in, options := declare(t, newCRD("Cache", readSchema(t, "testdata/cache.yaml")), lines)
			untouched := in.CRD.DeepCopy()
			got := show(in, Solve([]Input{in}, options))
			if archive.Files[i].Data = []byte(lines + "=>\n" + got); got != want && !*update {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
			if !reflect.DeepEqual(in.CRD, untouched) {
				t.Error("Solve changed its input")
			}
		})
	}
	if *update {
		if err := os.WriteFile(file, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
