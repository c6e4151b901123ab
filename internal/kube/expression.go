package kube

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	apiequality "k8s.io/apimachinery/pkg/api/equality"

	"github.com/namesake/namesake/internal/schema"
)

// The server's limits on estimated cost.
const (
	// RuleBudget limits one expression, times the number of values that it can run on.
	RuleBudget = crdvalidation.StaticEstimatedCostLimit
	// SchemaBudget limits the sum over the schema of one version.
	SchemaBudget = crdvalidation.StaticEstimatedCRDCostLimit
)

// Expression is a CEL rule or its messageExpression, with the server's estimate of its cost.
type Expression struct {
	// Path leads to the expression in the v1 manifest.
	Path string
	// Field is the node that carries the rule, as in ".spec.pools[*]". It is "" for the root.
	Field string
	// Index is the rule's place in that node's x-kubernetes-validations.
	Index int
	// Rule is the text of the rule, also when IsMessage is set.
	Rule string
	// IsMessage is set when this is the rule's messageExpression.
	IsMessage bool
	// Text is the expression itself.
	Text string
	Cost uint64

	// Failure is set if the expression does not compile.
	Failure *CompileError

	node *schema.Node
}

// expressionProblems compiles and prices the rules of a schema as the given server does. Its paths start at the schema.
// installed is the cluster's CRD, or nil.
func expressionProblems(v *apiextensionsv1.CustomResourceDefinitionVersion, installed *apiextensionsv1.CustomResourceDefinition, server Version) []Problem {
	root := schema.OfVersion(v)
	if !schema.HasRules(root) {
		return nil
	}
	stored, unchanged := map[string]bool{}, false
	if installed != nil {
		for _, old := range installed.Spec.Versions {
			unchanged = unchanged || old.Name == v.Name && apiequality.Semantic.DeepEqual(schema.OfVersion(&old), root)
			for n := range schema.Root(schema.OfVersion(&old)).WithRules() {
				for _, rule := range n.XValidations {
					stored[rule.Rule], stored[rule.MessageExpression] = true, true
				}
			}
		}
	}
	var problems []Problem
	var affordable []Expression
	var total uint64
	types := ruleTypes{}
	for n := range schema.Root(root).WithRules() {
		for _, e := range types.expressions(n, server, stored) {
			p := Problem{Path: e.Path, Expressions: []Expression{e}}
			switch {
			case e.Failure != nil:
				p.Kind, p.Message = DoesNotCompile, e.Failure.detail
				p.Since = server.firstServer(func(later Version) bool { return e.in(e.root(), later).Failure == nil })
			case e.Cost > RuleBudget && !unchanged:
				p.Kind, p.Cost = OverBudget, e.Cost
				p.Message = "estimated " + e.key() + " cost exceeds budget by " + factor(e.Cost, RuleBudget)
				p.Since = server.firstServer(func(later Version) bool { return e.in(e.root(), later).Cost <= RuleBudget })
			default:
				// An expression that is refused by itself stays out of the total, which would only echo it.
				affordable, total = append(affordable, e), addCosts(total, e.Cost)
				continue
			}
			problems = append(problems, p)
		}
	}
	if total > SchemaBudget {
		since := server.firstServer(func(later Version) bool { return totalCost(root, later) <= SchemaBudget })
		slices.SortStableFunc(affordable, func(a, b Expression) int { return cmp.Compare(b.Cost, a.Cost) })
		// The server too names only expressions that take a hundredth of the budget.
		if cheap := slices.IndexFunc(affordable, func(e Expression) bool { return e.Cost < SchemaBudget/100 }); cheap >= 0 {
			affordable = affordable[:max(cheap, 1)]
		}
		problems = append(problems, Problem{
			Kind: OverTotalBudget, Path: affordable[0].Path, Expressions: affordable, Cost: total, Since: since,
			Message: "estimated cost of all rules of the schema exceeds budget by " + factor(total, SchemaBudget),
		})
	}
	return problems
}

func totalCost(root *schema.Props, server Version) (total uint64) {
	types := ruleTypes{}
	for n := range schema.Root(root).WithRules() {
		for _, e := range types.expressions(n, server, nil) {
			total = addCosts(total, e.Cost)
		}
	}
	return total
}

func (e Expression) key() string {
	if e.IsMessage {
		return "messageExpression"
	}
	return "rule"
}

// root returns the whole schema that the expression is in.
func (e Expression) root() *schema.Props {
	n := e.node
	for n.Parent != nil {
		n = n.Parent
	}
	return n.Props
}

// in compiles the expression again, in another form of its schema or for another server.
func (e Expression) in(root *schema.Props, server Version) Expression {
	e.node = schema.Root(root).At(e.node.Path)
	return ruleTypes{}.compile(e, server, false)
}

// firstServer returns the first server after this one on which a condition holds, or 0.
func (v Version) firstServer(holds func(later Version) bool) Version {
	// Most faults are faults everywhere, and each look compiles the expression.
	if !holds(LastKnown) {
		return 0
	}
	for later := v + 1; later <= LastKnown; later++ {
		if holds(later) {
			return later
		}
	}
	return 0
}

func factor(cost, budget uint64) string {
	switch f := float64(cost) / float64(budget); {
	case f > 100:
		return "a factor of more than 100"
	case f < 1.5:
		return fmt.Sprintf("%.0f%%", math.Ceil((f-1)*100))
	default:
		return fmt.Sprintf("a factor of %.1f", f)
	}
}

func addCosts(a, b uint64) uint64 {
	if sum, carry := bits.Add64(a, b, 0); carry == 0 {
		return sum
	}
	return math.MaxUint64
}

func multiplyCosts(a, b uint64) uint64 {
	if high, low := bits.Mul64(a, b); high == 0 {
		return low
	}
	return math.MaxUint64
}
