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

	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/report"
)

var operators = flag.String("operators", "", "a directory with a checkout of each operator in testdata/scan")

// labelFile is the names that one operator derives at one commit.
type labelFile struct {
	Repository string `json:"repository"`
	Commit     string `json:"commit"`
	// Config is the operator's .namesake.yaml, if it needs one.
	Config string `json:"config"`
	// Each name is "KIND TARGET;... TEMPLATE", without filters. Always holds those that every resource gets, BySpec those that
	// its spec decides in a way that a marker can state, and Otherwise those that no marker without a guess can describe.
	// They were labelled before scan's output was read.
	Always    []string `json:"always"`
	BySpec    []string `json:"bySpec"`
	Otherwise []string `json:"otherwise"`
	// Confirmed holds the other names that scan calls certain, and that the source bore out. They do not count towards recall.
	Confirmed []string `json:"confirmed"`
}

// BenchmarkScan compares what scan finds in real operators with the labels. A name is wrong if scan calls it certain,
// and it is not labelled, or has a condition that scan left out.
func BenchmarkScan(b *testing.B) {
	need(b, bin, operators)
	for _, file := range labelFiles(b) {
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

func TestScanLabels(t *testing.T) {
	for _, file := range labelFiles(t) {
		labels := readLabels(t, file)
		if len(labels.Commit) != 40 || len(labels.Always) == 0 {
			t.Errorf("%s needs a full commit, and names", file)
		}
		all := keysOf(t, slices.Concat(labels.Always, labels.BySpec, labels.Otherwise, labels.Confirmed))
		if slices.Sort(all); len(slices.Compact(slices.Clone(all))) != len(all) {
			t.Errorf("%s has a name twice", file)
		}
	}
}

func labelFiles(tb testing.TB) []string {
	files, err := filepath.Glob("testdata/scan/*.yaml")
	if err != nil || len(files) == 0 {
		tb.Fatalf("found no labels in testdata/scan (error: %v)", err)
	}
	return files
}

// keysOf returns the key of each label for each of its targets.
func keysOf(tb testing.TB, labels []string) []string {
	var keys []string
	for _, label := range labels {
		words := strings.SplitN(label, " ", 3)
		if len(words) != 3 {
			tb.Fatalf("the label %q is not KIND TARGET TEMPLATE", label)
		}
		for as := range strings.SplitSeq(words[1], ";") {
			keys = append(keys, keyOf(tb, words[0], as, words[2]))
		}
	}
	return keys
}

// keyOf returns what a label and a found name must share.
func keyOf(tb testing.TB, kind, as, text string) string {
	t, err := template.Parse(text)
	if err != nil {
		tb.Fatalf("%s: %v", text, err)
	}
	return kind + " " + as + " " + simplified(t).String()
}

// simplified returns t without filters, and with all its parameters alike.
func simplified(t template.Template) (out template.Template) {
	for _, part := range t {
		switch p := part.(type) {
		case template.Filtered:
			out = append(out, simplified(p.Inner)...)
		case template.Or:
			out = append(out, template.Or{Field: p.Field, Fallback: simplified(p.Fallback)})
		case template.Param:
			out = append(out, template.Param{Name: "value"})
		default:
			out = append(out, part)
		}
	}
	return out
}

func readLabels(b testing.TB, file string) (labels labelFile) {
	text, err := os.ReadFile(file)
	if err == nil {
		err = yaml.UnmarshalStrict(text, &labels)
	}
	if err != nil {
		b.Fatal(err)
	}
	return labels
}

// foundNames returns the names by their keys. Of several places, one that is certain counts.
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
		if key := keyOf(b, n.Kind, n.As, n.Template); found[key].Confidence != "certain" {
			found[key] = n
		}
	}
	return found
}

func score(b *testing.B, labels labelFile, found map[string]report.Name) {
	always, bySpec, confirmed := keysOf(b, labels.Always), keysOf(b, labels.BySpec), keysOf(b, labels.Confirmed)
	all := slices.Concat(always, bySpec, keysOf(b, labels.Otherwise))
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
		case slices.Contains(always, key), slices.Contains(confirmed, key), slices.Contains(bySpec, key) && n.When != "":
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
