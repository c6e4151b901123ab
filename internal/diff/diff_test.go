package diff_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/namesake/namesake/internal/diff"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

func TestMain(m *testing.M) { kubetest.Main(m) }

func compare(t testing.TB, old, next string) []finding.Finding {
	t.Helper()
	return compareOn(t, kube.Newest, old, next)
}

func compareOn(t testing.TB, server kube.Version, old, next string) []finding.Finding {
	t.Helper()
	oldSet, newSet, err := diff.Read([]*manifest.File{manifest.FromBytes("old.yaml", []byte(old))}, []*manifest.File{manifest.FromBytes("new.yaml", []byte(next))}, nil)
	if err != nil {
		t.Fatal(err)
	}
	findings, _, err := diff.Compare(oldSet, newSet, diff.Options{Server: server, All: true})
	if err != nil {
		t.Fatal(err)
	}
	return findings
}

// verdictOf is unproven if any finding is, so that a break does not hide a search that failed.
func verdictOf(findings []finding.Finding) finding.Verdict {
	verdict := finding.Safe
	for _, f := range findings {
		if f.Verdict != finding.Safe && verdict != finding.Unproven {
			verdict = f.Verdict
		}
	}
	return verdict
}

func describe(findings []finding.Finding) string {
	var b strings.Builder
	for _, f := range findings {
		fmt.Fprintf(&b, "\n%s: %s", f.Verdict, f.Message)
		if f.Witness != nil {
			fmt.Fprintf(&b, "\n  %.300s -> %.300s", fmt.Sprint(f.OldWitness), fmt.Sprint(f.Witness))
		}
	}
	return b.String()
}

func definition(t testing.TB, text string) *apiextensionsv1.CustomResourceDefinition {
	t.Helper()
	var crd apiextensionsv1.CustomResourceDefinition
	if err := yaml.Unmarshal([]byte(text), &crd); err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return &crd
}

func TestPairs(t *testing.T) {
	paths, err := filepath.Glob("testdata/pairs/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no pairs: %v", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			pair, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			want, _, _ := strings.Cut(string(pair.Comment), ":")
			findings := compare(t, string(pair.Files[0].Data), string(pair.Files[1].Data))
			if got := verdictOf(findings); string(got) != want {
				t.Errorf("%s, want %s%s", got, pair.Comment, describe(findings))
			}
		})
	}
}

var (
	alternatives = regexp.MustCompile(`<<(.*?) ~~ (.*?)>>([^>]|$)`)
	ruleOrWord   = regexp.MustCompile("\\??`[^`]*`|'[^']*'|type: \\w+|k8s-short-name|k8s-|\\w+:?")
	shorthand    = map[string]string{
		"str": "type: string, maxLength: 40", "text": "type: string", "int": "type: integer", "num": "type: number", "bool": "type: boolean",
		"obj": "type: object", "list": "type: array, maxItems: 20", "array": "type: array",
		"ios": "x-kubernetes-int-or-string: true", "keep": "x-kubernetes-preserve-unknown-fields: true",
		"props:": "properties:", "values:": "additionalProperties:", "cel:": "x-kubernetes-validations:", "k8s-": "x-kubernetes-",
	}
)

// expand returns the two CRDs for a schema in the shorthand that testdata/README.md describes.
func expand(schema string) (old, next string) {
	schema, isRoot := strings.CutPrefix(schema, "root ")
	if !isRoot {
		schema = "{obj, props: {spec: " + schema + "}}"
	}
	side := func(which string) string {
		text := strings.ReplaceAll(alternatives.ReplaceAllString(schema, which+"${3}"), "k8s-list", "x-kubernetes-List")
		return widgets(strings.ReplaceAll(ruleOrWord.ReplaceAllStringFunc(text, func(word string) string {
			if rule, optional := strings.CutPrefix(word, "?"); strings.HasPrefix(rule, "`") {
				quoted, _ := json.Marshal(strings.Trim(rule, "`"))
				return fmt.Sprintf("{rule: %s%s}", quoted, map[bool]string{true: ", optionalOldSelf: true"}[optional])
			}
			if long, ok := shorthand[word]; ok {
				return long
			}
			return word
		}), "kubernetes-List", "kubernetes-list"))
	}
	return side("${1}"), side("${2}")
}

func widgets(schema string) string {
	return `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
  - {name: v1, served: true, storage: true, subresources: {status: {}}, schema: {openAPIV3Schema: ` + schema + "}}\n"
}

func TestSchemas(t *testing.T) {
	for _, name := range []string{"keywords.txt", "rules.txt"} {
		text, err := os.ReadFile("testdata/schemas/" + name)
		if err != nil {
			t.Fatal(err)
		}
		for i, line := range strings.Split(strings.TrimSpace(string(text)), "\n") {
			want, schema, _ := strings.Cut(line, " ")
			if want == "#" {
				continue
			}
			t.Run(fmt.Sprint(name, ":", i+1), func(t *testing.T) {
				old, next := expand(schema)
				if problems := kube.ValidateCRD(definition(t, old), kube.Newest); len(problems) > 0 || old == next {
					t.Fatalf("%s\nis no change to a valid CRD: %v", line, problems)
				}
				findings := compare(t, old, next)
				for _, f := range findings {
					if f.Rule == diff.UpgradeRefused.ID {
						t.Fatalf("%s\n%s", line, f.Message)
					}
				}
				if got := verdictOf(findings); string(got) != want {
					t.Errorf("%s\nis %s%s", line, got, describe(findings))
				}
				replayInProcess(t, kube.Newest, line, old, next, findings)
			})
		}
	}
}
