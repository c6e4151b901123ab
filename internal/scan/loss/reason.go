// Package loss lists the reasons for which scan can lose track of a name. It holds no wording.
package loss

import (
	"cmp"
	"slices"
)

// Reason says why a name could not be followed. The zero Reason means that nothing was lost.
type Reason struct {
	Cause Cause
	// Subject is the function, field or text that the cause is about, if it has one.
	Subject string
}

// Cause is a kind of Reason. Its value goes into fingerprints, so it must not change.
type Cause string

// The causes whose Subject is a function.
const (
	ResultOfCall      Cause = "result-of-call"
	EncodedHash       Cause = "encoded-hash"
	BuiltInLoop       Cause = "built-in-loop"
	ArgumentsFromLoop Cause = "arguments-from-loop"
	JoinedList        Cause = "joined-list"
	PickedCharacters  Cause = "picked-characters"
	FromCharacters    Cause = "from-characters"
	OutOfBudget       Cause = "out-of-budget"
	Crashed           Cause = "crashed"
)

// The causes whose Subject is the path of a field.
const (
	OneItem          Cause = "one-item"
	OneEntry         Cause = "one-entry"
	InsideInterface  Cause = "inside-interface"
	UnprintableField Cause = "unprintable-field"
)

// The causes whose Subject is text from the code, or an error message.
const (
	MissingKey        Cause = "missing-key"
	ReplacedText      Cause = "replaced-text"
	TrimmedCharacters Cause = "trimmed-characters"
	TrimmedAffix      Cause = "trimmed-affix"
	RegularExpression Cause = "regular-expression"
	FormatVerb        Cause = "format-verb"
	BadTemplate       Cause = "bad-template"
)

// The causes without a Subject.
const (
	TooManyAlternatives Cause = "too-many-alternatives"
	TooManyForms        Cause = "too-many-forms"
	TooLong             Cause = "too-long"
	UnsafeConversion    Cause = "unsafe-conversion"
	UnprintableValue    Cause = "unprintable-value"
	DroppedStart        Cause = "dropped-start"
	VariableCut         Cause = "variable-cut"
	VariableAffix       Cause = "variable-affix"
	VariableFormat      Cause = "variable-format"
	VariablePattern     Cause = "variable-pattern"
	MissingArguments    Cause = "missing-arguments"
	FromBuffer          Cause = "from-buffer"
	PartWithoutOrigin   Cause = "part-without-origin"
	UnknownChildKind    Cause = "unknown-child-kind"
	NotFromResource     Cause = "not-from-resource"
)

// About returns the Reason with this cause and subject.
func (c Cause) About(subject string) Reason { return Reason{Cause: c, Subject: subject} }

// vagueCauses say nothing about the step at which a name was lost. The vaguest comes last.
var vagueCauses = []Cause{PartWithoutOrigin, UnknownChildKind, NotFromResource}

// Compare puts the more telling reason first.
func (r Reason) Compare(s Reason) int {
	return cmp.Or(slices.Index(vagueCauses, r.Cause)-slices.Index(vagueCauses, s.Cause), cmp.Compare(r.Cause, s.Cause), cmp.Compare(r.Subject, s.Subject))
}
