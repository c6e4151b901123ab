package template

// Visitor gives each kind of part a meaning of type T. Code that evaluates a template implements it and does not
// switch on the part's type, so that a new kind of part fails to compile wherever it is not handled yet.
type Visitor[T any] interface {
	Literal(Literal) T
	Field(Field) T
	Or(Or) T
	Ordinal(Ordinal) T
	OneOf(OneOf) T
	Generated(Generated) T
	Param(Param) T
	Filtered(Filtered) T
}

// Visit returns the result of the visitor's method for the part. The visitor goes into an Or or a Filtered by itself.
func Visit[T any](part Part, v Visitor[T]) T {
	d := dispatcher[T]{visitor: v}
	part.accept(&d)
	return d.result
}

// VisitAll returns the result of Visit for each part of the template, in order.
func VisitAll[T any](t Template, v Visitor[T]) []T {
	results := make([]T, len(t))
	for i, part := range t {
		results[i] = Visit(part, v)
	}
	return results
}

// receiver is a Visitor without its result type, which a method of Part cannot have as a parameter.
type receiver interface {
	literal(Literal)
	field(Field)
	or(Or)
	ordinal(Ordinal)
	oneOf(OneOf)
	generated(Generated)
	param(Param)
	filtered(Filtered)
}

func (p Literal) accept(r receiver)   { r.literal(p) }
func (p Field) accept(r receiver)     { r.field(p) }
func (p Or) accept(r receiver)        { r.or(p) }
func (p Ordinal) accept(r receiver)   { r.ordinal(p) }
func (p OneOf) accept(r receiver)     { r.oneOf(p) }
func (p Generated) accept(r receiver) { r.generated(p) }
func (p Param) accept(r receiver)     { r.param(p) }
func (p Filtered) accept(r receiver)  { r.filtered(p) }

type dispatcher[T any] struct {
	visitor Visitor[T]
	result  T
}

func (d *dispatcher[T]) literal(p Literal)     { d.result = d.visitor.Literal(p) }
func (d *dispatcher[T]) field(p Field)         { d.result = d.visitor.Field(p) }
func (d *dispatcher[T]) or(p Or)               { d.result = d.visitor.Or(p) }
func (d *dispatcher[T]) ordinal(p Ordinal)     { d.result = d.visitor.Ordinal(p) }
func (d *dispatcher[T]) oneOf(p OneOf)         { d.result = d.visitor.OneOf(p) }
func (d *dispatcher[T]) generated(p Generated) { d.result = d.visitor.Generated(p) }
func (d *dispatcher[T]) param(p Param)         { d.result = d.visitor.Param(p) }
func (d *dispatcher[T]) filtered(p Filtered)   { d.result = d.visitor.Filtered(p) }
