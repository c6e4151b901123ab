package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/namesake/namesake/internal/finding"
)

// Case is a sequence of writes, which starts with nothing stored.
type Case struct {
	// Title, unless it is empty, becomes a comment above the first write. It must not begin like a directive.
	Title string
	Steps []finding.Step
}

// TestFile returns cases as a file for "namesake test": YAML documents, with comments that say what is expected.
func TestFile(cases []Case) string { return testFile(cases, toYAML) }

func testFile(cases []Case, render func(object map[string]any) string) string {
	var documents []string
	inEarlierCase := map[objectID]bool{}
	for _, c := range cases {
		inThisCase := map[objectID]bool{}
		for i, step := range c.Steps {
			var comments []string
			if i == 0 && c.Title != "" {
				comments = append(comments, Printable(c.Title))
			}
			// Without this directive, the write would replace what an earlier case has stored under the same name.
			id := idOf(step.Object)
			if inEarlierCase[id] && !inThisCase[id] && !step.Stored {
				comments = append(comments, "create")
			}
			inThisCase[id] = true
			var document strings.Builder
			for _, comment := range append(comments, directives(step)...) {
				document.WriteString("# " + comment + "\n")
			}
			documents = append(documents, document.String()+render(step.Object)+"\n")
		}
		for id := range inThisCase {
			inEarlierCase[id] = true
		}
	}
	return strings.Join(documents, "---\n")
}

// objectID leaves the namespace out, which a cluster-scoped object may state to no effect.
type objectID struct{ group, kind, name string }

func idOf(object map[string]any) objectID {
	u := unstructured.Unstructured{Object: object}
	return objectID{u.GroupVersionKind().Group, u.GetKind(), u.GetName()}
}

func directives(step finding.Step) []string {
	if step.Stored {
		return []string{"stored"}
	}
	var lines []string
	if step.Subresource != "" {
		lines = append(lines, "via: "+step.Subresource)
	}
	if !step.Accepted {
		// A directive is one line, and its text must be a part of the server's message.
		message := step.Message
		if end := strings.IndexFunc(message, isUnprintable); end >= 0 {
			message = message[:end]
		}
		lines = append(lines, strings.TrimSpace("want: "+strings.TrimSpace(message)))
	}
	return lines
}

// stepsExample shows a finding's steps to a reader, who may not know the directives.
func stepsExample(steps []finding.Step) example {
	title := "These writes show it, and each is accepted"
	switch {
	case len(steps) == 1:
		title = "This object shows it"
	case slices.ContainsFunc(steps, func(s finding.Step) bool { return !s.Accepted && !s.Stored }):
		title = `These writes show it, and those marked "want" are refused`
	}
	return example{title, strings.TrimSuffix(testFile([]Case{{Steps: steps}}, toAbridgedYAML), "\n")}
}

func writeTestFile(out *bytes.Buffer, r Report) {
	var cases []Case
	for _, f := range r.Findings {
		cases = append(cases, Case{Title: fmt.Sprintf("From a finding of the rule %s: %s", f.Rule, f.Message), Steps: f.Steps})
	}
	out.WriteString(TestFile(cases))
}
