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
	// Positive: the count of an ordinal, which is the field plus Offset, is at least one. An absent field reads as 0.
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
	// Offset belongs to Positive.
	Offset int
}

// Reaching returns the conditions under which the parents of a field exist.
func Reaching(field *Field) []Condition {
	var conditions []Condition
	for _, at := range field.Lineage() {
		if at.Step().Kind != schema.Property {
			conditions = append(conditions, Condition{Kind: ForEach, Field: at.Parent})
		}
		if at.Optional && at != field {
			conditions = append(conditions, Condition{Kind: Present, Field: at})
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
		return least > int64(-c.Offset) && (!c.Field.Optional || c.Offset > 0)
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
		if !slices.Contains(joined.Conditions, c) {
			joined.Conditions = append(joined.Conditions, c)
		}
	}
	return joined
}

// Has reports whether the variant has a condition of this kind on the field.
func (v Variant) Has(kind ConditionKind, field *Field) bool {
	return slices.ContainsFunc(v.Conditions, func(c Condition) bool { return c.Kind == kind && c.Field == field })
}

// MayLack reports whether the field can be absent while the variant is derived.
func (v Variant) MayLack(field *Field) bool {
	return field.Optional && !slices.ContainsFunc(v.Conditions, func(c Condition) bool {
		return c.Field == field && (c.Kind == Present || c.Kind == Set || c.Kind == Positive && c.Offset <= 0)
	})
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
