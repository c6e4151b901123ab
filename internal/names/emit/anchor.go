package emit

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/names/condition"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/schema"
)

// anchorFor returns the deepest node from which a CRD rule sees all that it reads, and its own old value.
func anchorFor(root *limit.Field, c limit.Constraint) *limit.Field {
	fields := c.Test.Reads().Fields()
	if len(fields) == 0 {
		return root
	}
	anchor := fields[0].Parent
	include := func(field *limit.Field) {
		for !anchor.Contains(field) {
			anchor = anchor.Parent
		}
	}
	// Only a rule on the root can read metadata.name.
	includeParentOf := func(field *limit.Field) {
		if field.Path.IsName() {
			include(root)
		}
		include(field.Parent)
	}
	for _, field := range fields {
		includeParentOf(field)
	}
	_, comparesItems := c.Test.(limit.Distinct)
	for _, side := range c.Sides() {
		for _, term := range side.Name.Terms() {
			// Where a rule runs, its node and that node's parents exist.
			if test, ok := term.Simple(); ok && test.Kind == condition.IsSet && anchor.Path.HasPrefix(test.Node.Path) && !test.Negated {
				continue
			}
			for _, path := range term.Reads() {
				for !path.HasPrefix(anchor.Path) {
					anchor = anchor.Parent
				}
			}
		}
		for _, cond := range side.Conditions {
			optional := cond.Field.OptionalTail()
			switch {
			case (cond.Kind == limit.Unset || cond.Kind == limit.NoItems) && len(optional) > 0:
				// The rule must also run where all of these are absent.
				includeParentOf(optional[0])
			case !cond.Field.Contains(anchor):
				includeParentOf(cond.Field)
			case cond.Kind == limit.ForEach && comparesItems:
				include(cond.Field)
			}
		}
	}
	anchor = aboveIncompleteDefaults(anchor, c.Reads())
	if item := anchor.NullableItem; item != nil {
		// The server runs no rule on a null item.
		anchor = item.Parent
	}
	// Below a list without keys, the server does not know which old item a new one replaces.
	for _, collection := range anchor.Collections() {
		if !collection.IsKeyed() {
			return collection
		}
	}
	return anchor
}

// aboveIncompleteDefaults keeps a rule out of an object's default if it reads a field with a default of its own.
// The server runs the rule on that object's default when it installs the CRD, and does not fill in the field first.
func aboveIncompleteDefaults(anchor *limit.Field, reads []schema.Path) *limit.Field {
	readsDefault := slices.ContainsFunc(reads, func(path schema.Path) bool {
		for n := anchor.Node; n != nil && len(n.Path) < len(path) && path.HasPrefix(anchor.Path); {
			n = n.Child(path[len(n.Path)])
			if n != nil && n.Default != nil {
				return true
			}
		}
		return false
	})
	for _, field := range anchor.Lineage() {
		var value any
		if readsDefault && field.Default != nil && json.Unmarshal(field.Default.Raw, &value) == nil && len(anchor.Path[len(field.Path):].Values(value)) > 0 {
			return field.Parent
		}
	}
	return anchor
}

// fieldPathFor returns the way from a rule's node towards the field at fault, as far as the server takes it: through
// declared properties, and not into a list or map. Of several fields, metadata.name does not count, since it cannot be changed.
func fieldPathFor(anchor *schema.Node, c limit.Constraint) string {
	fields := c.Test.Reads().Fields()
	if len(fields) > 1 {
		fields = slices.DeleteFunc(fields, func(field *limit.Field) bool { return field.Path.IsName() })
	}
	if len(fields) == 0 {
		return ""
	}
	path, n := "", anchor
	for _, step := range fields[0].Path[len(anchor.Path):] {
		n = n.Child(step)
		leadsToAll := n != nil && !slices.ContainsFunc(fields, func(field *limit.Field) bool { return !field.Path.HasPrefix(n.Path) })
		switch {
		case !leadsToAll || step.Kind != schema.Property:
			return path
		case strings.Contains(step.Name, "."):
			// Of the characters that mean something in a path, CEL can reach a name with no other.
			path += "['" + step.Name + "']"
		default:
			path += "." + step.Name
		}
	}
	return path
}
