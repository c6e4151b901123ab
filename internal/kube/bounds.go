package kube

import (
	"slices"
	"sort"

	celconfig "k8s.io/apiserver/pkg/apis/cel"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/schema"
)

// Bound is a limit on the size of a field.
type Bound struct {
	// Field is the path in an object, as in ".spec.hosts[*]".
	Field string
	// Keyword is maxItems, maxProperties or maxLength.
	Keyword string
	// Current is the schema's own limit, or nil if the field is unbounded.
	Current *int64
	// Max is the limit that fits, together with the other bounds of its Advice.
	Max int64

	at schema.Path
}

// Advice says what makes an expression cost too much.
type Advice struct {
	// Causes are the fields whose size drives the cost: the unbounded ones, or, if bounding those is not
	// enough, also those whose limit is too loose. Their Max is unset.
	Causes []Bound
	// Bounds bring the cost within budget when all are applied. With one bound, its Max is the largest
	// that fits. It is empty if no bounds help, and the expression itself must change.
	Bounds []Bound
}

// Values that suit most real fields: a DNS name or label, and a modest list.
const (
	usualLength = 253
	shortLength = 63
	usualCount  = 32
)

// Advise finds bounds that would solve an OverBudget or OverTotalBudget problem on the server that reported it.
// It compiles the expressions some dozens of times.
func (p Problem) Advise(server Version) Advice {
	if p.Kind != OverBudget && p.Kind != OverTotalBudget {
		return Advice{}
	}
	search := boundSearch{server: server, budget: RuleBudget, expressions: p.Expressions}
	if p.Kind == OverTotalBudget {
		search.budget, search.others = SchemaBudget, p.Cost
		for _, e := range p.Expressions {
			search.others -= e.Cost
		}
	}
	all := search.drivers()
	unbounded := slices.DeleteFunc(slices.Clone(all), func(b Bound) bool { return b.Current != nil })
	// A bound on metadata.name must be declared, which other tools take badly, so it comes after the author's own fields.
	own := slices.DeleteFunc(slices.Clone(unbounded), func(b Bound) bool { return b.at.IsName() })
	for _, causes := range slices.CompactFunc([][]Bound{own, unbounded, all}, func(a, b []Bound) bool { return len(a) == len(b) }) {
		if bounds := search.fit(causes); bounds != nil {
			return Advice{Causes: causes, Bounds: bounds}
		}
	}
	return Advice{}
}

type boundSearch struct {
	server      Version
	expressions []Expression
	// others is the cost of the expressions that count against the budget and are not searched.
	others, budget uint64
}

func (s boundSearch) cost(bounds []Bound) uint64 {
	root := s.expressions[0].root()
	for _, b := range bounds {
		root = b.applyTo(root)
	}
	total := s.others
	for _, e := range s.expressions {
		total = addCosts(total, e.in(root, s.server).Cost)
	}
	return total
}

// drivers returns the fields whose size has any effect on the cost.
func (s boundSearch) drivers() []Bound {
	var candidates []Bound
	seen := map[string]bool{}
	for _, e := range s.expressions {
		for _, b := range e.sizedFields() {
			if key := b.at.String(); !seen[key] {
				seen[key] = true
				candidates = append(candidates, b)
			}
		}
	}
	small := withMax(candidates, 2)
	base := s.cost(small)
	var drivers []Bound
	for i, b := range candidates {
		trial := slices.Clone(small)
		trial[i].Max = 1000
		if s.cost(trial) > base {
			drivers = append(drivers, b)
		}
	}
	return drivers
}

// fit prefers few bounds, as long as they stay generous.
func (s boundSearch) fit(causes []Bound) []Bound {
	var lengths, counts []Bound
	for _, b := range causes {
		if b.Keyword == "maxLength" {
			lengths = append(lengths, b)
		} else {
			counts = append(counts, b)
		}
	}
	for _, try := range []struct {
		fixed, free []Bound
		least       int64
	}{
		{nil, lengths, usualLength},
		{nil, counts, usualCount},
		{withMax(lengths, usualLength), counts, usualCount},
		{withMax(lengths, shortLength), counts, 1},
		{withMax(counts, 1), lengths, 1},
	} {
		with := func(n int64) []Bound { return append(withMax(try.free, n), try.fixed...) }
		if len(try.free) == 0 || s.cost(with(try.least)) > s.budget {
			continue
		}
		more := sort.Search(int(celconfig.MaxRequestSizeBytes), func(i int) bool { return s.cost(with(try.least+int64(i)+1)) > s.budget })
		return slices.DeleteFunc(with(try.least+int64(more)), func(b Bound) bool { return b.Current != nil && b.Max == *b.Current })
	}
	return nil
}

// withMax never loosens a limit that the schema has.
func withMax(bounds []Bound, n int64) []Bound {
	out := slices.Clone(bounds)
	for i := range out {
		out[i].Max = n
		if current := out[i].Current; current != nil {
			out[i].Max = min(n, *current)
		}
	}
	return out
}

var objectNamePath = schema.Properties("metadata", "name")

// sizedFields returns the lists and maps above the expression, and the lists, maps and strings below it that it may read.
func (e Expression) sizedFields() []Bound {
	rule, err := celexpr.Parse(e.Text)
	if err != nil {
		return nil
	}
	var bounds []Bound
	add := func(n *schema.Node) {
		b := Bound{Field: n.Path.Unquoted(), at: n.Path}
		switch {
		case n.IsList():
			b.Keyword, b.Current = "maxItems", n.MaxItems
		case n.AdditionalProperties != nil:
			b.Keyword, b.Current = "maxProperties", n.MaxProperties
		case n.Type == "string" && (len(n.Enum) == 0 || n.MaxLength != nil), n.XIntOrString:
			b.Keyword, b.Current = "maxLength", n.MaxLength
		default:
			return
		}
		bounds = append(bounds, b)
	}
	for _, n := range e.node.Lineage() {
		add(n.Parent)
	}
	selected := selectedFields(e.Text)
	e.node.Walk(func(n *schema.Node) bool {
		if n != e.node && n.Step().Kind == schema.Property {
			isSelected := slices.ContainsFunc(selected, func(field string) bool { return celexpr.PropertyName(field) == n.Step().Name })
			if !isSelected || slices.Equal(n.Path, objectNamePath[:1]) {
				return false
			}
		}
		add(n)
		return true
	})
	if e.node.Parent == nil && rule.DependsOn(objectNamePath) {
		bounds = append(bounds, Bound{Field: objectNamePath.Unquoted(), Keyword: "maxLength", at: objectNamePath})
	}
	return bounds
}

// WithDeclaredName returns a copy of a root schema that declares metadata.name, and all else that the server would add.
// Servers before 1.37 price the name by its maxLength only in such a schema.
func WithDeclaredName(root *schema.Props) *schema.Props {
	for _, path := range []schema.Path{
		schema.Properties("apiVersion"), schema.Properties("kind"), objectNamePath, schema.Properties("metadata", "generateName"),
	} {
		root = schema.Edited(root, path, func(props *schema.Props) { props.Type = "string" })
	}
	return schema.Edited(root, objectNamePath[:1], func(props *schema.Props) { props.Type = "object" })
}

func (b Bound) applyTo(root *schema.Props) *schema.Props {
	if b.at.IsName() {
		root = WithDeclaredName(root)
	}
	return schema.Edited(root, b.at, func(props *schema.Props) {
		switch b.Keyword {
		case "maxItems":
			props.MaxItems = &b.Max
		case "maxProperties":
			props.MaxProperties = &b.Max
		default:
			props.MaxLength = &b.Max
		}
	})
}
