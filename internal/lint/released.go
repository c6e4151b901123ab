package lint

import (
	"fmt"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/lint/refusal"
)

// releasedMessages are frozen. The first release made each fingerprint from the finding's message, and users have
// stored those fingerprints, so the messages are rebuilt here for that alone. Each is found by a rule's id and the
// finding's first fact, and is filled in with the other facts.
var releasedMessages = map[string]string{
	"invalid-crd api-version":       `apiVersion is %q, not "apiextensions.k8s.io/v1"`,
	"invalid-crd unknown-field":     `unknown field %[1]q`,
	"ignored-field unknown-field":   `unknown field %[1]q`,
	"duplicate-key key":             `key %[1]q is repeated`,
	"too-large-for-apply size":      `the CRD is too large for client-side apply`,
	"no-served-version none":        `no version is served`,
	"undeletable-objects name-rule": `this rule on metadata.name also runs on updates, and a name cannot change%.0s`,
	"unknown-format format":         `the server does not know the format %q of %s`,
	"undeclared-required field":     `%[1]s requires %[2]q, but does not declare it`,
	"dead-path column-wrong-type":   `column %q is always empty: %s has type %s, not %s`,
	"dead-path column-no-field":     `column %q is always empty: the schema has no field %s`,
	"dead-path column-in-list":      `column %q is always empty: %s is a list, and has no field %q`,
	"dead-path column-not-list":     `column %q is always empty: %s is not a list`,
	"dead-path scale-wrong-type":    `%s leads nowhere: %s has type %s, not %s`,
	"dead-path scale-no-field":      `%s leads nowhere: the schema has no field %s`,
	"dead-path scale-in-list":       `%s leads nowhere: %s is a list, and has no field %q`,
}

const releasedColumnSyntax = "the path of column %q does not parse: %v"

// releasedProblem rests on the words of the server's libraries, as the released message did.
func releasedProblem(p kube.Problem) string {
	switch p.Kind {
	case kube.DoesNotCompile:
		reason := strings.Join(strings.Fields(p.Expressions[0].Failure.Reason), " ")
		if p.Expressions[0].IsMessage {
			return "messageExpression does not compile: " + reason
		}
		return "CEL rule does not compile: " + reason
	case kube.StoredVersionMissing:
		return "version " + p.StoredVersion + " is missing, but the cluster may hold objects that are stored in it"
	case kube.Invalid, kube.Immutable:
		return refusal.ShortPath(p.Path) + ": " + p.Message
	default:
		return p.Message
	}
}

func releasedTooLarge(size, limit int) string {
	holder := "etcd stores by default"
	if limit == kube.MaxRequestSize {
		holder = "the server takes in a request"
	}
	return fmt.Sprintf("the CRD is %d bytes of JSON, more than the %d that %s", size, limit, holder)
}

// releasedMessage returns "" for a finding that the first release did not have.
func releasedMessage(rule string, facts []string) string {
	if len(facts) == 0 || releasedMessages[rule+" "+facts[0]] == "" {
		return ""
	}
	var values []any
	for _, fact := range facts[1:] {
		values = append(values, fact)
	}
	return fmt.Sprintf(releasedMessages[rule+" "+facts[0]], values...)
}

// addReleased is add for a finding whose released message cannot be rebuilt from its facts, because it quoted a library.
func (s *subject) addReleased(f finding.Finding, message string, facts ...string) {
	s.reported = append(s.reported, reported{f, facts, message})
}
