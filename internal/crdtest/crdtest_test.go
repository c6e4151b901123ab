package crdtest

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/report"
	"github.com/namesake/namesake/internal/validate"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

var moreCRDs = flag.String("crds", "", "a file or directory of CRDs whose generated cases are replayed, in place of those in testdata")

func TestMain(m *testing.M) { kubetest.Main(m) }

func must[T any](value T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return value
	}
}

// answered returns the CRDs of testdata, and the text of each one's test file.
func answered(t *testing.T) (crds []*manifest.File, tests []string) {
	t.Helper()
	for pair := range slices.Chunk(must(txtar.ParseFile("testdata/answered.txtar"))(t).Files, 2) {
		crds, tests = append(crds, manifest.FromBytes(pair[0].Name, pair[0].Data)), append(tests, string(pair[1].Data))
	}
	return crds, tests
}

func runText(t *testing.T, crds *validate.Catalog, coverage *Coverage, text string) Result {
	t.Helper()
	return must(Run([]*manifest.File{manifest.FromBytes("test.yaml", []byte(text))}, crds, coverage))(t)
}

func TestAnsweredWritesPassAndFailWhenTurnedRound(t *testing.T) {
	files, tests := answered(t)
	crds := must(validate.ReadCatalog(files, must(kube.ParseVersion("1.34"))(t), nil))(t)
	for i, text := range tests {
		documents := strings.Split(text, "---\n")
		for form, text := range map[string]string{"plain": text, "CRLF and BOM": "\ufeff" + strings.ReplaceAll("---\n"+text+"---\n", "\n", "\r\n")} {
			if result := runText(t, crds, nil, text); len(result.Findings) > 0 || result.Cases != len(documents) {
				t.Errorf("%s, %s: %d cases, and %v", files[i].Name, form, result.Cases, result.Findings)
			}
		}
		for j, document := range documents {
			turned := slices.Clone(documents)
			comment, object, _ := strings.Cut(document, "\n")
			turned[j] = "# accepted\n" + object
			if comment == "# accepted" {
				turned[j] = "# want:\n" + object
			}
			if result := runText(t, crds, nil, strings.Join(turned, "---\n")); len(result.Findings) != 1 {
				t.Errorf("%s with case %d turned round: %v", files[i].Name, j+1, result.Findings)
			}
		}
	}
}

func TestServerAgreesWithGeneratedCases(t *testing.T) {
	server := kubetest.Get(t)
	version := must(kube.ParseVersion(fmt.Sprint("1.", server.Minor)))(t)
	files, _ := answered(t)
	if *moreCRDs != "" {
		files = must((&manifest.Finder{}).Find(*moreCRDs))(t)
	}
	crds := must(validate.ReadCatalog(files, version, nil))(t)
	coverage := must(NewCoverage(crds, version))(t)
	cases, gaps := coverage.Generate()

	result := runText(t, crds, coverage, report.TestFile(cases))
	rules, tested := coverage.Counts()
	t.Logf("%d of %d rules have cases, with %d writes", tested, rules, result.Cases)
	// Many rules in testdata are faulty on purpose, and cannot fail.
	if len(result.Findings) > 0 || tested != rules-len(gaps) || tested*4 < rules*3 {
		t.Errorf("%d rules, %d tested and %d listed as having no case; findings: %v", rules, tested, len(gaps), result.Findings)
	}

	resources := map[string]*kubetest.Resource{}
	for _, crd := range must(crds.Definitions())(t) {
		if slices.ContainsFunc(coverage.rules, func(r *rule) bool { return r.places[0].version.crd.Name == crd.Def.Name }) || *moreCRDs != "" {
			resources[crd.Def.Spec.Group+" "+crd.Def.Spec.Names.Kind] = server.Install(t, crd.Def)
		}
	}
	for _, c := range cases {
		group, version, _ := strings.Cut(c.Steps[0].Object["apiVersion"].(string), "/")
		replay(t, resources[fmt.Sprint(group, " ", c.Steps[0].Object["kind"])].At(version), c)
	}
}

func replay(t *testing.T, resource *kubetest.Resource, c report.Case) {
	t.Helper()
	isStored := false
	for _, step := range c.Steps {
		write := resource.Create
		if step.Subresource != "" {
			write = resource.UpdateStatus
		} else if isStored {
			write = resource.Update
		}
		_, err := write(step.Object)
		if (err == nil) != step.Accepted || err != nil && !strings.Contains(err.Error(), step.Message) {
			t.Errorf("the server answers %v to\n%s", err, report.TestFile([]report.Case{c}))
		}
		isStored = isStored || err == nil
	}
	if isStored {
		if err := resource.Delete(c.Steps[0].Object); err != nil {
			t.Fatal(err)
		}
	}
}
