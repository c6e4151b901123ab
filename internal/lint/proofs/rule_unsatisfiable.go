package proofs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

// Unsatisfiable is a field or an enum value that no write can use. Package lint reports the bounds that plainly cross.
var Unsatisfiable = finding.Rule{
	ID: "unsatisfiable", Severity: finding.Warning,
	Summary: "No object can set a field, or use one of its enum values.",
	Doc: "The server accepts a minimum above the maximum, a bound that does not fit the integer format, a pattern that no allowed string matches, " +
		"and rules that contradict each other, a default or an enum. It then refuses every object that sets the field, or uses that value.\n\n" +
		"Correct one of the two sides. A field or value that one rule bans by name, as when a shared type is narrowed, is left alone.",
}

// hasObjectKeywords reports whether an object has keywords that tie its fields to each other.
func hasObjectKeywords(n *schema.Props) bool {
	return len(n.Properties) > 0 && (len(n.OneOf) > 0 || len(n.AnyOf) > 0 || n.Not != nil || n.MaxProperties != nil)
}

// hasValueKeywords reports whether a string, a number or a list has keywords that may contradict each other in a way
// that comparing bounds does not show: an allOf, a format beside a pattern or a length, or several items that must differ.
func hasValueKeywords(n *schema.Props) bool {
	return len(n.Properties) == 0 && len(n.AllOf) > 0 ||
		n.Type == "string" && n.Format != "" && (n.Pattern != "" || n.MaxLength != nil) ||
		n.XListType != nil && *n.XListType != "atomic" && n.MinItems != nil && *n.MinItems > 1
}

// checkUnsatisfiable goes from the leaves up, because what makes a field unusable may make its parents so too.
func (a *analysis) checkUnsatisfiable() {
	var bans []*canonical.Check
	for _, n := range slices.Backward(a.constrained) {
		a.checkFormatBounds(n)
		a.checkEmptyPattern(n)
		rules := a.rulesOf(n)
		if hasObjectKeywords(n.Props) || hasValueKeywords(n.Props) || slices.ContainsFunc(rules, func(r *rule) bool { return !r.passesWithAllFields() }) {
			u := &usability{analysis: a, node: n, rules: rules, value: a.prover().ValueAt(n.Path), bans: bans}
			u.check()
			bans = u.bans
		}
	}
}

// passesWithAllFields reports whether a rule is true of an object that has every field, as rules that only ask for
// fields are. Such a rule keeps nothing from being used.
func (r *rule) passesWithAllFields() bool {
	var isTrue func(x ast.Expr) bool
	isTrue = func(x ast.Expr) bool {
		parts := celexpr.Parts(x)
		switch functionOf(x) {
		case operators.LogicalOr:
			return isTrue(parts[0]) || isTrue(parts[1])
		case operators.LogicalAnd:
			return isTrue(parts[0]) && isTrue(parts[1])
		}
		return functionOf(x) == operators.Has
	}
	// A rule that compares with the old value says nothing about a create.
	return isTrue(r.expr()) || r.parsed.UsesOldSelf() && !r.hasOptionalOldSelf()
}

// use is something that an object may want to do: have a value at a node, or have this enum value there.
type use struct {
	node *schema.Node
	// enumValue is a string or an integer, or nil.
	enumValue any
	// isState is set for an enum value that transition rules must lead to.
	isState bool
}

func (u use) String() string {
	switch {
	case u.enumValue != nil:
		return fmt.Sprintf("%s can never be %s", nameOf(u.node.Path), canonical.JSON(u.enumValue))
	case u.node.Parent == nil:
		return "no object is valid"
	}
	return nameOf(u.node.Path) + " can never be set"
}

// usability is the search for what the constraints of one node keep from being used, there or below.
type usability struct {
	*analysis
	node  *schema.Node
	rules []*rule
	value prove.Value
	// bans are the constraints, here and further down, that exclude something by themselves and so on purpose.
	bans []*canonical.Check
}

// constraints returns the node's checks that can tie one field to another, and those of hasValueKeywords.
func (u *usability) constraints() []*canonical.Check {
	keywords := []canonical.Keyword{canonical.Rule, canonical.OneOf, canonical.AnyOf, canonical.Not, canonical.MaxProperties}
	hasMore := hasValueKeywords(u.node.Props)
	if hasMore && u.node.Type != "integer" {
		keywords = append(keywords, canonical.Format, canonical.Unique)
	}
	return slices.DeleteFunc(slices.Clone(u.value.Checks), func(c *canonical.Check) bool {
		isInAllOf := hasMore && strings.HasPrefix(c.Source, u.value.Source+".allOf[")
		return !isInAllOf && !slices.Contains(keywords, c.Keyword)
	})
}

// reads returns what the node's constraints depend on.
func (u *usability) reads() []celexpr.Read {
	var reads []celexpr.Read
	for _, r := range u.rules {
		reads = append(reads, r.parsed.Reads...)
	}
	if hasObjectKeywords(u.node.Props) {
		for _, child := range u.node.Children() {
			reads = append(reads, celexpr.Read{Path: schema.Path{child.Step()}, Shallow: true})
		}
	}
	return reads
}

// uses lists the node itself, the optional fields that its constraints read, and their enum values, parents first.
func (u *usability) uses() []use {
	var named []any
	for _, r := range u.rules {
		for _, x := range r.exprs {
			if text, ok := stringLiteral(x); ok {
				named = append(named, text)
			} else if number, ok := intLiteral(x); ok {
				named = append(named, number)
			}
		}
	}
	nodes := []*schema.Node{u.node}
	for _, read := range u.reads() {
		n, path := u.node, read.Path
		if list := u.node.At(path); list != nil && list.IsList() && !read.Shallow && len(enumValues(list.Child(schema.Step{Kind: schema.Each}))) > 0 {
			path = path.Each()
		}
		for _, step := range path {
			n = childOf(n, step)
			if n != nil && !slices.ContainsFunc(nodes, func(known *schema.Node) bool { return slices.Equal(known.Path, n.Path) }) {
				nodes = append(nodes, n)
			}
		}
	}
	var fields, values []use
	for _, n := range nodes {
		if n == u.node || n.IsOptional() || n.Step().IsEach() {
			fields = append(fields, use{node: n})
		}
		// Below the node itself, one value stands for all those that no rule names.
		hasUnnamed := false
		for _, value := range enumValues(n) {
			if isNamed := slices.Contains(named, value); isNamed || !hasUnnamed || n == u.node {
				isState := slices.ContainsFunc(u.rules, func(r *rule) bool { return r.leadsFromOtherState(n, value) })
				values = append(values, use{n, value, isState})
				hasUnnamed = hasUnnamed || !isNamed
			}
		}
	}
	return append(fields, values...)
}

// condition says that a value of the node under search has the use.
func (u *usability) condition(wanted use) encode.Condition {
	path := wanted.node.Path[len(u.node.Path):]
	switch {
	case wanted.isState:
		// That an object may stay in a state does not help if none can enter it.
		return encode.Newly(encode.Below(path, encode.OneOf(wanted.enumValue)))
	case wanted.enumValue != nil:
		return encode.Below(path, encode.OneOf(wanted.enumValue))
	}
	return encode.Below(path)
}

func (u *usability) isImpossible(wanted use, waived []*canonical.Check) bool {
	return u.admits(u.value, "", waived, u.condition(wanted)) == prove.Impossible
}

func (u *usability) check() {
	uses, subject := u.uses(), "uses:"
	var conditions []encode.Condition
	for _, wanted := range uses {
		conditions = append(conditions, u.condition(wanted))
		subject += " " + wanted.node.Path[len(u.node.Path):].String() + "=" + canonical.JSON(wanted.enumValue)
	}
	outcomes := u.admitsEach(u.value, subject, nil, conditions)
	var impossible []use
	for i, wanted := range uses {
		isImplied := slices.ContainsFunc(impossible, func(known use) bool {
			return known.enumValue == nil && wanted.node.Path.HasPrefix(known.node.Path)
		})
		// What stays impossible without this node's constraints is the fault of a node further down.
		if outcomes[i] == prove.Impossible && !isImplied && !u.isImpossible(wanted, u.constraints()) {
			impossible = append(impossible, wanted)
		}
	}
	if len(impossible) == 0 {
		return
	}
	u.findBans(impossible)
	// A ban also excludes what goes with the banned thing, such as the settings of a banned mode.
	impossible = slices.DeleteFunc(impossible, func(wanted use) bool { return len(u.bans) > 0 && !u.isImpossible(wanted, u.bans) })
	for _, wanted := range impossible {
		u.reportUse(wanted)
	}
}

func (u *usability) reportUse(wanted use) {
	// The culprits are the constraints without which the use is possible. If no single one is, all are to blame.
	all := u.constraints()
	culprits := slices.DeleteFunc(slices.Clone(all), func(c *canonical.Check) bool { return u.isImpossible(wanted, []*canonical.Check{c}) })
	waived := culprits[:min(1, len(culprits))]
	if len(culprits) == 0 {
		culprits, waived = all, all
	}
	rules := slices.DeleteFunc(slices.Clone(u.rules), func(r *rule) bool { return !slices.Contains(culprits, checkOf(u.prover(), r)) })
	if slices.ContainsFunc(rules, func(r *rule) bool { return r.reported }) {
		return
	}
	var facts, names []string
	for _, c := range culprits {
		facts = append(facts, c.ID)
		if c.Keyword != canonical.Rule {
			names = append(names, "the "+string(c.Keyword))
		}
	}
	for _, r := range rules {
		names = append(names, "the rule "+r.title())
	}
	c := u.newCause(Unsatisfiable, append(facts, lastField(wanted.node.Path), canonical.JSON(wanted.enumValue))...)
	// The proof is the solver's. The server's part is to refuse an object that passes everything else.
	answer := u.ask(u.prover(), c, encode.At(u.node.Path, u.condition(wanted)).Waiving(waived...), u.refusedFor(wanted, u.node.Path, waived))
	if answer.Outcome != prove.Confirmed {
		return
	}
	for _, r := range rules {
		r.reported = true
	}
	u.report(c, fault{
		path: wanted.node.Path, source: culprits[0].Source, steps: answer.Steps, message: wanted.String() + u.likelyCause(rules),
		consequence: fmt.Sprintf("No such object passes %s on %s, together with the rest of the schema.", strings.Join(slices.Compact(names), " and "), nameOf(u.node.Path)),
		advice: func() string {
			return u.advise(u.fixes(wanted, rules), u.allowsEverything(wanted), "Correct the constraint or the fields that it reads, or remove what cannot be used.")
		},
	})
}

// refusedFor confirms an example that has a use, and that the server refuses only for these checks at path.
func (a *analysis) refusedFor(wanted use, path schema.Path, checks []*canonical.Check) func(encode.Example) []finding.Step {
	return func(example encode.Example) []finding.Step {
		values := wanted.node.Path.Values(example.Object)
		if len(values) == 0 || wanted.enumValue != nil && !slices.Contains(values, wanted.enumValue) {
			return nil
		}
		history := a.prover().NewHistory()
		errs, ok := history.Submit(example)
		errs = slices.DeleteFunc(errs, kube.RulesSkipped)
		isExpected := func(err *field.Error) bool {
			return slices.ContainsFunc(checks, func(c *canonical.Check) bool { return prove.ErrorOf(c, path, field.ErrorList{err}) != nil })
		}
		// A junction that fails also reports the errors of its closest branch.
		isJunction := slices.ContainsFunc(checks, func(c *canonical.Check) bool { return len(c.Branches) > 0 || strings.Contains(c.Source, ".allOf[") })
		if !ok || !slices.ContainsFunc(errs, isExpected) || !isJunction && slices.ContainsFunc(errs, func(err *field.Error) bool { return !isExpected(err) }) {
			return nil
		}
		return history.Steps()
	}
}

func (u *usability) likelyCause(rules []*rule) string {
	for _, r := range rules {
		if _, misspelt := r.withEnumValuesCorrected(); misspelt != "" {
			return ", because " + misspelt
		}
	}
	return ""
}

// fixes undo the usual causes: a misspelt enum value, a missing has(), && for ||, a default, and a rule that states what is forbidden.
func (u *usability) fixes(wanted use, rules []*rule) []fix {
	var fixes []fix
	for _, r := range rules {
		if corrected, _ := r.withEnumValuesCorrected(); corrected != "" {
			fixes = append(fixes, fix{replaceRule(r, corrected)})
		}
		if len(r.unguarded) > 0 {
			fixes = append(fixes, fix{replaceRule(r, r.guarded())})
		}
		for _, x := range slices.Backward(r.exprs) {
			if functionOf(x) != operators.LogicalAnd {
				continue
			}
			if other, ok := withOtherOperator(x); ok {
				fixes = append(fixes, fix{replaceRule(r, r.rewritten(map[int64]celexpr.Expr{x.ID(): other}))})
			}
		}
	}
	for _, read := range u.reads() {
		if n := u.node.At(read.Path); n != nil && n.Default != nil && read.Shallow {
			fixes = append(fixes, fix{{
				node: n, change: func(p *schema.Props) { p.Default = nil },
				instruction: fmt.Sprintf("The default of %s makes it always present. Remove \"default: %s\", or its +kubebuilder:default marker, and let the controller fill it in.",
					nameOf(n.Path), shortened(string(n.Default.Raw))),
				breaks: "new objects no longer get that value.",
			}})
		}
	}
	if wanted.node == u.node && wanted.enumValue == nil {
		var all fix
		for _, r := range rules {
			negated := celexpr.Not(printed(r.expr()))
			if functionOf(r.expr()) == operators.LogicalNot {
				negated = printed(celexpr.Parts(r.expr())[0])
			}
			all = append(all, replaceRule(r, negated.Text))
		}
		fixes = append(fixes, all)
		for _, one := range all {
			fixes = append(fixes, fix{one})
		}
	}
	return fixes
}

// allowsEverything returns the test of a fix: the use is possible, and so is every other that depended on it.
func (u *usability) allowsEverything(wanted use) func(trial) bool {
	return func(fixed trial) bool {
		value := u.withFix(fixed.fix).ValueAt(u.node.Path)
		return !slices.ContainsFunc(u.uses(), func(other use) bool {
			depends := other.node.Path.HasPrefix(wanted.node.Path)
			return depends && u.admits(value, "", nil, u.condition(other)) != prove.Plausible
		})
	}
}
