// Package differential_test holds packages kube and admission to real API servers, version by version.
//
// The probes in testdata go to a judge, which is either a server or our model of one. The answers of real servers are
// recorded in testdata/answers.tsv by hack/record-servers.sh, so that no server is needed to compare with all of them.
package differential_test

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/kube-openapi/pkg/validation/strfmt"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/kubetest"
	"github.com/namesake/namesake/internal/schema"
)

var record = flag.Bool("record", false, "write the running server's answers to "+answersFile)

const answersFile = "testdata/answers.tsv"

func TestMain(m *testing.M) { kubetest.Main(m) }

func TestModelAgreesWithRecordedServers(t *testing.T) {
	recorded := readAnswers(t)
	for _, version := range []kube.Version{29, 30, 31, 32, 33, 34, kube.Newest} {
		if recorded[version] == nil {
			t.Errorf("%s is not recorded: run hack/record-servers.sh", version)
		}
	}
	for version, want := range recorded {
		t.Run(version.String(), func(t *testing.T) {
			t.Parallel()
			compare(t, version, ask(t, model(version), want), want)
		})
	}
}

// A release that has no recorded server answers as the one before it, but for the rows of from-sources.tsv.
func TestModelAgreesWithSources(t *testing.T) {
	known := readAnswers(t)
	for version := kube.Oldest + 1; version <= kube.LastKnown; version++ {
		if known[version] != nil {
			continue
		}
		want := maps.Clone(known[version-1])
		for _, row := range readLines(t, "from-sources.tsv") {
			if cells := strings.Split(row, "\t"); cells[0] == version.String() {
				want[cells[1]] = cells[2]
			}
		}
		known[version] = want
		t.Run(version.String(), func(t *testing.T) {
			t.Parallel()
			compare(t, version, ask(t, model(version), want), want)
		})
	}
}

func TestModelAgreesWithRunningServer(t *testing.T) {
	running := server{kubetest.Get(t)}
	version, recorded := kube.Version(running.Minor), readAnswers(t)
	guesses := recorded[version]
	for older := version; guesses == nil && older > kube.Oldest; older-- {
		guesses = recorded[older-1]
	}
	got := ask(t, model(version), guesses)
	want := ask(t, running, got)
	if *record {
		recorded[version] = want
		writeAnswers(t, recorded)
		return
	}
	compare(t, version, got, want)
}

func compare(t *testing.T, version kube.Version, got, want answers) {
	exactFrom := map[string]kube.Version{}
	for _, line := range readLines(t, "unmodelled.txt") {
		name, probe, _ := strings.Cut(line, " ")
		exactFrom[probe] = parseVersion(t, name)
	}
	for _, probe := range slices.Sorted(maps.Keys(got)) {
		switch {
		case want[probe] == "":
			t.Errorf("%s: no answer is recorded: run hack/record-servers.sh", probe)
		case got[probe] != want[probe] && version >= exactFrom[probe]:
			t.Errorf("%s\n\tmodel  %s\n\tserver %s", probe, got[probe], want[probe])
		}
	}
}

func parseVersion(t *testing.T, name string) kube.Version {
	version, err := kube.ParseVersion(name)
	if err != nil {
		t.Fatal(err)
	}
	return version
}

// A new release of the libraries fails here until what it adds has a probe.
func TestProbesCoverTheLibraries(t *testing.T) {
	env := environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()).StoredExpressionsEnv()
	names := slices.Collect(maps.Keys(env.Functions()))
	for _, macro := range env.Macros() {
		names = append(names, macro.Function())
	}
	// These work on an authorizer, which a CRD's rule cannot have.
	ofAuthorizer := strings.Fields("allowed check error errored fieldSelector group labelSelector name namespace path reason resource serviceAccount subresource")
	rules := strings.Join(readLines(t, "rules.txt"), "\n")
	for _, name := range names {
		isOperator := strings.ContainsAny(name, "@!") || strings.HasPrefix(name, "_") || strings.HasSuffix(name, "_") || name == "in"
		if !isOperator && !slices.Contains(ofAuthorizer, name) && !regexp.MustCompile(`\b`+regexp.QuoteMeta(name)+`\(`).MatchString(rules) {
			t.Errorf("no rule in rules.txt calls %s", name)
		}
	}
	schemas := strings.Join(readLines(t, "schemas.txt"), "\n")
	for _, format := range formatsOfTheLibraries(t) {
		if !strings.Contains(strings.ReplaceAll(schemas, "-", ""), "format: "+strings.ReplaceAll(format, "-", "")+" ") {
			t.Errorf("no schema in schemas.txt has the format %s", format)
		}
	}
	for field := range reflect.TypeFor[schema.Props]().Fields() {
		if keyword, _, _ := strings.Cut(field.Tag.Get("json"), ","); !strings.Contains(schemas, keyword+": ") {
			t.Errorf("no schema in schemas.txt has %s", keyword)
		}
	}
}

// formatsOfTheLibraries reads the registry's private list, because it has no method that gives the names.
func formatsOfTheLibraries(t *testing.T) (names []string) {
	for _, format := range reflect.ValueOf(strfmt.Default).Elem().FieldByName("data").Seq2() {
		names = append(names, format.FieldByName("Name").String())
	}
	if len(names) < 20 {
		t.Fatalf("the libraries have only the formats %v", names)
	}
	return names
}

// The file has a row for each probe and a column for each server. This stands for the answer on its left.
const sameAnswer = "="

func readAnswers(t *testing.T) map[kube.Version]answers {
	recorded := map[kube.Version]answers{}
	rows := readLines(t, filepath.Base(answersFile))
	for column, name := range strings.Split(rows[0], "\t")[1:] {
		version := parseVersion(t, name)
		recorded[version] = answers{}
		for _, row := range rows[1:] {
			cells := strings.Split(row, "\t")
			from := column + 1
			for cells[from] == sameAnswer {
				from--
			}
			recorded[version][cells[0]] = cells[from]
		}
	}
	return recorded
}

func writeAnswers(t *testing.T, recorded map[kube.Version]answers) {
	versions := slices.Sorted(maps.Keys(recorded))
	var table strings.Builder
	table.WriteString("# Written by hack/record-servers.sh. probes_test.go says how to read an answer.\nprobe")
	for _, version := range versions {
		table.WriteString("\t" + version.String())
	}
	for _, probe := range slices.Sorted(maps.Keys(recorded[kube.Version(kubetest.Get(t).Minor)])) {
		table.WriteString("\n" + probe)
		for i, version := range versions {
			answer := recorded[version][probe]
			if i > 0 && answer == recorded[versions[i-1]][probe] {
				answer = sameAnswer
			}
			table.WriteString("\t" + answer)
		}
	}
	if err := os.WriteFile(answersFile, []byte(table.String()+"\n"), 0o644); err != nil {
		t.Fatal(err)
	}
}
