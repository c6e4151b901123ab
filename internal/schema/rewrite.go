package schema

import "slices"

// Rewritten returns a copy of root in which change has been applied to each schema, parents first, the branches
// of allOf, anyOf, oneOf and not included. Where change returns false, what lies below is shared with root.
// change must replace the lists and maps of the schema that it is given, and not write into them.
func Rewritten(root *Props, change func(*Props) (descend bool)) *Props {
	if root == nil {
		return nil
	}
	out := *root
	if !change(&out) {
		return &out
	}
	if properties := out.Properties; properties != nil {
		out.Properties = make(map[string]Props, len(properties))
		for name, property := range properties {
			out.Properties[name] = *Rewritten(&property, change)
		}
	}
	if out.Items != nil {
		out.Items = new(*out.Items)
		out.Items.Schema = Rewritten(out.Items.Schema, change)
	}
	if out.AdditionalProperties != nil {
		out.AdditionalProperties = new(*out.AdditionalProperties)
		out.AdditionalProperties.Schema = Rewritten(out.AdditionalProperties.Schema, change)
	}
	for _, branches := range []*[]Props{&out.AllOf, &out.AnyOf, &out.OneOf} {
		*branches = slices.Clone(*branches)
		for i := range *branches {
			(*branches)[i] = *Rewritten(&(*branches)[i], change)
		}
	}
	out.Not = Rewritten(out.Not, change)
	return &out
}
