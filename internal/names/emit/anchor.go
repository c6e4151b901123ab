package emit

import "github.com/namesake/namesake/internal/names/limit"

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
		if side.Name.Condition != nil {
			return root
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
