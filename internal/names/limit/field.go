package limit

import (
	"slices"

	"github.com/namesake/namesake/internal/schema"
)

// Field is a place in the schema that some template reaches. A Version has one for each path, so fields compare by identity.
type Field struct {
	*schema.Node
	// Parent is nil for the root.
	Parent *Field
	// Optional says that the parent can be without a value here.
	Optional bool
	// NullableItem is set on an object that counts as empty when a list item or map value is null. It is that
	// item: the object itself, or one around it. The object's own fields are then absent.
	NullableItem *Field

	// The domains are set on a string or integer that goes into a name.

	// Authored is what the author's own constraints admit.
	Authored Domain
	// Admitted is what is left of that once the field's FieldLimit is enforced.
	Admitted Domain
}

// String returns the path as the API server's messages write it: spec.pools[*].name.
func (f *Field) String() string { return f.Path.Dotless() }

// IsInteger reports whether the value is an integer.
func (f *Field) IsInteger() bool { return f.Type == "integer" }

// IsKey reports whether the field stands for the keys of a map.
func (f *Field) IsKey() bool { return f.Parent != nil && f.Step().Kind == schema.Key }

// TakesKeywords reports whether the schema can state the field's length and characters.
func (f *Field) TakesKeywords() bool { return !f.IsInteger() && !f.IsKey() }

// AlwaysHasItems reports whether the schema refuses this list or map when it is empty.
func (f *Field) AlwaysHasItems() bool {
	return f.MinItems != nil && *f.MinItems > 0 || f.MinProperties != nil && *f.MinProperties > 0
}

// Contains reports whether other is f or lies below it.
func (f *Field) Contains(other *Field) bool { return other.Path.HasPrefix(f.Path) }

// Lineage returns the fields from below the root down to f.
func (f *Field) Lineage() []*Field {
	if f.Parent == nil {
		return nil
	}
	return append(f.Parent.Lineage(), f)
}

// Collections returns the lists and maps that the path to f goes into, outermost first.
func (f *Field) Collections() []*Field {
	var found []*Field
	for _, at := range f.Lineage() {
		if at.Step().Kind != schema.Property {
			found = append(found, at.Parent)
		}
	}
	return found
}

// OptionalTail returns the optional fields between the nearest list or map and f, f included.
func (f *Field) OptionalTail() []*Field {
	var tail []*Field
	for _, at := range f.Lineage() {
		if at.Step().Kind != schema.Property {
			tail = nil
		}
		if at.Optional {
			tail = append(tail, at)
		}
	}
	return tail
}

// FieldsOf returns the distinct fields of pieces that each read one.
func FieldsOf(pieces []*Piece) []*Field {
	var fields []*Field
	for _, p := range pieces {
		if !slices.Contains(fields, p.Field) {
			fields = append(fields, p.Field)
		}
	}
	return fields
}
