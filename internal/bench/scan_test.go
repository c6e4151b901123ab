//go:build unix

package bench

import (
	"encoding/json"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/namesake/namesake/internal/report"
)

var operators = flag.String("operators", "", "a directory with a checkout of each operator in testdata/scan")

// labelFile is the names that one operator derives at one commit.
type labelFile struct {
	Repository string `json:"repository"`
	Commit     string `json:"commit"`
	// Config is the operator's .namesake.yaml, if it needs one.
	Config string `json:"config"`
	// Each name is "KIND TARGET TEMPLATE". Always holds those that every resource gets, BySpec those that its spec decides
	// in a way that a marker can state, and Otherwise those that no marker without a guess can describe.
	Always    []string `json:"always"`
	BySpec    []string `json:"bySpec"`
	Otherwise []string `json:"otherwise"`
}

// BenchmarkScan compares what scan finds in real operators with the labels. A name is wrong if scan calls it certain,
// and it is not labelled, or has a condition that scan left out.
func BenchmarkScan(b *testing.B) {
	need(b, bin, operators)
	files, err := filepath.Glob("testdata/scan/*.yaml")
	if err != nil {
		b.Fatal(err)
	}
	for _, file := range files {
		operator := strings.TrimSuffix(filepath.Base(file), ".yaml")
		b.Run(operator, func(b *testing.B) {
			labels, dir := readLabels(b, file), filepath.Join(*operators, operator)
			head, err := exec.Command("git", "-C", dir, "rev-parse", "HEAD").Output()
			if err != nil || strings.TrimSpace(string(head)) != labels.Commit {
				b.Fatalf("%s must be a checkout of %s at %s", dir, labels.Repository, labels.Commit)
			}
			config := write(b, filepath.Join(b.TempDir(), "config.yaml"), "version: 1\n"+labels.Config)
			scan := ours(b, "namesake", "scan", "--config", config, "--format", "json", "./...")
			scan.dir, scan.exit = dir, 1
			race(b, scan)
			score(b, labels, foundNames(b, scan))
		})
	}
}

func readLabels(b *testing.B, file string) (labels labelFile) {
	text, err := os.ReadFile(file)
	if err == nil {
		err = yaml.UnmarshalStrict(text, &labels)
	}
	if err != nil {
		b.Fatal(err)
	}
	return labels
}

// foundNames returns the names by "KIND TARGET TEMPLATE". Of several places, one that is certain counts.
func foundNames(b *testing.B, scan runner) map[string]report.Name {
	cmd := exec.CommandContext(b.Context(), scan.args[0], scan.args[1:]...)
	cmd.Dir = scan.dir
	out, _ := cmd.Output() // It exits 1 for names without markers, and race has seen that it does no worse.
	var result struct{ Names []report.Name }
	if err := json.Unmarshal(out, &result); err != nil {
		b.Fatal(err)
	}
	found := map[string]report.Name{}
	for _, n := range result.Names {
		if key := n.Kind + " " + n.As + " " + n.Template; found[key].Confidence != "certain" {
			found[key] = n
		}
	}
	return found
}

func score(b *testing.B, labels labelFile, found map[string]report.Name) {
	all := slices.Concat(labels.Always, labels.BySpec, labels.Otherwise)
	counts := map[string]int{"labelled": len(all), "found": 0, "certain": 0, "guessed": 0, "wrong": 0}
	for _, label := range all {
		if _, ok := found[label]; ok {
			counts["found"]++
		} else {
			b.Log("missed:", label)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(found)) {
		switch n := found[key]; {
		case n.Confidence != "certain":
			counts["guessed"]++
		case slices.Contains(labels.Always, key), slices.Contains(labels.BySpec, key) && n.When != "":
			counts["certain"]++
		default:
			counts["wrong"]++
			b.Log("wrong:", key, "when", n.When)
		}
	}
	for unit, count := range counts {
		b.ReportMetric(float64(count), unit)
	}
}
