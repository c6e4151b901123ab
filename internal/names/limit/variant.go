package limit

import (
	"slices"

	"github.com/namesake/namesake/internal/schema"
)

// ConditionKind says what a Condition asks of its field.
type ConditionKind int

// The kinds of condition.
const (
	// Present: an optional field is there.
	Present ConditionKind = iota
	// ForEach: the name is derived for each item of a list or map.
	ForEach
	// Positive: the bound of an ordinal is at least one.
	Positive
	// Set: a string and its parents are there, and it is not empty.
	Set
	// Unset is the opposite of Set.
	Unset
	// NoItems: a list or map is absent or empty.
	NoItems
)

// Condition is something that must hold for a variant to be derived.
type Condition struct {
	Kind  ConditionKind
	Field *Field
}

// Reaching returns the conditions under which the parents of a field exist.
func Reaching(field *Field) []Condition {
	var conditions []Condition
	for _, at := range field.Lineage() {
		if at.Step().Kind != schema.Property {
			conditions = append(conditions, Condition{ForEach, at.Parent})
		} else if at.Optional && at != field {
			conditions = append(conditions, Condition{Present, at})
		}
	}
	return conditions
}

// AlwaysHolds reports whether the schema makes the condition hold wherever the field's parents exist.
func (c Condition) AlwaysHolds() bool {
	switch c.Kind {
	case ForEach:
		return c.Field.AlwaysHasItems()
	case Positive:
		least, _ := IntegerRange(c.Field.Props)
		return least >= 1 && !c.Field.Optional
	case Set:
		return len(c.Field.OptionalTail()) == 0 && !c.Field.Authored.Has("")
	default:
		return false
	}
}

// FollowsFrom reports whether the condition holds in every resource that has the field. Conditions that
// choose between variants count as holding, because the variants cover all cases between them.
func (c Condition) FollowsFrom(field *Field) bool {
	switch c.Kind {
	case Present, ForEach:
		return c.Field.Contains(field) || c.AlwaysHolds()
	case Positive:
		return c.AlwaysHolds()
	default:
		return true
	}
}

// Variant is one way to build a name.
type Variant struct {
	Pieces Pieces
	// Conditions lists parents before what lies in them.
	Conditions []Condition
}

// Then returns the variant that builds v's pieces and then next's, under the conditions of both.
func (v Variant) Then(next Variant) Variant {
	joined := Variant{v.Pieces.Then(next.Pieces), slices.Clone(v.Conditions)}
	for _, c := range next.Conditions {
		if !joined.Has(c.Kind, c.Field) {
			joined.Conditions = append(joined.Conditions, c)
		}
	}
	return joined
}

// Has reports whether the variant has this condition.
func (v Variant) Has(kind ConditionKind, field *Field) bool {
	return slices.Contains(v.Conditions, Condition{kind, field})
}

// MayLack reports whether the field can be absent while the variant is derived.
func (v Variant) MayLack(field *Field) bool {
	return field.Optional && !v.Has(Present, field) && !v.Has(Set, field) && !v.Has(Positive, field)
}

// Loops returns the lists and maps for whose items the variant is derived, parents first.
func (v Variant) Loops() []*Field {
	var loops []*Field
	for _, c := range v.Conditions {
		if c.Kind == ForEach {
			loops = append(loops, c.Field)
		}
	}
	return loops
}
