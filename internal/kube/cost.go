package kube

import (
	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/namesake/namesake/internal/schema"
)

// The server's limits on the cost that rules really have when they run. They are a tenth of its limits on the estimates.
const (
	// RunLimit stops one run of one expression, and refuses the write.
	RunLimit = celconfig.PerCallLimit
	// WriteLimit does the same for all the runs that one write causes.
	WriteLimit = celconfig.RuntimeCELCostBudget
)

// PricedExpressions returns all the CEL expressions of a schema, with the costs that the server estimates for them.
func PricedExpressions(root *schema.Props, server Version) []Expression {
	var expressions []Expression
	types := ruleTypes{}
	for n := range schema.Root(root).WithRules() {
		expressions = append(expressions, types.expressions(n, server, nil)...)
	}
	return expressions
}
