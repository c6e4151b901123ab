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

func (s schemaPair) compareMerging() {
	old, next := s.oldNode, s.newNode
	// With a narrower type, or items of another type, that is the news.
	if old.Type != next.Type && (next.Type != "" || old.Type != "array") || next.Type == "array" && (old.Element.Type == "object") != (next.Element.Type == "object") {
		return
	}
	from, to := mergeType(old), mergeType(next)
	if old.Type != next.Type {
		to = "atomic" // Server-side apply takes a list without a schema as a whole.
	}
	if from == to {
		return
	}
	keyword := ".x-kubernetes-map-type"
	if old.Type == "array" {
		keyword = ".x-kubernetes-list-type"
	}
	c := change{rule: MergeChanged, cause: from + " " + to, what: phrase("changes from %s to %s", from, to), judgement: s.judgeOwnership()}
	c.note = phrase("is now merged as %s (was %s)", strings.TrimPrefix(to, "a "), strings.TrimPrefix(from, "a "))
	unique := next.Check(canonical.Unique)
	switch {
	case next.ListType == "set" && next.Element.Type == "object":
		const fix = "Every server-side apply with an item in this list now fails, repeats or not, because it cannot merge a set of objects.\n" +
			"Keep the list atomic, or give it x-kubernetes-list-type: map with keys."
		c.detail = "Server-side apply fails for any object with an item in this list: use client-side apply or a patch."
		c.judgement = breaking(finding.Stranded, "Stored objects with an item there are stranded for server-side apply. A patch or an update still works.\n"+fix)
		c.claims = s.proveOrQueueCheck(unique, fix, judgement{}).claims
	case unique != nil:
		c.judgement = s.proveOrQueueCheck(unique, "If no real object has repeats, accept this finding.", c.judgement)
		c.detail = "Remove repeated items, and check the tools that write it with server-side apply."
		if from == "atomic" && next.ListType == "set" {
			c.note = phrase("is now a set, whose items must be unique")
		} else if from == "atomic" {
			c.note = phrase("now needs a unique %s in each item", strings.Join(unique.Keys, ", "))
		}
	}
	s.record(keyword, c)
}

// judgeOwnership says what another way of merging does to the managers of server-side apply.
func (s schemaPair) judgeOwnership() judgement {
	switch {
	case s.inAtomic:
		return safe("Server-side apply replaces a value further up as a whole, so it never merges this one.")
	case s.oldNode.Atomic && alwaysWhole(s.oldNode):
		return safe("Every manifest sets all of its fields, so merging it comes to the same as replacing it.")
	case s.oldNode.Atomic:
		return breaking(finding.Forgiven, "Server-side apply replaced it whole. Now it merges, and nobody owns the parts that are stored: "+
			"one that a manifest leaves out stays, even with force."+untouched)
	case parts(s.oldNode) <= 1:
		return safe("It has only one part, which two managers could never share.")
	case s.newNode.Atomic || s.newNode.Type == "":
		return breaking(finding.Forgiven,
			"With server-side apply, two managers could each own a part. Now the second gets a conflict, or with force replaces the whole."+untouched)
	}
	return breaking(finding.Forgiven,
		"Server-side apply now tells items apart in another way, so it adds an item where it updated one, and recorded owners no longer match."+untouched)
}

// mergeType is part of fingerprints, so its words must stay as they are.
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
