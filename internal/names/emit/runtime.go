package emit

import (
	"cmp"
	"math"
	"slices"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/schema"
)

// longestName is the most characters that a string is taken to have when rules run. A longer one makes no valid name.
const longestName = target.MaxPrefix

// sizedNodes returns the lists, maps and strings whose size can add to the rule's cost, outermost first. metadata.name is not among them.
func (r *crdRule) sizedNodes(root *schema.Props) []*schema.Node {
	var sized []*schema.Node
	add := func(n *schema.Node) {
		isSized := n.IsList() || n.IsMap() || n.Type == "string" && len(n.Enum) == 0 && !n.Path.IsName()
		if isSized && !slices.ContainsFunc(sized, func(known *schema.Node) bool { return slices.Equal(known.Path, n.Path) }) {
			sized = append(sized, n)
		}
	}
	anchor := schema.Root(root).At(r.anchor.Path)
	for _, n := range anchor.Lineage() {
		add(n)
	}
	// Unlike the constraint, the parser also knows what a macro in "when" reads of each item.
	parsed, err := celexpr.Parse(r.holds.Text)
	if err != nil {
		return sized
	}
	for _, read := range parsed.Reads {
		n := anchor
		for _, step := range read.Path {
			if n.IsMap() {
				step = schema.Step{Kind: schema.Each}
			}
			n = n.Child(step)
			if n == nil {
				break
			}
			add(n)
		}
	}
	return sized
}

// sizeKeyword returns the keyword that bounds a list, map or string, and the place of its value.
func sizeKeyword(props *schema.Props) (string, **int64) {
	switch props.Type {
	case "array":
		return "maxItems", &props.MaxItems
	case "object":
		return "maxProperties", &props.MaxProperties
	}
	return "maxLength", &props.MaxLength
}

// sizeOf returns the bound of a list, map or string, or math.MaxInt64 if it has none.
func sizeOf(n *schema.Node) int64 {
	if _, bound := sizeKeyword(n.Props); *bound != nil {
		return **bound
	}
	return math.MaxInt64
}

func withSize(root *schema.Props, path schema.Path, size int64) *schema.Props {
	return schema.Edited(root, path, func(props *schema.Props) {
		_, bound := sizeKeyword(props)
		*bound = &size
	})
}

// overRunLimit returns the validations that the server could stop when they run on an object that is filled to its
// bounds. If only their sum is too high, it returns them all, the costliest first, and sumOnly.
//
// It leaves out the rules on an unbounded list or map. Those that the server installs take linear time, and only
// tens of thousands of items can stop them.
func (w *versionWriter) overRunLimit(base *schema.Props, rules []*crdRule) (over []validation, sumOnly bool) {
	// The server's estimate allows four bytes for a character, but the cost of a run counts characters.
	inCharacters := func(length int64) int64 { return (min(length, longestName) + 3) / 4 }
	var bounded []*crdRule
	realistic := withSize(kube.WithDeclaredName(base), w.version.ObjectName.Path, inCharacters(longestName))
	for _, r := range rules {
		nodes := r.sizedNodes(base)
		collections := slices.DeleteFunc(slices.Clone(nodes), func(n *schema.Node) bool { return n.Type == "string" })
		if len(collections) == 0 || slices.ContainsFunc(collections, func(n *schema.Node) bool { return sizeOf(n) == math.MaxInt64 }) {
			continue
		}
		bounded = append(bounded, r)
		for _, n := range nodes {
			if n.Type == "string" {
				realistic = withSize(realistic, n.Path, inCharacters(sizeOf(n)))
			}
		}
	}
	if len(bounded) == 0 {
		return nil, false
	}

	root, placed := withRules(realistic, bounded)
	expressions := kube.PricedExpressions(root, w.options.Server())
	slices.SortStableFunc(expressions, func(a, b kube.Expression) int { return cmp.Compare(b.Cost, a.Cost) })
	var all []validation
	var onCreate, onUpdate uint64
	for _, e := range expressions {
		v, ours := placed[validationID{e.Field, e.Index}]
		// The server refuses to install what is over its budget, and fit deals with that.
		if !ours || e.Cost > kube.RuleBudget {
			continue
		}
		runs := uint64(1)
		for _, collection := range v.rule.anchor.Collections() {
			runs *= uint64(max(1, sizeOf(schema.Root(base).At(collection.Path))))
		}
		if e.Cost/max(1, runs) > kube.RunLimit {
			over = append(over, v)
		}
		if v.onCreate {
			onCreate += e.Cost
		}
		if v.onUpdate {
			onUpdate += e.Cost
		}
		all = append(all, v)
	}
	if len(over) == 0 && max(onCreate, onUpdate) > kube.WriteLimit {
		return all, true
	}
	return over, false
}

// lowerRunCost moves rules to cheaper forms until no write within the schema's bounds can be stopped for their cost.
// It returns the rules for which no form achieves that.
func (w *versionWriter) lowerRunCost(base *schema.Props) []*crdRule {
	for {
		over, sumOnly := w.overRunLimit(base, w.rules)
		var stuck []*crdRule
		changed := false
		for _, v := range over {
			// Each form holds the check itself, so none helps if that alone is stopped.
			checkIsOver := !sumOnly && slices.Contains(over, validation{rule: v.rule, onCreate: true})
			switch {
			case sumOnly && changed:
			case v.onUpdate && v.rule.hasCheaperForm() && !checkIsOver:
				v.rule.useCheaperForm()
				changed = true
			case !slices.Contains(stuck, v.rule):
				stuck = append(stuck, v.rule)
			}
		}
		if !changed {
			return stuck
		}
	}
}
