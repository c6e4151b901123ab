package limit

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/finding"
)

// Version is all that the declared names ask of one version of a CRD.
type Version struct {
	// CRD is the input, without these limits, and Index is the version's place in it.
	CRD   *apiextensionsv1.CustomResourceDefinition
	Index int
	// Root is the schema, and ObjectName its metadata.name.
	Root, ObjectName *Field
	// Names has one entry for each declaration, in their order.
	Names []*Name

	// A resource has only valid names exactly if it meets both Fields and Constraints.
	Fields      []FieldLimit
	Constraints []Constraint

	Requirements []Requirement
	// NameDomain is what metadata.name must be in every resource, by the author's constraints and by the names.
	NameDomain Domain
}

// Name returns the version's name, such as v1.
func (v *Version) Name() string { return v.CRD.Spec.Versions[v.Index].Name }

// LimitOf returns the limit of a field, or nil if it has none.
func (v *Version) LimitOf(field *Field) *FieldLimit {
	i := slices.IndexFunc(v.Fields, func(l FieldLimit) bool { return l.Field == field })
	if i < 0 {
		return nil
	}
	return &v.Fields[i]
}

// Finding returns a finding at the declaration of a name. The field may be nil.
func (v *Version) Finding(rule finding.Rule, name *Name, field *Field, message, help string) finding.Finding {
	f := rule.At(name.Position, message, help)
	f.CRD, f.Version = v.CRD.Name, v.Name()
	if field != nil {
		f.Path = field.Path.String()
	}
	f.Fingerprint = finding.Fingerprint(f.Rule, f.CRD, f.Version, f.Path, name.Template.String())
	return f
}

// FieldLimit is what the names ask of one string in every resource that has it, beyond the author's own constraints.
// Field.Admitted is the result. No part of it is implied by the others.
type FieldLimit struct {
	Field *Field
	// Length is nil if the author's own limit is tight enough.
	Length *LengthLimit
	Chars  []CharsLimit
}

// LengthLimit is the greatest length that a name leaves to a field.
type LengthLimit struct {
	Name   *Name
	Max    int
	Budget Budget
}

// CharsLimit is a language that a name needs a field to be in. It has a readable pattern.
type CharsLimit struct {
	Name  *Name
	Chars *automata.DFA
}

// Names returns the names behind the limit, each once.
func (l FieldLimit) Names() []*Name {
	var names []*Name
	if l.Length != nil {
		names = append(names, l.Length.Name)
	}
	for _, c := range l.Chars {
		if !slices.Contains(names, c.Name) {
			names = append(names, c.Name)
		}
	}
	return names
}

// WithinLength returns what the field admits with the limit's length, but not its characters.
func (l FieldLimit) WithinLength() Domain {
	d := l.Field.Authored
	if l.Length != nil {
		d.MaxLength = l.Length.Max
	}
	return d
}

// Constraints states the limit for a place that has no keywords: metadata.name, or an admission policy.
func (l FieldLimit) Constraints() []Constraint {
	variant := Variant{Pieces{{Kind: FieldPiece, Field: l.Field}}, Reaching(l.Field)}
	if l.Field.Optional {
		variant.Conditions = append(variant.Conditions, Condition{Kind: Present, Field: l.Field})
	}
	var constraints []Constraint
	if l.Length != nil {
		test := MaxLength{Terms: []Term{{Piece: variant.Pieces[0]}}, Max: l.Length.Max, Budget: l.Length.Budget}
		constraints = append(constraints, Constraint{Name: l.Length.Name, Variant: variant, Test: test})
	}
	for _, c := range l.Chars {
		test, _ := NewMatch(l.Field, c.Chars, AnyLength(l.Field.Known()))
		constraints = append(constraints, Constraint{Name: c.Name, Variant: variant, Test: test})
	}
	return constraints
}

// Known returns the strings among which a FieldLimit's patterns must be right. The server checks the
// syntax of metadata.name and of the namespace itself. Any other field gets a pattern that can stand alone.
func (f *Field) Known() *automata.DFA {
	if f.Path.IsName() || f.Path.IsNamespace() {
		return f.Authored.Chars
	}
	return automata.All
}

// Requirement is what one variant of a name asks by itself of one field, or of the lengths of several together.
type Requirement struct {
	Name *Name
	Variant
	// Fields is empty for a name that no field goes into.
	Fields []*Field
	// Budget is the length limit that the fields count against, or nil.
	Budget *Budget
	// MaxLength is what the budget leaves to the fields, or 0.
	MaxLength int
	// Chars is what the one field must be in. It is nil for several fields, for an integer, and
	// where an earlier requirement of the variant has it.
	Chars *automata.DFA
}

// CompareRequirements orders requirements for a reader: metadata.name, other single fields, sums, and last those without a field.
func CompareRequirements(a, b Requirement) int {
	rank := func(fields []*Field) int {
		switch {
		case len(fields) == 0:
			return 3
		case len(fields) == 1 && fields[0].Path.IsName():
			return 0
		}
		return min(len(fields), 2)
	}
	return rank(a.Fields) - rank(b.Fields)
}
