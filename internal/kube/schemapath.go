package kube

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
)

// schemaStep leads from a schema to a child: the property of that name, or else its items or map values.
type schemaStep struct {
	keyword  string
	property string
}

var (
	itemsStep  = schemaStep{keyword: "items"}
	valuesStep = schemaStep{keyword: "additionalProperties"}
)

func propertyStep(name string) schemaStep { return schemaStep{"properties", name} }

// schemaPath leads from the root of a schema to one of its nodes.
type schemaPath []schemaStep

func (p schemaPath) child(step schemaStep) schemaPath { return append(slices.Clip(p), step) }

// String spells the path as the server does: ".properties[spec].items".
func (p schemaPath) String() string {
	var b strings.Builder
	for _, step := range p {
		b.WriteString("." + step.keyword)
		if step.keyword == "properties" {
			b.WriteString("[" + step.property + "]")
		}
	}
	return b.String()
}

// field spells the path as it appears in an object: ".spec.pools[*]", and "" for the root.
func (p schemaPath) field() string {
	var b strings.Builder
	for _, step := range p {
		if step.keyword == "properties" {
			b.WriteString("." + step.property)
		} else {
			b.WriteString("[*]")
		}
	}
	return b.String()
}

func (p schemaPath) rulePath(index int, key string) string {
	return fmt.Sprintf("%s.x-kubernetes-validations[%d].%s", p, index, key)
}

func (step schemaStep) from(s *apiextensions.JSONSchemaProps) *apiextensions.JSONSchemaProps {
	switch step {
	case itemsStep:
		return s.Items.Schema
	case valuesStep:
		return s.AdditionalProperties.Schema
	}
	child := s.Properties[step.property]
	return &child
}

func (step schemaStep) context(parent *crdvalidation.CELSchemaContext, child *apiextensions.JSONSchemaProps) *crdvalidation.CELSchemaContext {
	switch step {
	case itemsStep:
		return parent.ChildItemsContext(child)
	case valuesStep:
		return parent.ChildAdditionalPropertiesContext(child)
	}
	return parent.ChildPropertyContext(child, step.property)
}

// stepsFrom lists the children of s in a fixed order.
func stepsFrom(s *apiextensions.JSONSchemaProps) []schemaStep {
	var steps []schemaStep
	if len(s.Properties) > 0 {
		for _, name := range slices.Sorted(maps.Keys(s.Properties)) {
			steps = append(steps, propertyStep(name))
		}
	}
	if s.Items != nil && s.Items.Schema != nil {
		steps = append(steps, itemsStep)
	}
	if s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil {
		steps = append(steps, valuesStep)
	}
	return steps
}

// stepsToRules lists the children that have rules, in them or below.
func stepsToRules(s *apiextensions.JSONSchemaProps) []schemaStep {
	return slices.DeleteFunc(stepsFrom(s), func(step schemaStep) bool { return !hasRules(*step.from(s)) })
}

// hasRules takes a copy, which stays on the stack.
func hasRules(s apiextensions.JSONSchemaProps) bool {
	if len(s.XValidations) > 0 {
		return true
	}
	for _, child := range s.Properties {
		if hasRules(child) {
			return true
		}
	}
	return s.Items != nil && s.Items.Schema != nil && hasRules(*s.Items.Schema) ||
		s.AdditionalProperties != nil && s.AdditionalProperties.Schema != nil && hasRules(*s.AdditionalProperties.Schema)
}

// edited returns a copy of s in which edit has changed the node at p. It copies only the nodes on the way there.
func (p schemaPath) edited(s *apiextensions.JSONSchemaProps, edit func(*apiextensions.JSONSchemaProps)) *apiextensions.JSONSchemaProps {
	out := *s
	if len(p) == 0 {
		edit(&out)
		return &out
	}
	out.Properties = maps.Clone(s.Properties)
	p[0].set(&out, p[1:].edited(p[0].from(s), edit))
	return &out
}

// set replaces a child of s, which must have its own Properties.
func (step schemaStep) set(s, child *apiextensions.JSONSchemaProps) {
	switch {
	case step == itemsStep:
		s.Items = &apiextensions.JSONSchemaPropsOrArray{Schema: child}
	case step == valuesStep:
		s.AdditionalProperties = &apiextensions.JSONSchemaPropsOrBool{Allows: true, Schema: child}
	case s.Properties == nil:
		s.Properties = map[string]apiextensions.JSONSchemaProps{step.property: *child}
	default:
		s.Properties[step.property] = *child
	}
}

// ruleNode is a node of a schema that carries CEL rules.
type ruleNode struct {
	at      schemaPath
	schema  *apiextensions.JSONSchemaProps
	context *crdvalidation.CELSchemaContext
}

func nodesWithRules(root *apiextensions.JSONSchemaProps) []ruleNode {
	var nodes []ruleNode
	var walk func(ruleNode)
	walk = func(n ruleNode) {
		if len(n.schema.XValidations) > 0 {
			nodes = append(nodes, n)
		}
		for _, step := range stepsToRules(n.schema) {
			child := step.from(n.schema)
			walk(ruleNode{n.at.child(step), child, step.context(n.context, child)})
		}
	}
	walk(nodeAt(root, nil))
	return nodes
}

func nodeAt(root *apiextensions.JSONSchemaProps, at schemaPath) ruleNode {
	n := ruleNode{at, root, crdvalidation.RootCELContext(root)}
	for _, step := range at {
		n.schema = step.from(n.schema)
		n.context = step.context(n.context, n.schema)
	}
	return n
}
