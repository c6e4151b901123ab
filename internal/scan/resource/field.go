package resource

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/load"
	"github.com/namesake/namesake/internal/schema"
)

// Field is the declaration of a field of a Go struct.
type Field struct {
	Type, Name string
	Position   finding.Position
}

// UnsharedField returns the Go field that holds the strings at path, if the project may edit it, it has a line of
// its own, and its struct is used nowhere else in the project's resources. Otherwise it returns nil.
func (k *Kind) UnsharedField(path schema.Path) *Field {
	if last := path[len(path)-1]; last.Kind != schema.Property {
		path = path[:len(path)-1]
	}
	return k.fields[path.String()]
}

// findUnsharedFields fills in each kind's fields.
func findUnsharedFields(program *load.Program, homes map[*types.Named]Home) {
	for _, p := range program.Packages {
		for _, owner := range NamedTypes(p) {
			h := homes[owner]
			st, isStruct := owner.Underlying().(*types.Struct)
			// A type that is defined as another one has the other's fields.
			if h.Kind == nil || !isStruct || !p.Editable || !declaresFields(p, owner) {
				continue
			}
			lineOf := func(pos token.Pos) int { return program.Position(pos).Line }
			for i, field := range slices.Collect(st.Fields()) {
				sharesLine := lineOf(field.Pos()) == lineOf(owner.Obj().Pos()) || i > 0 && lineOf(field.Pos()) == lineOf(st.Field(i-1).Pos()) ||
					i+1 < st.NumFields() && lineOf(field.Pos()) == lineOf(st.Field(i+1).Pos())
				if step, _ := JsonStep(st, i); len(step) > 0 && !sharesLine && !field.Embedded() {
					h.Kind.fields[slices.Concat(h.path(), step).String()] = &Field{owner.Obj().Name(), field.Name(), PositionOf(program, field.Pos())}
				}
			}
		}
	}
}

// declaresFields reports whether a struct type is written out where it is declared, and no other type is defined as it.
func declaresFields(p *load.Package, owner *types.Named) bool {
	return !slices.ContainsFunc(NamedTypes(p), func(other *types.Named) bool { return other != owner && other.Underlying() == owner.Underlying() }) &&
		owner.Underlying().(*types.Struct).NumFields() > 0 && owner.Underlying().(*types.Struct).Field(0).Pkg() == owner.Obj().Pkg()
}

// path returns the JSON path of the home.
func (h Home) path() schema.Path {
	var path schema.Path
	typ := types.Type(h.Kind.Typ)
	for _, index := range h.Steps {
		if st, ok := typ.Underlying().(*types.Struct); ok {
			step, _ := JsonStep(st, index)
			path = append(path, step...)
		} else if gotypes.Pointee(typ) == nil {
			path = path.Each()
		}
		typ = gotypes.MemberType(typ, index)
	}
	return path
}
