package diff

import (
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove/canonical"
)

// MergeChanged is the rule of x-kubernetes-list-type, its keys and x-kubernetes-map-type.
var MergeChanged = finding.Rule{
	ID: "merge-changed", Severity: finding.Error,
	Summary: "A list or map changes how it is merged, or a list must now be unique.",
	Doc: "A set or a map list refuses repeated items. A value that becomes atomic can have only one owner under server-side apply, " +
		"so managers that each set a part of it get conflicts, or overwrite each other. " +
		"In a value that stops being atomic, an apply no longer removes the stored parts that it leaves out.\n\n" +
		"It makes no difference inside a value that stays atomic. An object can become atomic if it has a single field, " +
		"and stop being atomic if all its fields are required.",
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
	if unique := s.node.Check(canonical.Unique); unique != nil {
		if s.proveOrQueueCheck(c, unique, "If no real object has repeats, accept this finding."); c.verdict != finding.Safe {
			return
		}
	}
	const untouched = " Stored objects are forgiven."
	switch {
	case s.inAtomic:
		c.why = "Server-side apply replaces a value further up as a whole, so it never merges this one."
	case s.was.Atomic && alwaysWhole(s.was):
		c.why = "Every manifest sets all of its fields, so merging it comes to the same as replacing it."
	case s.was.Atomic:
		c.verdict, c.why = finding.Breaking, "Server-side apply replaced it whole. Now it merges, and nobody owns the parts that are stored: "+
			"one that a manifest leaves out stays, even with force."+untouched
	case parts(s.was) <= 1:
		c.why = "It has only one part, which two managers could never share."
	case s.node.Atomic:
		c.verdict, c.why = finding.Breaking, "With server-side apply, two managers could each own a part. Now the second gets a conflict, or with force replaces the whole."+untouched
	default:
		c.verdict, c.why = finding.Breaking, "Server-side apply now tells items apart in another way, so it adds an item where it updated one, and recorded owners no longer match."+untouched
	}
}

func mergeType(n *canonical.Node) string {
	switch {
	case n.Atomic:
		return "atomic"
	case n.ListType == "map":
		return "a map list keyed by " + strings.Join(n.Check(canonical.Unique).Keys, " and ")
	case n.ListType == "set":
		return "a set"
	}
	return "granular"
}

// alwaysWhole reports whether an object has no part that a manifest could leave out.
func alwaysWhole(n *canonical.Node) bool {
	for name, field := range n.Fields {
		required := slices.ContainsFunc(n.Checks, func(c *canonical.Check) bool { return c.Keyword == canonical.Required && c.Text == name })
		if !required || field.Default != nil || !isOnePart(field) && !alwaysWhole(field) {
			return false
		}
	}
	return n.Other() == nil
}

func isOnePart(n *canonical.Node) bool {
	return n.Atomic || n.Type != "object" && n.Type != "array" && n.Type != ""
}

// parts counts what managers could own apart, up to 2.
func parts(n *canonical.Node) int {
	if n.Other() != nil {
		return 2
	}
	count := 0
	for _, field := range n.Fields {
		if isOnePart(field) {
			count++
		} else {
			count += parts(field)
		}
	}
	return min(count, 2)
}
