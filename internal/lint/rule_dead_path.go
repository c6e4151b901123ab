package lint

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/client-go/util/jsonpath"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/suggest"
)

// DeadPath is a printer column or scale path that can never yield a value.
var DeadPath = finding.Rule{
	ID: "dead-path", Severity: finding.Warning,
	Summary: "A printer column or scale path leads nowhere.",
	Doc: "The server does not compare these paths with the schema. A field that the schema lacks is pruned from every object, so the " +
		"column stays empty, or kubectl scale and autoscalers do not work. The same goes for a field of the wrong type. " +
		"A column whose path does not parse costs the other columns too.\n\n" +
		"Correct the path, or declare the field.",
}

// columnTypes gives the types of field that a column can show. A string column shows any.
var columnTypes = map[string][]string{
	"integer": {"integer", "number"}, "number": {"integer", "number"}, "boolean": {"boolean"}, "date": {"string"},
}

func checkPaths(s *subject) {
	for _, v := range s.servedVersions() {
		for i, column := range v.AdditionalPrinterColumns {
			if !strings.HasPrefix(column.JSONPath, ".") {
				continue // The server refuses it.
			}
			path := fmt.Sprintf("%s.additionalPrinterColumns[%d].jsonPath", v.path, i)
			parsed, err := jsonpath.Parse("column", "{"+column.JSONPath+"}")
			if err != nil {
				s.report(DeadPath, path, fmt.Sprintf("the path of column %q does not parse: %v", column.Name, err),
					`"kubectl get" then shows none of this version's columns.`)
				continue
			}
			if reason, hint := follow(v.root, parsed.Root.Nodes).fault(columnTypes[column.Type]); reason != "" {
				s.report(DeadPath, path, fmt.Sprintf("column %q is always empty: %s", column.Name, reason), lines("Correct the column, or the schema.", hint))
			}
		}
		if v.Subresources != nil && v.Subresources.Scale != nil {
			checkScale(s, v)
		}
	}
}

func checkScale(s *subject, v liveVersion) {
	scale := v.Subresources.Scale
	test := func(key, path, fieldType, consequence string) {
		if !strings.HasPrefix(path, ".spec.") && !strings.HasPrefix(path, ".status.") {
			return // The server refuses it.
		}
		// These are not JSONPath: the server splits them at dots.
		var steps []jsonpath.Node
		for name := range strings.SplitSeq(path[1:], ".") {
			steps = append(steps, &jsonpath.FieldNode{Value: name})
		}
		if reason, hint := follow(v.root, steps).fault([]string{fieldType}); reason != "" {
			s.report(DeadPath, v.path+".subresources.scale."+key, key+" leads nowhere: "+reason, lines(consequence, hint))
		}
	}
	test("specReplicasPath", scale.SpecReplicasPath, "integer", `"kubectl scale" and autoscalers cannot set the number of replicas.`)
	test("statusReplicasPath", scale.StatusReplicasPath, "integer", "The scale subresource cannot report how many replicas there are.")
	if scale.LabelSelectorPath != nil {
		test("labelSelectorPath", *scale.LabelSelectorPath, "string", "Autoscalers cannot find the Pods.")
	}
}

// pathEnd is how far a path got. With neither schema nor reason, it got to where the schema says nothing.
type pathEnd struct {
	field        string
	schema       *apiextensionsv1.JSONSchemaProps
	reason, hint string
}

// fault says why the path yields no value of one of the types. With no types, any will do.
func (end pathEnd) fault(types []string) (reason, hint string) {
	if end.schema != nil && end.schema.Type != "" && len(types) > 0 && !slices.Contains(types, end.schema.Type) {
		return fmt.Sprintf("%s has type %s, not %s", end.field, end.schema.Type, types[0]), ""
	}
	return end.reason, end.hint
}

func follow(root *apiextensionsv1.JSONSchemaProps, steps []jsonpath.Node) pathEnd {
	resource := *root
	resource.XEmbeddedResource = true
	return pathEnd{schema: &resource}.follow(steps)
}

func (end pathEnd) follow(steps []jsonpath.Node) pathEnd {
	for _, step := range steps {
		if end.schema == nil {
			break
		}
		switch step := step.(type) {
		case *jsonpath.ListNode:
			end = end.follow(step.Nodes)
		case *jsonpath.FieldNode:
			end = end.property(step.Value)
		case *jsonpath.ArrayNode:
			end = end.items()
		case *jsonpath.FilterNode:
			end = end.items()
			if tested := end.follow(step.Left.Nodes); tested.reason != "" {
				return tested
			}
		default:
			return pathEnd{}
		}
	}
	return end
}

func (end pathEnd) property(name string) pathEnd {
	s, field := end.schema, strings.TrimPrefix(end.field+"."+name, ".")
	declared, isDeclared := s.Properties[name]
	switch {
	case name == "":
		return end
	case s.XEmbeddedResource && name == "metadata":
		return pathEnd{field: field, schema: objectMeta}
	case isDeclared:
		return pathEnd{field: field, schema: &declared}
	case s.AdditionalProperties != nil:
		return pathEnd{field: field, schema: s.AdditionalProperties.Schema}
	case preservesUnknown(s) && s.Type != "array", s.XEmbeddedResource && (name == "apiVersion" || name == "kind"):
		return pathEnd{}
	case s.Type == "array":
		return pathEnd{reason: fmt.Sprintf("%s is a list, and has no field %q", end.field, name)}
	}
	return pathEnd{reason: "the schema has no field " + field, hint: suggest.Hint(name, slices.Sorted(maps.Keys(s.Properties)))}
}

func (end pathEnd) items() pathEnd {
	switch s := end.schema; {
	case s.Type != "array" && s.Type != "":
		return pathEnd{reason: end.field + " is not a list"}
	case s.Items == nil || preservesUnknown(s):
		return pathEnd{}
	default:
		return pathEnd{field: end.field + "[*]", schema: s.Items.Schema}
	}
}

// objectMeta is the schema that metadata has, whatever a CRD says.
var objectMeta = func() *apiextensionsv1.JSONSchemaProps {
	schema := &apiextensionsv1.JSONSchemaProps{Type: "object", Properties: map[string]apiextensionsv1.JSONSchemaProps{}}
	for fieldType, names := range map[string]string{
		"string":  "name generateName namespace selfLink uid resourceVersion creationTimestamp deletionTimestamp",
		"integer": "generation deletionGracePeriodSeconds",
		"object":  "labels annotations",
		"array":   "ownerReferences finalizers managedFields",
	} {
		for name := range strings.FieldsSeq(names) {
			schema.Properties[name] = apiextensionsv1.JSONSchemaProps{Type: fieldType, XPreserveUnknownFields: new(fieldType == "object")}
		}
	}
	return schema
}()
