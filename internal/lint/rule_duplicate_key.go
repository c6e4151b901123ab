package lint

import (
	"fmt"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// DuplicateKey is a key that one map has twice.
var DuplicateKey = finding.Rule{
	ID: "duplicate-key", Severity: finding.Warning,
	Summary: "A map has the same key twice.",
	Doc: "kubectl keeps the last value and says nothing, so the first is lost. Stricter tools, such as kustomize, refuse the file. " +
		"Both lint and validate report this.\n\n" +
		"Merge the two, or remove one.",
}

func checkDuplicateKeys(s *subject) {
	for _, repeat := range s.doc.RepeatedKeys() {
		s.add(ForRepeatedKey(repeat), "key", repeat.Key, withoutVersion(repeat.Path))
	}
}

// ForRepeatedKey returns the finding of DuplicateKey, which applies to a document of any kind.
func ForRepeatedKey(repeat manifest.RepeatedKey) finding.Finding {
	f := DuplicateKey.At(repeat.Last, fmt.Sprintf("key %q is repeated", repeat.Key), "kubectl keeps only the last value. Merge the two, or remove one.")
	f.Path, f.Related = repeat.Path, []finding.Place{{Message: "this value is lost", Position: repeat.First, Path: repeat.Path}}
	return f
}
