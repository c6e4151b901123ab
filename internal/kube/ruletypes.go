package kube

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/schema"
)

// ruleTypes gives the nodes of one schema the types that the library gives them, for one server.
type ruleTypes map[*schema.Node]typedNode

// typedNode is a node in the library's internal form, with the context that derives its type.
type typedNode struct {
	props   *apiextensions.JSONSchemaProps
	context *crdvalidation.CELSchemaContext
}

func (known ruleTypes) of(n *schema.Node) (typedNode, error) {
	if typed, ok := known[n]; ok {
		return typed, nil
	}
	var typed typedNode
	if n.Parent == nil {
		props, err := internalSchema(typedPart(n))
		if err != nil {
			return typed, err
		}
		known[n] = typedNode{props, crdvalidation.RootCELContext(props)}
		return known[n], nil
	}
	parent, err := known.of(n.Parent)
	switch {
	case err != nil:
		return typed, err
	case n.Step().Kind == schema.Property:
		typed.props = new(parent.props.Properties[n.Step().Name])
		typed.context = parent.context.ChildPropertyContext(typed.props, n.Step().Name)
	case parent.props.Items != nil:
		typed.props = parent.props.Items.Schema
		typed.context = parent.context.ChildItemsContext(typed.props)
	default:
		typed.props = parent.props.AdditionalProperties.Schema
		typed.context = parent.context.ChildAdditionalPropertiesContext(typed.props)
	}
	known[n] = typed
	return typed, nil
}

// typedPart returns the schema less the properties that have no bearing on any rule, because deriving types is slow.
// Required properties do have one: they decide how many items of an unbounded list fit in a request.
func typedPart(root *schema.Node) *schema.Props {
	needed := map[string]bool{"apiVersion": true, "kind": true, "metadata": true, "name": true, "generateName": true}
	for n := range root.WithRules() {
		for _, rule := range n.XValidations {
			for _, field := range slices.Concat(selectedFields(rule.Rule), selectedFields(rule.MessageExpression)) {
				needed[celexpr.PropertyName(field)] = true
			}
		}
	}
	return schema.Rewritten(root.Props, func(props *schema.Props) bool {
		if all := props.Properties; all != nil {
			props.Properties = map[string]schema.Props{}
			for name, property := range all {
				if needed[name] || slices.Contains(props.Required, name) || schema.HasRules(&property) {
					props.Properties[name] = property
				}
			}
		}
		return true
	})
}

func internalSchema(props *schema.Props) (*apiextensions.JSONSchemaProps, error) {
	out := &apiextensions.JSONSchemaProps{}
	return out, apiextensionsv1.Convert_v1_JSONSchemaProps_To_apiextensions_JSONSchemaProps(props, out, nil)
}

// expressions compiles the node's rules, each before its messageExpression. stored has the texts that the cluster holds.
func (known ruleTypes) expressions(n *schema.Node, server Version, stored map[string]bool) []Expression {
	var expressions []Expression
	for i, rule := range n.XValidations {
		if strings.TrimSpace(rule.Rule) == "" {
			continue // The library reports it.
		}
		e := known.compile(Expression{Field: n.Path.Unquoted(), Index: i, Rule: rule.Rule, Text: rule.Rule, node: n}, server, stored[rule.Rule])
		expressions = append(expressions, e)
		if rule.MessageExpression != "" && e.Failure == nil {
			e.IsMessage, e.Text = true, rule.MessageExpression
			expressions = append(expressions, known.compile(e, server, stored[e.Text]))
		}
	}
	return expressions
}

// compile fills in an expression's path, and its cost or failure.
func (known ruleTypes) compile(e Expression, server Version, stored bool) Expression {
	e.Path = rulePath(e.node, e.Index, e.key())
	typed, err := known.of(e.node)
	var info *crdvalidation.CELTypeInfo
	if err == nil {
		info, err = typed.context.TypeInfo()
	}
	if info == nil {
		e.Failure = failure(fmt.Sprintf("the schema gives this rule no type to work on: %v", err))
		return e
	}
	if server < Newest {
		server.resize(info.Schema, info.DeclType, e.node.Parent == nil)
	}
	optional := e.node.XValidations[e.Index].OptionalOldSelf
	result := compilation{
		text: e.Text, isMessage: e.IsMessage, optionalOldSelf: optional != nil && *optional, self: info.DeclType, server: server, stored: stored,
	}.result()
	// Below an unbounded list, a rule runs on as many values as fit in a request, with commas between them.
	runs := uint64(celconfig.MaxRequestSizeBytes / (info.DeclType.MinSerializedSize + 1))
	switch {
	case e.IsMessage:
		runs = 1
	case typed.context.MaxCardinality != nil:
		runs = *typed.context.MaxCardinality
	}
	e.Cost, e.Failure = multiplyCosts(result.cost, runs), result.failure
	return e
}

func rulePath(n *schema.Node, index int, key string) string {
	return fmt.Sprintf("%s.x-kubernetes-validations[%d].%s", n.Source(), index, key)
}
