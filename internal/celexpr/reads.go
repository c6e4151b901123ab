package celexpr

import (
	"maps"
	"slices"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"

	"github.com/namesake/namesake/internal/schema"
)

// Read is a value that a rule may read. The reads of a rule cover all that its result depends on.
type Read struct {
	// Path leads from the rule's node to the value. An index into a list or map is a step to each of its elements.
	Path schema.Path
	// Old is set for a read of oldSelf.
	Old bool
	// Shallow is set if the rule only asks whether the value is there, or for its size or its keys.
	// Otherwise it may depend on anything inside the value.
	Shallow bool
}

// UsesOldSelf reports whether the rule is a transition rule.
func (r *Rule) UsesOldSelf() bool {
	return slices.ContainsFunc(r.Reads, func(read Read) bool { return read.Old })
}

// DependsOn reports whether the rule's result can depend on the value at a path from its node, or on something inside it.
func (r *Rule) DependsOn(path schema.Path) bool {
	return slices.ContainsFunc(r.Reads, func(read Read) bool {
		// The size or the keys of a collection depend on which elements it has.
		isElement := len(path) == len(read.Path)+1 && path[len(read.Path)].Kind != schema.Property
		return overlap(path, read.Path) && (!read.Shallow || len(path) <= len(read.Path) || isElement)
	})
}

// ReadsContent is DependsOn, less the reads that only ask whether the value is there, or for its size.
func (r *Rule) ReadsContent(path schema.Path) bool {
	return slices.ContainsFunc(r.Reads, func(read Read) bool { return !read.Shallow && overlap(path, read.Path) })
}

// overlap reports whether one of the paths can lead to, or into, a value that the other leads to.
func overlap(a, b schema.Path) bool {
	for i := range min(len(a), len(b)) {
		// In CEL, a map's entry can also be selected like a field.
		if a[i].Kind == schema.Property && b[i].Kind == schema.Property && a[i].Name != b[i].Name {
			return false
		}
	}
	return true
}

// Macro is a call that binds variables to the elements of its target, such as all(x, ...), or to its optional value.
type Macro struct {
	Target ast.Expr
	// Key is the variable for the index or key, in the forms with two variables. Value is the other, or the only one,
	// which for a map is its key.
	Key, Value string
	// Body holds the arguments in which the variables are bound.
	Body []ast.Expr
}

// variablesOf gives the number of variables of each macro, by its number of arguments.
var variablesOf = map[string]map[int]int{
	"all": {2: 1, 3: 2}, "exists": {2: 1, 3: 2}, "exists_one": {2: 1, 3: 2}, "existsOne": {2: 1, 3: 2},
	"filter": {2: 1}, "map": {2: 1, 3: 1}, "sortBy": {2: 1}, "optMap": {2: 1}, "optFlatMap": {2: 1},
	"transformList": {3: 2, 4: 2}, "transformMap": {3: 2, 4: 2}, "transformMapEntry": {3: 2, 4: 2},
}

// AsMacro returns the parts of a call that binds variables.
func AsMacro(call ast.CallExpr) (Macro, bool) {
	args := call.Args()
	count := variablesOf[call.FunctionName()][len(args)]
	if count == 0 || !call.IsMemberFunction() || args[0].Kind() != ast.IdentKind || args[count-1].Kind() != ast.IdentKind {
		return Macro{}, false
	}
	macro := Macro{Target: call.Target(), Value: args[count-1].AsIdent(), Body: args[count:]}
	if count == 2 {
		macro.Key = args[0].AsIdent()
	}
	return macro, true
}

// scope maps each variable to the part of the object that it stands for, or to nil if it is a computed value.
type scope map[string]*Read

type readCollector struct{ reads []Read }

func readsOf(x ast.Expr) []Read {
	var c readCollector
	c.use(x, scope{Self: {}, OldSelf: {Old: true}})
	return c.reads
}

func (c *readCollector) record(place *Read, shallow bool) {
	if place == nil {
		return
	}
	read := Read{Path: place.Path, Old: place.Old, Shallow: shallow}
	same := func(r Read) bool {
		return r.Old == read.Old && r.Shallow == read.Shallow && slices.Equal(r.Path, read.Path)
	}
	if !slices.ContainsFunc(c.reads, same) {
		c.reads = append(c.reads, read)
	}
}

// use records an expression whose whole value matters.
func (c *readCollector) use(x ast.Expr, vars scope) { c.record(c.place(x, vars), false) }

func (r *Read) child(step schema.Step) *Read {
	if r == nil {
		return nil
	}
	return &Read{Path: r.Path.Child(step), Old: r.Old}
}

// place returns the part of the object that x stands for, and leaves it to the caller to record how that is used.
// For a computed value it returns nil, and records what went into it.
func (c *readCollector) place(x ast.Expr, vars scope) *Read {
	switch x.Kind() {
	case ast.IdentKind:
		return vars[x.AsIdent()]
	case ast.SelectKind:
		return c.place(x.AsSelect().Operand(), vars).child(schema.Step{Name: PropertyName(x.AsSelect().FieldName())})
	case ast.CallKind:
		return c.placeOfCall(x.AsCall(), vars)
	case ast.ListKind:
		for _, element := range x.AsList().Elements() {
			c.use(element, vars)
		}
	case ast.MapKind:
		for _, entry := range x.AsMap().Entries() {
			c.use(entry.AsMapEntry().Key(), vars)
			c.use(entry.AsMapEntry().Value(), vars)
		}
	default:
	}
	return nil
}

func (c *readCollector) placeOfCall(call ast.CallExpr, vars scope) *Read {
	if macro, ok := AsMacro(call); ok {
		return c.placeOfMacro(call.FunctionName(), macro, vars)
	}
	operands := call.Args()
	if call.IsMemberFunction() {
		operands = slices.Concat([]ast.Expr{call.Target()}, operands)
	}
	switch name := call.FunctionName(); {
	case name == operators.OptSelect:
		field, _ := operands[1].AsLiteral().Value().(string)
		return c.place(operands[0], vars).child(schema.Step{Name: PropertyName(field)})
	case name == operators.Index || name == operators.OptIndex:
		collection := c.place(operands[0], vars)
		c.use(operands[1], vars)
		return collection.child(schema.Step{Kind: schema.Each})
	case len(operands) == 1 && (name == operators.Has || name == "size" || name == "hasValue"):
		c.record(c.place(operands[0], vars), true)
		return nil
	case name == "value" && len(operands) == 1, name == "orValue" && len(operands) == 2:
		value := c.place(operands[0], vars)
		for _, fallback := range operands[1:] {
			c.use(fallback, vars)
		}
		return value
	}
	for _, operand := range operands {
		c.use(operand, vars)
	}
	return nil
}

func (c *readCollector) placeOfMacro(name string, macro Macro, outer scope) *Read {
	target := c.place(macro.Target, outer)
	c.record(target, true)
	inner := maps.Clone(outer)
	inner[macro.Key], inner[macro.Value] = nil, target.child(schema.Step{Kind: schema.Each})
	if name == "optMap" || name == "optFlatMap" {
		inner[macro.Value] = target
	}
	for _, part := range macro.Body {
		c.use(part, inner)
	}
	if name == "filter" || name == "sortBy" {
		// The result has the target's own elements.
		return target
	}
	return nil
}
