package ledger

import (
	"encoding/json"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// ListsRule returns a test for whether a CEL rule in one version of a CRD is ours, and is still as we wrote it.
// A ledger that is missing or cannot be read lists no rule.
func ListsRule(annotation, version string) func(apiextensionsv1.ValidationRule) bool {
	entries, _ := parse(annotation)
	tokens := map[string]bool{}
	for _, e := range entries {
		for _, c := range e.changes {
			if e.version == version && c.keyword == "x-kubernetes-validations" {
				for _, added := range c.added {
					tokens[added] = true
				}
			}
		}
	}
	return func(rule apiextensionsv1.ValidationRule) bool {
		// A token is made of the rule as an Object, whose keys are sorted.
		var object Object
		return len(tokens) > 0 && json.Unmarshal(encode(rule), &object) == nil && tokens[token(object)]
	}
}
