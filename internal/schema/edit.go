package schema

import (
	"maps"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// Edit changes the schema at a path below root, and declares the properties on the way if they are missing.
// Any other step must lead into a list or map that exists.
func Edit(root *Props, path Path, change func(*Props)) {
	switch {
	case len(path) == 0:
		change(root)
	case path[0].Kind != Property:
		Edit(Elements(root), path[1:], change)
	default:
		child := root.Properties[path[0].Name]
		Edit(&child, path[1:], change)
		if root.Properties == nil {
			root.Properties = map[string]Props{}
		}
		root.Properties[path[0].Name] = child
	}
}

// Edited is Edit on a copy of root. It copies only the nodes on the path, so change must replace
// the lists and maps of the node that it is given, and not write into them.
func Edited(root *Props, path Path, change func(*Props)) *Props {
	out := *root
	switch {
	case len(path) == 0:
		change(&out)
	case path[0].Kind == Property:
		child := root.Properties[path[0].Name]
		out.Properties = make(map[string]Props, len(root.Properties)+1)
		maps.Copy(out.Properties, root.Properties)
		out.Properties[path[0].Name] = *Edited(&child, path[1:], change)
	case root.Items != nil:
		out.Items = &apiextensionsv1.JSONSchemaPropsOrArray{Schema: Edited(Elements(root), path[1:], change)}
	default:
		out.AdditionalProperties = &apiextensionsv1.JSONSchemaPropsOrBool{Allows: true, Schema: Edited(Elements(root), path[1:], change)}
	}
	return &out
}
