package policy

import (
	"fmt"
	"slices"

	registrationv1 "k8s.io/api/admissionregistration/v1"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/wording"
)

// purpose is all that one sort of policy has in common.
type purpose struct {
	// suffix ends the policy's name.
	suffix      string
	operations  []registrationv1.OperationType
	subresource string
	actions     []registrationv1.ValidationAction
	// onError says what becomes of a write for which the server gives up, as it does at a fixed cost.
	onError registrationv1.FailurePolicyType
	summary string
}

var (
	warn = []registrationv1.ValidationAction{registrationv1.Warn, registrationv1.Audit}
	deny = []registrationv1.ValidationAction{registrationv1.Deny}

	onCreate = []registrationv1.OperationType{registrationv1.Create}
	onUpdate = []registrationv1.OperationType{registrationv1.Update}

	warningOfWrites = &purpose{
		suffix: "warn", operations: slices.Concat(onCreate, onUpdate), actions: warn, onError: registrationv1.Fail,
		summary: "Warns of an object that would get an invalid name. The object is stored.",
	}
	warningOfScaling = &purpose{
		suffix: "warn-scale", operations: onUpdate, subresource: "scale", actions: warn, onError: registrationv1.Fail,
		summary: "Warns of scaling to a number that would make a name invalid. The number is stored.",
	}
	denyingCreates = &purpose{
		suffix: "create", operations: onCreate, actions: deny, onError: registrationv1.Fail,
		summary: "Refuses a new object that would get an invalid name.",
	}
	// No expression can catch the end of the cost budget, so only the failure policy can keep a large stored object writable.
	denyingUpdates = &purpose{
		suffix: "update", operations: onUpdate, actions: deny, onError: registrationv1.Ignore,
		summary: "Refuses an update that adds an invalid name. A stored object may keep those that it has.\n" +
			"Errors are ignored, so that an object which is too large to check can still be edited and deleted.",
	}
	denyingScaling = &purpose{
		suffix: "scale", operations: onUpdate, subresource: "scale", actions: deny, onError: registrationv1.Fail,
		summary: "Refuses scaling to a number that adds an invalid name.",
	}
)

// draft is the expressions of one policy for one version. It has no validations if the policy is not needed.
type draft struct {
	*purpose
	version     string
	conditions  []registrationv1.MatchCondition
	variables   []registrationv1.Variable
	validations []registrationv1.Validation
}

func (d *draft) require(e celexpr.Expr, rule emit.PolicyRule) {
	d.validations = append(d.validations, registrationv1.Validation{Expression: e.Text, Message: wording.Message(rule.Constraint)})
}

// define returns a variable, which it adds unless the draft has it. The server computes a variable only when it is read,
// and gives each its own cost limit.
func (d *draft) define(name string, e celexpr.Expr) celexpr.Expr {
	if variable := (registrationv1.Variable{Name: name, Expression: e.Text}); !slices.Contains(d.variables, variable) {
		d.variables = append(d.variables, variable)
	}
	return celexpr.Atom("variables." + name)
}

func warnOfWrites(version *limit.Version, rules []emit.PolicyRule) draft {
	d := draft{purpose: warningOfWrites, version: version.Name()}
	for _, rule := range rules {
		d.require(rule.Holds, rule)
	}
	d.skipIfStoredIsHuge(rules)
	return d
}

func denyCreates(version *limit.Version, rules []emit.PolicyRule) draft {
	d := draft{purpose: denyingCreates, version: version.Name()}
	for _, rule := range rules {
		d.require(rule.Holds, rule)
	}
	return d
}

func denyUpdates(version *limit.Version, rules []emit.PolicyRule) draft {
	d := draft{purpose: denyingUpdates, version: version.Name()}
	for _, rule := range rules {
		if slices.ContainsFunc(rule.Reads(), isMutable) {
			d.requireNoNewBadName(rule)
		}
	}
	d.skipIfUnchanged(rules)
	d.skipIfStoredIsHuge(rules)
	return d
}

// requireNoNewBadName adds the check that each bad name of the new object is one that the stored object had.
func (d *draft) requireNoNewBadName(rule emit.PolicyRule) {
	if rule.BadValues.Text == "" {
		if rule.HoldsOrFailedBefore.Text != "" {
			d.require(rule.HoldsOrFailedBefore, rule)
		}
		return
	}
	number := len(d.validations) + 1
	bad, stored := d.define(fmt.Sprint("bad", number), rule.BadValues), d.define(fmt.Sprint("storedBad", number), rule.StoredBadValues)
	value := celexpr.Atom("value")
	// The server charges "in" on a typed list by its length, and would give up at 1,000 bad values.
	allStored := bad.Call("all", value, celexpr.Compare(value, "in", celexpr.Call("dyn", stored)))
	e := celexpr.Or(celexpr.Compare(bad, "==", stored), allStored)
	hasOrdinal := rule.Test.Reads().Any(func(p *limit.Piece) bool { return p.Kind == limit.OrdinalPiece })
	if hasOrdinal && rule.HoldsOrFailedBefore.Text != "" {
		// An item whose ordinals lose a digit has another bad value, and yet no new name.
		e = celexpr.Or(e, rule.HoldsOrFailedBefore)
	}
	d.require(e, rule)
}
