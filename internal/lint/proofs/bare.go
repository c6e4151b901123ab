package proofs

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/schema"
)

// typedFormats are those of the strings that CEL sees as another type.
var typedFormats = []string{"byte", "date", "date-time", "duration"}

// bareValue returns a node's schema without its constraints and defaults, cut down to what is read. It shows what
// a rule says by itself. With emptyIsUnset, a value that must not be empty keeps that constraint, so that a rule which
// demands an empty value bans the field. ok is false if the schema does not declare something that is read.
func bareValue(n *schema.Node, reads []celexpr.Read, emptyIsUnset bool) (value prove.Value, ok bool) {
	props, ok := bareProps(n, reads, emptyIsUnset)
	return prove.ValueOf(canonical.OfValue(props)), ok
}

func bareProps(n *schema.Node, reads []celexpr.Read, emptyIsUnset bool) (*schema.Props, bool) {
	props := &schema.Props{Type: n.Type, Nullable: n.Nullable, XIntOrString: n.XIntOrString, XPreserveUnknownFields: n.XPreserveUnknownFields}
	if slices.Contains(typedFormats, n.Format) {
		props.Format = n.Format
	}
	if emptyIsUnset {
		props.MinLength, props.MinItems = atMostOne(n.MinLength), atMostOne(n.MinItems)
	}
	below, readsAll, ok := map[schema.Step][]celexpr.Read{}, false, true
	for _, read := range reads {
		if len(read.Path) == 0 {
			readsAll = readsAll || !read.Shallow
			continue
		}
		child := childOf(n, read.Path[0])
		if child == nil {
			ok = false
			continue
		}
		below[child.Step()] = append(below[child.Step()], celexpr.Read{Path: read.Path[1:], Shallow: read.Shallow})
	}
	if readsAll {
		for _, child := range n.Children() {
			below[child.Step()] = append(below[child.Step()], celexpr.Read{})
		}
	}
	if each := (schema.Step{Kind: schema.Each}); below[each] == nil && schema.Elements(n.Props) != nil {
		below[each] = nil
	}
	for step, childReads := range below {
		child, childOK := bareProps(n.Child(step), childReads, emptyIsUnset)
		ok = ok && childOK
		switch {
		case n.IsList():
			props.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: child}
		case step.IsEach():
			props.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: child}
		default:
			schema.Edit(props, schema.Path{step}, func(p *schema.Props) { *p = *child })
		}
	}
	if len(props.Properties) < len(n.Properties) {
		// This stands for the fields that are left out, which count in an object's size and in its equality.
		props.XPreserveUnknownFields = new(true)
	}
	return props, ok
}

func atMostOne(count *int64) *int64 {
	if count == nil {
		return nil
	}
	return new(min(*count, 1))
}
