package logic

// Kinds is a set of the things that a place in a document can hold.
type Kinds uint8

// The kinds. A model prefers earlier ones.
const (
	Absent Kinds = 1 << iota
	String
	Number
	Boolean
	Object
	List
	Null

	// Present is any JSON value.
	Present = String | Number | Boolean | Object | List | Null
)

// Sort is what is known about a place before any formula speaks of it.
type Sort interface {
	// Kinds are those that the value can have if it is present.
	Kinds() Kinds
	// Whole reports whether a number there is always an integer.
	Whole() bool
	// Axiom holds whenever v is present.
	Axiom(v *Value) Formula
	Field(name string) Sort
	Element() Sort
}

// World holds the unknowns that a group of formulas share. It is not safe for concurrent use.
type World struct {
	// depth counts the quantifiers that are being built.
	depth int
	vars  map[uint64]*Var
}

// NewWorld returns a world without unknowns.
func NewWorld() *World { return &World{vars: map[uint64]*Var{}} }

// Value is an unknown place in a JSON document.
type Value struct {
	world  *World
	id     uint64
	sort   Sort
	parent *Value
	// isField is false for elements and documents.
	isField bool
	// generic marks a quantifier's placeholder, and everything below it.
	generic bool
	// axiom is the sort's, once a search has needed it.
	axiom Formula

	fields       map[string]*Value
	elements     []*Value
	placeholders map[int]*Value
}

// Document returns a new value that is part of no other. Its name must be unique in the world.
func (w *World) Document(name string, sort Sort) *Value {
	return &Value{world: w, id: Hash("document " + name), sort: sort}
}

// ID identifies the place.
func (v *Value) ID() uint64 { return v.id }

// Field returns a member of an object. The object's Sort must keep its elements' keys apart from such names.
func (v *Value) Field(name string) *Value {
	f := v.fields[name]
	if f == nil {
		f = &Value{world: v.world, id: Hash("."+name, v.id), sort: v.sort.Field(name), parent: v, isField: true, generic: v.generic}
		if v.fields == nil {
			v.fields = map[string]*Value{}
		}
		v.fields[name] = f
	}
	return f
}

// element returns the i-th element that the search has needed. That is not its position in the list.
func (v *Value) element(i int) *Value {
	for len(v.elements) <= i {
		v.elements = append(v.elements, &Value{world: v.world, id: Hash("element", v.id, uint64(len(v.elements))), sort: v.sort.Element(), parent: v})
	}
	return v.elements[i]
}

func (v *Value) placeholder(depth int) *Value {
	p := v.placeholders[depth]
	if p == nil {
		p = &Value{world: v.world, id: Hash("placeholder", v.id, uint64(depth)), sort: v.sort.Element(), parent: v, generic: true}
		if v.placeholders == nil {
			v.placeholders = map[int]*Value{}
		}
		v.placeholders[depth] = p
	}
	return p
}

func (v *Value) possibleKinds() Kinds {
	if v.parent != nil && !v.isField {
		return v.sort.Kinds()
	}
	return v.sort.Kinds() | Absent
}

func (v *Value) facet(name string, typ Type) *Var {
	x := v.world.Var(Hash(name, v.id), typ)
	x.owner = v
	return x
}

// Text is the value, if it is a string. Like the other facets, it is meaningless otherwise.
func (v *Value) Text() *Var { return v.facet("text", Text) }

// Bool is the value, if it is a boolean.
func (v *Value) Bool() *Var { return v.facet("bool", Bool) }

// Number is the value, if it is a number.
func (v *Value) Number() *Var {
	if v.sort.Whole() {
		return v.facet("number", Int)
	}
	return v.facet("number", Real)
}

// Count is the number of the value's elements.
func (v *Value) Count() *Var { return v.natural("count") }

// Index is an element's position in its list. Only formulas keep two elements from sharing one.
func (v *Value) Index() *Var { return v.natural("index") }

// Key is an element's name in its object. Only formulas keep two elements from sharing one.
func (v *Value) Key() *Var { return v.facet("key", Text) }

func (v *Value) natural(name string) *Var {
	x := v.facet(name, Int)
	x.natural = true
	return x
}

// Type is the range of a Var.
type Type uint8

// The types.
const (
	Text Type = iota
	Int
	Real
	Bool
)

// Var is an unknown string, number or boolean.
type Var struct {
	world *World
	id    uint64
	typ   Type
	owner *Value
	// natural marks a count, which is never negative.
	natural bool
	// measures is the text whose length this is.
	measures *Var
	axiom    func() Formula
	function *Function
}

// Function says how a Var follows from others. Proofs use it only where every input can be tried.
type Function struct {
	Inputs []Input
	// Eval takes a JSON value for each input. It returns a string, a float64 or a bool, or nil on failure.
	Eval func(inputs []any) any
	// Hints are inputs that are worth trying.
	Hints []string
	// Spell, if set, returns inputs for which the result may be x.
	Spell func(x float64) []string
}

// Input is a Var, or else a List of scalars.
type Input struct {
	Var  *Var
	List *Value
}

// Var returns the unknown with this ID.
func (w *World) Var(id uint64, typ Type) *Var {
	x := w.vars[id]
	if x == nil {
		x = &Var{world: w, id: id, typ: typ}
		w.vars[id] = x
	}
	return x
}

// ID identifies the unknown.
func (x *Var) ID() uint64 { return x.id }

// Type returns the range of the unknown.
func (x *Var) Type() Type { return x.typ }

// Given attaches a formula that always holds of x. The first one stays.
func (x *Var) Given(axiom func() Formula) *Var {
	if x.axiom == nil {
		x.axiom = axiom
	}
	return x
}

// Computed makes x the result of a function of unknowns that are not computed themselves.
func (x *Var) Computed(f *Function) *Var {
	x.function = f
	return x
}

// Length is the number of runes in a text.
func (x *Var) Length() *Var {
	n := x.world.Var(Hash("length", x.id), Int)
	n.natural, n.measures = true, x
	return n
}
