package condition

import (
	"regexp"
	"slices"

	"github.com/namesake/namesake/internal/celexpr"
)

// Dialect is one of the two places where the API server runs CEL on a custom resource. They spell fields differently.
type Dialect int

const (
	// CRD is a rule in a schema. The object is typed, unusual field names are escaped, and a null field counts as absent.
	CRD Dialect = iota
	// Policy is an expression of a ValidatingAdmissionPolicy, which sees the object as plain JSON.
	Policy
)

var (
	identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	// keywords are the words that CEL's grammar does not take after a dot.
	keywords = []string{"true", "false", "null", "in"}
	null     = celexpr.Atom("null")
)

func isSelectable(name string) bool {
	return identifier.MatchString(name) && !slices.Contains(keywords, name)
}

// Select returns a field of an object. No CRD rule can reach some names, and the server's compiler says so.
func (d Dialect) Select(object celexpr.Expr, name string) celexpr.Expr {
	if escaped, reachable := celexpr.FieldName(name); d == CRD && reachable {
		name = escaped
	} else if !isSelectable(name) {
		return object.Index(celexpr.String(name))
	}
	return celexpr.Atom(object.At(celexpr.Primary) + "." + name)
}

// Has tests that an object has a field, and that the field is not null.
func (d Dialect) Has(object celexpr.Expr, name string, nullable bool) celexpr.Expr {
	field := d.Select(object, name)
	has := celexpr.Call("has", field)
	if d == CRD {
		return has
	}
	if !isSelectable(name) {
		has = celexpr.Compare(celexpr.String(name), "in", object)
	}
	if nullable {
		return celexpr.And(has, d.NotNull(field))
	}
	return has
}

// NotNull tests a list item or map value whose schema is nullable.
func (d Dialect) NotNull(element celexpr.Expr) celexpr.Expr {
	if d == CRD {
		// The type checker does not let a string or a number be compared with null.
		element = celexpr.Call("dyn", element)
	}
	return celexpr.Compare(element, "!=", null)
}
