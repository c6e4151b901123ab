// Package template is the syntax of name templates, such as "{.metadata.name}-{.spec.pools[*].name}".
//
// A Template is a sequence of parts. Parse reads one, String writes it back, a Visitor evaluates it, and
// Filter.Apply is the one definition of what each filter does. The package knows neither schemas nor targets:
// whether a path exists, and what a name may look like, is for its callers to say.
package template

import (
	"iter"
	"strconv"
	"strings"

	"github.com/namesake/namesake/internal/schema"
)

// Template is how a controller builds one name: the concatenation of its parts.
type Template []Part

// Part is one of Literal, Field, Or, Ordinal, OneOf, Generated, Param and Filtered.
type Part interface {
	// expression is the part as it stands between braces, with its paths written by spell.
	expression(spell func(schema.Path) string) string
	accept(receiver)
}

// Literal is fixed text.
type Literal struct{ Text string }

// Field is the value of a string, enum or integer field, or a map's key.
type Field struct {
	Path schema.Path
	// Like and Max describe a field that admission cannot constrain, as they do a Param.
	Like string
	Max  int
}

// Or is Field if that is set and not empty, and Fallback otherwise.
type Or struct {
	Field    Field
	Fallback Template
}

// Ordinal is each of a run of numbers, as a loop counts them. Their count is the field at Path plus Offset or, without a path, Count.
type Ordinal struct {
	Path          schema.Path
	Offset, Count int
	// From is the first number: 0 or 1.
	From int
}

// OneOf is any of its words.
type OneOf struct{ Words []string }

// Source says how a controller makes the characters of a Generated part.
type Source string

// The sources of generated characters.
const (
	Random Source = "random"
	Hash   Source = "hash"
	Digits Source = "digits"
)

// Generated is exactly Length characters from the controller.
type Generated struct {
	Source Source
	Length int
}

// Class returns the part's characters as a class of a regular expression.
func (g Generated) Class() string {
	if g.Source == Digits {
		return "[0-9]"
	}
	return "[a-z0-9]"
}

// Param is a value from outside the resource. It is never empty.
type Param struct {
	Name string
	// Like names the target whose characters the value has. Empty means Label.
	Like string
	// Max is the value's greatest length. Zero means that target's.
	Max int
}

// Filtered is Inner after each of Filters, left to right.
type Filtered struct {
	Inner   Template
	Filters []Filter
}

// All yields every part of the template in the order written, and after an Or or a Filtered the parts inside it.
func (t Template) All() iter.Seq[Part] {
	return func(yield func(Part) bool) { t.walk(yield) }
}

func (t Template) walk(yield func(Part) bool) bool {
	for _, part := range t {
		if !yield(part) {
			return false
		}
		switch p := part.(type) {
		case Or:
			if !yield(p.Field) || !p.Fallback.walk(yield) {
				return false
			}
		case Filtered:
			if !p.Inner.walk(yield) {
				return false
			}
		}
	}
	return true
}

// String returns the template in the form that Parse reads.
func (t Template) String() string { return t.format(formatPath, "{}") }

// Short returns the template for people, with "{name}" for "{.metadata.name}" and so on.
func (t Template) Short() string { return t.format(shortPath, "{}") }

// format writes the template. Text that holds a character of special is written as a one-word OneOf, which can quote it.
func (t Template) format(spell func(schema.Path) string, special string) string {
	var b strings.Builder
	for _, part := range t {
		if l, ok := part.(Literal); ok && !strings.ContainsAny(l.Text, special) {
			b.WriteString(l.Text)
		} else {
			b.WriteString("{" + part.expression(spell) + "}")
		}
	}
	return b.String()
}

func (l Literal) expression(spell func(schema.Path) string) string {
	return OneOf{Words: []string{l.Text}}.expression(spell)
}

func (f Field) expression(spell func(schema.Path) string) string {
	return spell(f.Path) + formatOptions(f.Like, f.Max)
}

func (o Or) expression(spell func(schema.Path) string) string {
	return o.Field.expression(spell) + " or " + o.Fallback.format(spell, "{}| \t")
}

func (o Ordinal) expression(spell func(schema.Path) string) string {
	text := "ordinal " + o.bound(spell)
	if o.From != 0 {
		text += " from=" + strconv.Itoa(o.From)
	}
	return text
}

// LastOffset is the last number less the value of the field: -1 for a plain {ordinal FIELD}.
func (o Ordinal) LastOffset() int { return o.Offset + o.From - 1 }

// Bound returns the count as people write it: "spec.spares+1", or "100".
func (o Ordinal) Bound() string { return o.bound(schema.Path.Dotless) }

func (o Ordinal) bound(spell func(schema.Path) string) string {
	switch {
	case o.Path == nil:
		return strconv.Itoa(o.Count)
	case o.Offset > 0:
		return spell(o.Path) + "+" + strconv.Itoa(o.Offset)
	case o.Offset < 0:
		// Without the space, the minus would be part of the field's name.
		return spell(o.Path) + " - " + strconv.Itoa(-o.Offset)
	}
	return spell(o.Path)
}

func (o OneOf) expression(func(schema.Path) string) string {
	text := "oneof"
	for _, w := range o.Words {
		text += " " + formatWord(w)
	}
	return text
}

func (g Generated) expression(func(schema.Path) string) string {
	return string(g.Source) + " " + strconv.Itoa(g.Length)
}

func (p Param) expression(func(schema.Path) string) string {
	return "param " + p.Name + formatOptions(p.Like, p.Max)
}

func (f Filtered) expression(spell func(schema.Path) string) string {
	text := "(" + f.Inner.format(spell, "{}()") + ")"
	if len(f.Inner) == 1 {
		switch f.Inner[0].(type) {
		case Literal, Filtered:
		default:
			text = f.Inner[0].expression(spell)
		}
	}
	for _, filter := range f.Filters {
		text += " | " + filter.String()
	}
	return text
}

func formatOptions(like string, limit int) string {
	text := ""
	if like != "" {
		text += " like=" + like
	}
	if limit != 0 {
		text += " max=" + strconv.Itoa(limit)
	}
	return text
}

func formatWord(word string) string {
	if word == "" || strings.ContainsAny(word, wordEnd+`"'`) {
		return strconv.Quote(word)
	}
	return word
}
