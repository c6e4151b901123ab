package emit

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/schema"
)

// The bounds that are advised, the most generous first: round numbers, and the lengths of a DNS name and of a DNS label.
var (
	roomyCounts  = []int64{1000, 500, 256, 100, 64, 32, 16}
	tightCounts  = []int64{10, 8, 4, 2}
	usualLengths = []int64{target.MaxPrefix, target.MaxWord}
)

const noBoundHelps = "No bound on a field helps. Use enforce=policy, whose cost the server does not estimate, or simplify the template or its condition."

// bounds is a change to a schema that makes rules cheaper.
type bounds struct {
	// nodes get count as their maxItems or maxProperties, or length as their maxLength.
	nodes         []*schema.Node
	count, length int64
	// nameSchema declares metadata.name, which older servers otherwise price as a string of any length.
	nameSchema bool
}

func (b bounds) sizeFor(n *schema.Node) int64 {
	if n.Type == "string" {
		return b.length
	}
	return b.count
}

// advice returns, for each of the rules, what the author can do so that all of them fit the cost budget and the
// limits at run time, in forms that draw no warning.
func (w *versionWriter) advice(base *schema.Props, costly []*crdRule) map[*crdRule]string {
	search := boundSearch{writer: w, base: base}
	for _, r := range w.rules {
		if !slices.Contains(costly, r) {
			search.others = append(search.others, r)
		}
	}
	advice := map[*crdRule]string{}
	var curable []*crdRule
	for _, r := range costly {
		advice[r] = noBoundHelps
		if alone := search.of(r); alone.fits(alone.with(slices.Min(tightCounts), slices.Min(usualLengths), true)) {
			curable = append(curable, r)
		}
	}
	if b, found := search.of(curable...).find(); found {
		for _, r := range curable {
			advice[r] = b.String()
		}
	}
	return advice
}

// boundSearch looks for bounds with which some rules fit.
type boundSearch struct {
	writer *versionWriter
	base   *schema.Props
	// rules are those to make fit. The others count only towards the budget of the whole schema.
	rules, others []*crdRule
}

// of returns the search for these rules, each in its cheapest form that draws no warning.
func (s boundSearch) of(rules ...*crdRule) boundSearch {
	s.rules = nil
	for _, r := range rules {
		cheapest := *r
		cheapest.single, cheapest.form = false, max(0, len(r.updates)-1)
		if cheapest.freezes() {
			cheapest.form--
		}
		s.rules = append(s.rules, &cheapest)
	}
	return s
}

// with returns the bounds for all nodes that the rules depend on, and that are not that small already.
func (s boundSearch) with(count, length int64, nameSchema bool) bounds {
	b := bounds{count: count, length: length, nameSchema: nameSchema}
	for _, r := range s.rules {
		for _, n := range r.sizedNodes(s.base) {
			if sizeOf(n) > b.sizeFor(n) && !slices.ContainsFunc(b.nodes, func(known *schema.Node) bool { return slices.Equal(known.Path, n.Path) }) {
				b.nodes = append(b.nodes, n)
			}
		}
	}
	return b
}

func (s boundSearch) fits(b bounds) bool {
	root := s.base
	for _, n := range b.nodes {
		root = withSize(root, n.Path, b.sizeFor(n))
	}
	if b.nameSchema {
		root = withDeclaredName(root, s.writer.version.ObjectName)
	}
	amended, placed := withRules(root, slices.Concat(s.rules, s.others))
	var total uint64
	for _, e := range kube.PricedExpressions(amended, s.writer.options.Server()) {
		if e.Cost <= kube.RuleBudget {
			total += e.Cost
		} else if v, ours := placed[validationID{e.Field, e.Index}]; ours && slices.Contains(s.rules, v.rule) {
			return false
		}
	}
	if total > kube.SchemaBudget {
		return false
	}
	over, _ := s.writer.overRunLimit(root, s.rules)
	return len(over) == 0
}

// find prefers roomy lists to all else, then a schema without metadata.name, which some tools take badly, and then long strings.
func (s boundSearch) find() (bounds, bool) {
	if len(s.rules) == 0 {
		return bounds{}, false
	}
	for _, counts := range [][]int64{roomyCounts, tightCounts} {
		var best bounds
		for _, nameSchema := range []bool{false, true} {
			for _, length := range usualLengths {
				i := sort.Search(len(counts), func(i int) bool { return s.fits(s.with(counts[i], length, nameSchema)) })
				if i < len(counts) && counts[i] > best.count {
					best = s.with(counts[i], length, nameSchema)
				}
				if best.count >= slices.Min(roomyCounts) {
					return s.withoutNeedless(best), true
				}
			}
		}
		if best.count > 0 {
			return s.withoutNeedless(best), true
		}
	}
	return bounds{}, false
}

// withoutNeedless drops the bounds that the rules fit without, the innermost first.
func (s boundSearch) withoutNeedless(b bounds) bounds {
	for i := len(b.nodes) - 1; i >= 0; i-- {
		fewer := b
		fewer.nodes = slices.Delete(slices.Clone(b.nodes), i, i+1)
		if s.fits(fewer) {
			b = fewer
		}
	}
	return b
}

func (b bounds) String() string {
	var limits, sentences []string
	for _, n := range b.nodes {
		keyword, _ := sizeKeyword(n.Props)
		limits = append(limits, fmt.Sprintf("%s a %s of at most %d", n.Path.Dotless(), keyword, b.sizeFor(n)))
	}
	if len(limits) > 0 {
		sentences = append(sentences, "Give "+finding.List(limits)+".")
	}
	if b.nameSchema {
		sentences = append(sentences, "Declare the length of metadata.name with --name-schema, or crd:nameSchema=true for namesake-gen.")
	}
	return strings.Join(append(sentences, "Or use enforce=policy, which needs no bounds."), " ")
}
