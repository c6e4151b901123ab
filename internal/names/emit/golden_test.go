package emit_test

import (
	"flag"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/tools/txtar"
	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/namestest"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/schema"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func TestMain(m *testing.M) { kubetest.Main(m) }

// parseCase reads declarations on the Cache schema or, after a line "on:", on a spec with the properties that follow in YAML.
func parseCase(t *testing.T, text string) (solve.Input, solve.Options) {
	t.Helper()
	lines, properties, hasOwnSpec := strings.Cut(text, "\non:\n")
	root := namestest.CacheSchema(t)
	if hasOwnSpec {
		spec := schema.Props{Type: "object"}
		if err := yaml.UnmarshalStrict([]byte(properties), &spec.Properties); err != nil {
			t.Fatal(err)
		}
		root.Properties["spec"] = spec
	}
	return namestest.Declare(t, namestest.NewCRD("Cache", root), lines)
}

var celOrTemplateSyntax = regexp.MustCompile(`\bself\b|oldSelf|has\(|size\(|&&|\|\||==|\{[.(a-z]|\^`)

func checkMessages(t *testing.T, result emit.Result) {
	t.Helper()
	for n := range schema.Root(namestest.RootOf(result.Outputs[0].CRD)).WithRules() {
		for _, rule := range n.XValidations {
			if utf8.RuneCountInString(rule.Message) > 200 || celOrTemplateSyntax.MatchString(rule.Message) {
				t.Errorf("a cluster's user cannot read this: %s", rule.Message)
			}
		}
	}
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
			in, options := parseCase(t, lines)
			untouched := in.CRD.DeepCopy()
			result := emit.CRDs([]solve.Input{in}, options)
			got := namestest.Show(t, in, result)
			checkMessages(t, result)
			archive.Files[i].Data = []byte(lines + "=>\n" + got)
			if got != want && !*update {
				t.Errorf("got:\n%s\nwant:\n%s", got, want)
			}
			if !reflect.DeepEqual(in.CRD, untouched) {
				t.Error("the run changed its input")
			}
		})
	}
	if *update {
		if err := os.WriteFile(file, txtar.Format(archive), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
