package diff

import (
	"strings"

	"github.com/namesake/namesake/internal/check"
	"github.com/namesake/namesake/internal/check/diff/shape"
)

// MergeChanged is the rule of x-kubernetes-list-type, its keys and x-kubernetes-map-type.
var MergeChanged = check.Rule{
	ID: "merge-changed", Severity: check.Error,
	Summary: "A list or map changes how it is merged, or a list must now be unique.",
	Doc: "A set or a map list refuses repeated items. A value that becomes atomic can have only one owner under server-side apply, " +
		"so managers that each set a part of it get conflicts, or overwrite each other.\n\n" +
		"It makes no difference inside a value that is atomic already, or to an object with a single field.",
}

func (s spot) compareMerging() {
	// With items of another type, that is the news.
	if s.was.Type != s.node.Type || s.node.Type == "array" && (s.was.Element.Type == "object") != (s.node.Element.Type == "object") {
		return
	}
	from, to := mergeType(s.was), mergeType(s.node)
	if from == to {
		return
	}
	keyword := ".x-kubernetes-map-type"
	if s.node.Type == "array" {
		keyword = ".x-kubernetes-list-type"
	}
	c := s.add(MergeChanged, keyword, from+" "+to, "changes from "+from+" to "+to, "")
	if unique := s.node.Check(shape.Unique); unique != nil {
		if s.pursueCheck(c, unique, "If no real object has repeats, accept this finding."); c.verdict != check.Safe {
			return
		}
	}
	const untouched = " Stored objects are forgiven."
	switch {
	case s.inAtomic:
		c.why = "Server-side apply replaces a value further up as a whole, so it never merges this one."
	case s.was.Atomic:
		c.why = "No request is refused. Server-side apply now merges the value, so it may keep parts that a manager leaves out."
	case parts(s.was) <= 1:
		c.why = "It has only one part, which two managers could never share."
	case s.node.Atomic:
		c.verdict, c.why = check.Breaking, "With server-side apply, two managers could each own a part. Now the second gets a conflict, or with force replaces the whole."+untouched
	default:
		c.verdict, c.why = check.Breaking, "Server-side apply now tells items apart in another way, so it adds an item where it updated one, and recorded owners no longer match."+untouched
	}
}

func mergeType(n *shape.Node) string {
	switch {
	case n.Atomic:
		return "atomic"
	case n.ListType == "map":
		return "a map list keyed by " + strings.Join(n.Check(shape.Unique).Keys, " and ")
	case n.ListType == "set":
		return "a set"
	}
	return "granular"
}

// parts counts what managers could own apart, up to 2.
func parts(n *shape.Node) int {
	if n.Other() != nil {
		return 2
	}
	count := 0
	for _, field := range n.Fields {
		if field.Atomic || field.Type != "object" && field.Type != "array" && field.Type != "" {
			count++
		} else {
			count += parts(field)
		}
	}
	return min(count, 2)
}
