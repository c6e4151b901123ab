package kube

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	celgo "github.com/google/cel-go/cel"
	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	apiequality "k8s.io/apimachinery/pkg/api/equality"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"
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

	failure string
	root    *apiextensions.JSONSchemaProps
	at      schemaPath
}

// expressionProblems compiles and prices the rules of a schema as the given server does. Its paths are internal ones.
func expressionProblems(s versionSchema, prev *apiextensions.CustomResourceDefinition, server Version) []Problem {
	loader, unchanged := storedExpressions{}, false
	if prev != nil {
		loader = storedIn(prev)
		old, err := apiextensions.GetSchemaForVersion(prev, s.version)
		unchanged = err == nil && old != nil && apiequality.Semantic.DeepEqual(old.OpenAPIV3Schema, s.root)
	}
	var problems []Problem
	var affordable []Expression
	var total uint64
	for _, node := range nodesWithRules(s.root) {
		for _, e := range node.compile(server, loader) {
			e.Path, e.root = s.path+e.Path, s.root
			p := Problem{Path: e.Path, Expressions: []Expression{e}}
			switch {
			case e.failure != "":
				p.Kind, p.Message = DoesNotCompile, e.failure
				p.Since = e.firstServer(server, func(later Expression) bool { return later.failure == "" })
			case e.Cost > RuleBudget && !unchanged:
				p.Kind, p.Cost = OverBudget, e.Cost
				p.Message = "estimated " + e.key() + " cost exceeds budget by " + factor(e.Cost, RuleBudget)
				p.Since = e.firstServer(server, func(later Expression) bool { return later.Cost <= RuleBudget })
			default:
				// An expression that is refused by itself stays out of the total, which would only echo it.
				affordable, total = append(affordable, e), addCosts(total, e.Cost)
				continue
			}
			problems = append(problems, p)
		}
	}
	if total > SchemaBudget {
		slices.SortStableFunc(affordable, func(a, b Expression) int { return cmp.Compare(b.Cost, a.Cost) })
		// The server too names only expressions that take a hundredth of the budget.
		if cheap := slices.IndexFunc(affordable, func(e Expression) bool { return e.Cost < SchemaBudget/100 }); cheap >= 0 {
			affordable = affordable[:max(cheap, 1)]
		}
		problems = append(problems, Problem{
			Kind: OverTotalBudget, Path: affordable[0].Path, Expressions: affordable, Cost: total,
			Message: "estimated cost of all rules of the schema exceeds budget by " + factor(total, SchemaBudget),
		})
	}
	return problems
}

func (e Expression) key() string {
	if e.IsMessage {
		return "messageExpression"
	}
	return "rule"
}

// in compiles the expression again, in another form of its schema or for another server.
func (e Expression) in(root *apiextensions.JSONSchemaProps, server Version) Expression {
	root = e.at.edited(root, func(s *apiextensions.JSONSchemaProps) { s.XValidations = s.XValidations[e.Index : e.Index+1] })
	results := nodeAt(root, e.at).compile(server, storedExpressions{})
	if e.IsMessage {
		return results[len(results)-1]
	}
	return results[0]
}

// firstServer returns the first server after this one on which the expression is ok, or 0.
func (e Expression) firstServer(server Version, ok func(Expression) bool) Version {
	if server == Newest || !ok(e.in(e.root, Newest)) {
		return 0
	}
	for server++; server < Newest && !ok(e.in(e.root, server)); {
		server++
	}
	return server
}

// compile returns the node's expressions, each rule before its messageExpression, with paths from the schema's root.
func (n ruleNode) compile(server Version, stored storedExpressions) []Expression {
	var results []compiledRule
	info, err := n.context.TypeInfo()
	if err == nil && info != nil {
		if server < Newest {
			server.resize(info.Schema, info.DeclType, len(n.at) == 0)
		}
		results, err = compileRules(info, server, stored)
	}
	var expressions []Expression
	for i, rule := range n.schema.XValidations {
		e := Expression{Path: n.at.rulePath(i, "rule"), Field: n.at.field(), Index: i, Rule: rule.Rule, Text: rule.Rule, at: n.at}
		if i >= len(results) {
			e.failure = fmt.Sprintf("the schema gives this rule no type to work on: %v", err)
			expressions = append(expressions, e)
			continue
		}
		// Below an unbounded list, the rule runs on as many values as fit in a request, with commas between them.
		runs := uint64(celconfig.MaxRequestSizeBytes / (info.DeclType.MinSerializedSize + 1))
		if n.context.MaxCardinality != nil {
			runs = *n.context.MaxCardinality
		}
		result := results[i]
		e.Cost, e.failure = multiplyCosts(result.cost, runs), result.failure
		expressions = append(expressions, e)
		if rule.MessageExpression != "" && result.failure == "" {
			e.Path, e.IsMessage, e.Text = n.at.rulePath(i, "messageExpression"), true, rule.MessageExpression
			e.Cost, e.failure = result.messageCost, result.messageFailure
			expressions = append(expressions, e)
		}
	}
	return expressions
}

// storedExpressions lets expressions that the cluster already holds use every function that its server has.
type storedExpressions map[string]bool

func storedIn(crd *apiextensions.CustomResourceDefinition) storedExpressions {
	stored := storedExpressions{}
	for _, s := range schemasOf(crd) {
		for _, node := range nodesWithRules(s.root) {
			for _, rule := range node.schema.XValidations {
				stored[rule.Rule], stored[rule.MessageExpression] = true, true
			}
		}
	}
	return stored
}

func (s storedExpressions) RuleEnv(set *environment.EnvSet, expression string) *celgo.Env {
	if s[expression] {
		return set.StoredExpressionsEnv()
	}
	return set.NewExpressionsEnv()
}

func (s storedExpressions) MessageExpressionEnv(set *environment.EnvSet, expression string) *celgo.Env {
	return s.RuleEnv(set, expression)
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
