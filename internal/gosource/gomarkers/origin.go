package gomarkers

import (
	"go/ast"
	"go/token"
	"go/types"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/schema"
)

// Origin is the Go source of one node of a schema. It is not safe for concurrent use.
type Origin struct {
	// Declarations are those whose markers apply to the node: the struct field, if the node is one, and then its type,
	// the types which that is defined by, and the structs that it embeds inline.
	Declarations []Declaration
	// Parent is nil for a kind.
	Parent *Origin
	// IsElement is set for the items of a list and the values of a map.
	IsElement bool
	// TypeNames has the names of the types among Declarations, with their package's path, and last that of a built-in type.
	TypeNames []string

	collector *collector
	// fields are by JSON name. elements is the type of a list's items or a map's values.
	fields   map[string]inPackage[*ast.Field]
	elements inPackage[ast.Expr]
}

type inPackage[T ast.Node] struct {
	pkg  *loader.Package
	node T
}

// Declaration is a struct field or a type.
type Declaration struct {
	// Name is the type's, or the field's.
	Name string
	// Position is that of the name.
	Position finding.Position
	// Markers has the marker comments above it, ours or not.
	Markers []Comment
	// IsDependency says that the file belongs to another project, so that the user cannot edit it.
	IsDependency bool
}

// Child returns the origin of a field, or of a collection's elements, or nil if Go has none.
func (o *Origin) Child(step schema.Step) *Origin {
	child := &Origin{Parent: o, IsElement: step.IsEach(), collector: o.collector}
	field, isField := o.fields[step.Name]
	switch {
	case step.Kind == schema.Property && isField:
		child.addField(field.pkg, field.node)
	case step.Kind == schema.Each && o.elements.node != nil:
		child.addExpr(o.elements.pkg, o.elements.node)
	default:
		return nil
	}
	return child
}

func (o *Origin) declare(pkg *loader.Package, node ast.Node, name string, pos token.Pos) {
	// The module cache keeps each module in a directory named MODULE@VERSION.
	dir := filepath.ToSlash(pkg.Dir)
	d := Declaration{Name: name, Position: o.collector.dir.position(pkg, pos), IsDependency: strings.Contains(dir, "@v") || strings.Contains(dir, "/vendor/")}
	for _, comment := range o.collector.source(pkg).above[node] {
		d.Markers = append(d.Markers, o.collector.dir.markerText(pkg, comment))
	}
	o.Declarations = append(o.Declarations, d)
}

func (o *Origin) addField(pkg *loader.Package, field *ast.Field) {
	name := types.ExprString(field.Type)
	if field.Names != nil {
		name = field.Names[0].Name
	}
	o.declare(pkg, field, name, field.Pos())
	o.addExpr(pkg, field.Type)
}

func (o *Origin) addType(pkg *loader.Package, spec *ast.TypeSpec) {
	name := loader.NonVendorPath(pkg.PkgPath) + "." + spec.Name.Name
	if slices.Contains(o.TypeNames, name) {
		// A struct can embed a pointer to itself.
		return
	}
	o.TypeNames = append(o.TypeNames, name)
	o.declare(pkg, spec, spec.Name.Name, spec.Name.Pos())
	o.addExpr(pkg, spec.Type)
}

func (o *Origin) addExpr(pkg *loader.Package, expr ast.Expr) {
	switch e := expr.(type) {
	case *ast.Ident:
		if pkg, spec := o.collector.declarationOf(pkg, e); spec != nil {
			o.addType(pkg, spec)
		} else {
			o.TypeNames = append(o.TypeNames, e.Name)
		}
	case *ast.SelectorExpr:
		o.addExpr(pkg, e.Sel)
	case *ast.StarExpr:
		o.addExpr(pkg, e.X)
	case *ast.ArrayType:
		o.elements = inPackage[ast.Expr]{pkg, e.Elt}
	case *ast.MapType:
		o.elements = inPackage[ast.Expr]{pkg, e.Value}
	case *ast.StructType:
		o.addStruct(pkg, e)
	}
}

func (o *Origin) addStruct(pkg *loader.Package, body *ast.StructType) {
	if o.fields == nil {
		o.fields = map[string]inPackage[*ast.Field]{}
	}
	var inline []*ast.Field
	for _, field := range body.Fields.List {
		name, inJSON := jsonName(field)
		_, isShadowed := o.fields[name]
		switch {
		case inJSON && name == "":
			inline = append(inline, field)
		case inJSON && !isShadowed:
			o.fields[name] = inPackage[*ast.Field]{pkg, field}
		}
	}
	for _, field := range inline {
		o.addField(pkg, field)
	}
}

// jsonName returns the property that controller-gen makes of a field, or "" if the field's own fields take its place.
func jsonName(field *ast.Field) (name string, inJSON bool) {
	tag, tagged := loader.ParseAstTag(field.Tag).Lookup("json")
	if !tagged || tag == "-" || field.Names != nil && !field.Names[0].IsExported() {
		return "", false
	}
	options := strings.Split(tag, ",")
	if slices.Contains(options[1:], "inline") {
		return "", true
	}
	return options[0], true
}

// declarationOf returns the type that a name in pkg stands for. It is nil for a built-in type, and for one that was not loaded.
func (c *collector) declarationOf(pkg *loader.Package, name *ast.Ident) (*loader.Package, *ast.TypeSpec) {
	if pkg.TypesInfo == nil {
		return nil, nil
	}
	object, ok := pkg.TypesInfo.Uses[name].(*types.TypeName)
	if !ok || object.Pkg() == nil {
		return nil, nil
	}
	if object.Pkg() != pkg.Types {
		pkg = pkg.Imports()[loader.NonVendorPath(object.Pkg().Path())]
	}
	if pkg == nil || pkg.TypesInfo == nil {
		return nil, nil
	}
	return pkg, c.source(pkg).types[object.Name()]
}

// Comments returns all the marker comments of a package, wherever they stand.
func Comments(pkg *loader.Package) []Comment {
	var found []Comment
	dir := currentWorkDir()
	for _, file := range pkg.Syntax {
		for _, group := range file.Comments {
			for _, comment := range group.List {
				if isMarker(comment) {
					found = append(found, dir.markerText(pkg, comment))
				}
			}
		}
	}
	return found
}
