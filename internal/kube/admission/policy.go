package admission

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	registrationv1 "k8s.io/api/admissionregistration/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	serveradmission "k8s.io/apiserver/pkg/admission"
	policycel "k8s.io/apiserver/pkg/admission/plugin/cel"
	"k8s.io/apiserver/pkg/admission/plugin/webhook/predicates/rules"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/utils/ptr"

	"github.com/namesake/namesake/internal/kube"
)

// Policy is a ValidatingAdmissionPolicy with one of its bindings. The server's code matches the request,
// and compiles and runs the expressions within the server's cost limits. It is safe for concurrent use.
type Policy struct {
	// Name is that of the policy.
	Name string
	// Denies and Warns say what the binding does with a write that fails.
	Denies, Warns bool

	spec                    *registrationv1.ValidatingAdmissionPolicySpec
	conditions, validations policycel.ConditionEvaluator
}

// ErrUnsupportedPolicy is for a policy whose answer depends on more than the request, or on a feature that is not run here.
var ErrUnsupportedPolicy = errors.New("it has a selector, a parameter, a message expression or matchPolicy: Equivalent")

// NewPolicy compiles a policy as the given server does. Its error is ErrUnsupportedPolicy, or why the server refuses the policy.
func NewPolicy(policy *registrationv1.ValidatingAdmissionPolicy, binding *registrationv1.ValidatingAdmissionPolicyBinding, server kube.Version) (*Policy, error) {
	if !isSupported(&policy.Spec, &binding.Spec) {
		return nil, ErrUnsupportedPolicy
	}
	compiler, err := policycel.NewCompositedCompiler(server.PolicyEnvironment())
	if err != nil {
		return nil, err
	}
	var declarations policycel.OptionalVariableDeclarations
	for _, v := range policy.Spec.Variables {
		variable := expression{v.Name, v.Expression, []*cel.Type{cel.AnyType, cel.DynType}}
		if result := compiler.CompileAndStoreVariable(variable, declarations, environment.NewExpressions); result.Error != nil {
			return nil, fmt.Errorf("variable %s: %w", v.Name, result.Error)
		}
	}
	var conditions, expressions []policycel.ExpressionAccessor
	for _, c := range policy.Spec.MatchConditions {
		conditions = append(conditions, expression{text: c.Expression, results: []*cel.Type{cel.BoolType}})
	}
	for _, v := range policy.Spec.Validations {
		expressions = append(expressions, expression{text: v.Expression, results: []*cel.Type{cel.BoolType}})
	}
	p := &Policy{
		Name:        policy.Name,
		Denies:      slices.Contains(binding.Spec.ValidationActions, registrationv1.Deny),
		Warns:       slices.Contains(binding.Spec.ValidationActions, registrationv1.Warn),
		spec:        &policy.Spec,
		conditions:  compiler.CompileCondition(conditions, declarations, environment.NewExpressions),
		validations: compiler.CompileCondition(expressions, declarations, environment.NewExpressions),
	}
	if err := errors.Join(slices.Concat(p.conditions.CompilationErrors(), p.validations.CompilationErrors())...); err != nil {
		return nil, err
	}
	return p, nil
}

func isSupported(policy *registrationv1.ValidatingAdmissionPolicySpec, binding *registrationv1.ValidatingAdmissionPolicyBindingSpec) bool {
	hasMessageExpression := slices.ContainsFunc(policy.Validations, func(v registrationv1.Validation) bool { return v.MessageExpression != "" })
	if policy.ParamKind != nil || hasMessageExpression {
		return false
	}
	if narrower := binding.MatchResources; narrower != nil && (selects(narrower) || len(narrower.ResourceRules) > 0) {
		return false
	}
	match := policy.MatchConstraints
	return match != nil && !selects(match) && ptr.Deref(match.MatchPolicy, registrationv1.Equivalent) == registrationv1.Exact
}

// selects reports whether only some of the requests that the resource rules name are matched.
func selects(match *registrationv1.MatchResources) bool {
	byName := slices.ContainsFunc(match.ResourceRules, func(r registrationv1.NamedRuleWithOperations) bool { return len(r.ResourceNames) > 0 })
	return byName || len(match.ExcludeResourceRules) > 0 || match.NamespaceSelector.Size() > 0 || match.ObjectSelector.Size() > 0
}

// expression is CEL text in the form that the server's compiler takes.
type expression struct {
	name, text string
	results    []*cel.Type
}

func (e expression) GetName() string          { return e.name }
func (e expression) GetExpression() string    { return e.text }
func (e expression) ReturnTypes() []*cel.Type { return e.results }

// Write is a request that has passed the schema, as a policy sees it.
type Write struct {
	Resource schema.GroupVersionResource
	// Subresource is "status", "scale" or empty.
	Subresource string
	// Object is the Object of the Result. Stored is that of Admitter.Read, or nil for a create.
	Object, Stored map[string]any
}

// Failures returns the message of each validation that the write fails. A server that denies shows only the first.
func (p *Policy) Failures(w Write) []string {
	request := w.attributes()
	matches := slices.ContainsFunc(p.spec.MatchConstraints.ResourceRules, func(r registrationv1.NamedRuleWithOperations) bool {
		return (&rules.Matcher{Rule: r.RuleWithOperations, Attr: request}).Matches()
	})
	if !matches {
		return nil
	}
	results := evaluate(p.conditions, w.Resource, request, celconfig.RuntimeCELCostBudgetMatchConditions)
	if slices.ContainsFunc(results, func(r policycel.EvaluationResult) bool { return r.EvalResult == types.False }) {
		return nil
	}
	// An error in a match condition takes the place of the validations.
	if !slices.ContainsFunc(results, func(r policycel.EvaluationResult) bool { return r.Error != nil }) {
		results = evaluate(p.validations, w.Resource, request, celconfig.RuntimeCELCostBudget)
	}
	errorsFail := ptr.Deref(p.spec.FailurePolicy, registrationv1.Fail) == registrationv1.Fail
	var failures []string
	for i, result := range results {
		switch {
		case result.Error != nil && errorsFail:
			failures = append(failures, result.Error.Error())
		case result.Error != nil || result.EvalResult == types.True:
		case p.spec.Validations[i].Message == "":
			failures = append(failures, "failed expression: "+p.spec.Validations[i].Expression)
		default:
			failures = append(failures, p.spec.Validations[i].Message)
		}
	}
	return failures
}

// evaluate returns a result for each expression, or one error if together they exceed the budget.
func evaluate(expressions policycel.ConditionEvaluator, resource schema.GroupVersionResource, request *serveradmission.VersionedAttributes, budget int64) []policycel.EvaluationResult {
	review := policycel.CreateAdmissionRequest(request, metav1.GroupVersionResource(resource), metav1.GroupVersionKind(request.VersionedKind))
	results, _, err := expressions.ForInput(context.Background(), request, review, policycel.OptionalVariableBindings{}, nil, budget)
	if err != nil {
		return []policycel.EvaluationResult{{Error: err}}
	}
	return results
}

func (w Write) attributes() *serveradmission.VersionedAttributes {
	object := &unstructured.Unstructured{Object: w.Object}
	operation := serveradmission.Create
	var stored runtime.Object
	if w.Stored != nil {
		operation, stored = serveradmission.Update, &unstructured.Unstructured{Object: w.Stored}
	}
	kind := object.GroupVersionKind()
	return &serveradmission.VersionedAttributes{
		Attributes: serveradmission.NewAttributesRecord(object, stored, kind, object.GetNamespace(), object.GetName(),
			w.Resource, w.Subresource, operation, nil, false, nil),
		VersionedKind:      kind,
		VersionedObject:    serveradmission.NewLazyObject(object),
		VersionedOldObject: serveradmission.NewLazyObject(stored),
	}
}
