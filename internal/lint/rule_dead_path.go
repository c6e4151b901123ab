package lint

import (
	"fmt"
	"strings"

	"k8s.io/client-go/util/jsonpath"

	"github.com/namesake/namesake/internal/finding"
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
			parsed, err := parseColumnPath(column.JSONPath)
			if err != nil {
				f := s.at(DeadPath, path, fmt.Sprintf("the path of column %q does not parse: %v", column.Name, err),
					`"kubectl get" then shows none of this version's columns.`)
				s.addReleased(f, fmt.Sprintf(releasedColumnSyntax, column.Name, err), "column-syntax", column.Name)
				continue
			}
			if end := follow(v.root, parsed.Root.Nodes, columnTypes[column.Type]); end != nil {
				s.report(DeadPath, path, fmt.Sprintf("column %q is always empty: %s", column.Name, end.reason),
					finding.Lines("Correct the column, or the schema.", end.hint), append([]string{"column-" + end.kind, column.Name}, end.facts...)...)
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
		if end := follow(v.root, steps, []string{fieldType}); end != nil {
			s.report(DeadPath, v.path+".subresources.scale."+key, key+" leads nowhere: "+end.reason,
				finding.Lines(consequence, end.hint), append([]string{"scale-" + end.kind, key}, end.facts...)...)
		}
	}
	test("specReplicasPath", scale.SpecReplicasPath, "integer", `"kubectl scale" and autoscalers cannot set the number of replicas.`)
	test("statusReplicasPath", scale.StatusReplicasPath, "integer", "The scale subresource cannot report how many replicas there are.")
	if scale.LabelSelectorPath != nil {
		test("labelSelectorPath", *scale.LabelSelectorPath, "string", "Autoscalers cannot find the Pods.")
	}
}
