package lint_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/lint"
	"github.com/namesake/namesake/internal/lint/crdnames"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

var conflictFields = map[string]string{
	"PluralConflict": "plural", "SingularConflict": "singular", "ShortNamesConflict": "short name", "KindConflict": "kind", "ListKindConflict": "kind",
}

// TestVerdictsOfAServer replays what kube-apiserver 1.34.3 did with NAME.before.yaml, if there is one, and then NAME.yaml.
func TestVerdictsOfAServer(t *testing.T) {
	table, err := os.ReadFile("testdata/server/verdicts.tsv")
	if err != nil {
		t.Fatal(err)
	}
	rows := strings.Split(strings.TrimSuffix(string(table), "\n"), "\n")[1:]
	if len(rows) != 76 {
		t.Fatalf("%d cases", len(rows))
	}
	for _, row := range rows {
		cells := strings.Split(row, "\t")
		name, verdict, reason := cells[0], cells[1], cells[2]
		t.Run(name, func(t *testing.T) {
			for _, server := range []kube.Version{34, kube.Newest} {
				errs := errorsOf(t, name, server)
				switch {
				case name == "short-is-own-singular":
					// The server accepts it on a fresh cluster, and only there.
					if len(errs) != 1 || errs[0].Rule != crdnames.NameConflictOnUpdate.ID {
						t.Errorf("%s: got %+v", server, errs)
					}
				case (verdict == "ok") != (len(errs) == 0):
					t.Errorf("%s: the server says %s, and lint %+v", server, verdict, errs)
				case verdict != "ok" && !slices.ContainsFunc(errs, func(f finding.Finding) bool { return matches(f, verdict, reason) }):
					t.Errorf("%s: the server says %s at %s, and lint %+v", server, verdict, reason, errs)
				}
			}
		})
	}
}

func matches(f finding.Finding, verdict, reason string) bool {
	if verdict == "conflict" {
		return strings.HasPrefix(f.Rule, crdnames.NameConflict.ID) && (strings.Contains(f.Message, conflictFields[reason]+` "`) || f.Path == ".spec.names")
	}
	path := strings.NewReplacer(
		"spec.validation", "spec.versions[0].schema", "spec.subresources", "spec.versions[0].subresources",
		"spec.additional", "spec.versions[0].additional", "status.storedVersions[0]", "spec.versions",
	).Replace(reason)
	return f.Rule == lint.InvalidCRD.ID && f.Path == "."+path && f.Line > 1
}

func errorsOf(t *testing.T, name string, server kube.Version) []finding.Finding {
	t.Helper()
	opts := lint.Options{Server: server}
	if before, err := (manifest.Finder{}).Find("testdata/server/" + name + ".before.yaml"); err == nil {
		if opts.Installed, err = lint.ReadCluster(before, nil); err != nil {
			t.Fatal(err)
		}
	}
	files, err := manifest.Finder{}.Find("testdata/server/" + name + ".yaml")
	if err != nil {
		t.Fatal(err)
	}
	result, err := lint.Files(files, opts)
	findings := result.Findings
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(findings, func(f finding.Finding) bool { return f.Severity != finding.Error })
}
