package report

import (
	"fmt"
	"strings"
)

// shortCommit is how many digits of a commit's id are shown to people.
const shortCommit = 12

// revisionLines says which commits were read, each on a line of its own. quote makes a name safe in the format.
func (r Report) revisionLines(quote func(string) string) string {
	var lines strings.Builder
	for _, revision := range r.Revisions {
		name, commit := quote(revision.Name), revision.Commit[:min(len(revision.Commit), shortCommit)]
		switch {
		case commit == "":
			fmt.Fprintf(&lines, "The %s side is empty, because %s has no commit yet.\n", revision.Side, name)
		case revision.MergeBase:
			fmt.Fprintf(&lines, "The %s side is commit %s, the merge base of %s and HEAD.\n", revision.Side, commit, name)
		default:
			fmt.Fprintf(&lines, "The %s side is %s, commit %s.\n", revision.Side, name, commit)
		}
	}
	return lines.String()
}
