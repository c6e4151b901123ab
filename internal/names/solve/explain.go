package solve

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/namesake/namesake/internal/names"
)

// explanation gathers reasons by field.
type explanation struct {
	limits []Limit
	// fields has the node of each limit that is about one field.
	fields map[string]*node
}

func (v *version) explain() []Limit {
	e := &explanation{fields: map[string]*node{}}
	for _, n := range v.names {
		if n.failed {
			continue
		}
		for _, p := range n.plans {
			e.addPlan(p)
		}
		if !n.constrains() {
			e.addUnconstrained(n)
		}
	}
	for i := range e.limits {
		e.summarize(&e.limits[i])
	}
	// metadata.name comes first, and sums after single fields.
	rank := func(l Limit) int {
		switch l.Field {
		case "metadata.name":
			return 0
		case "":
			return 3
		}
		return 1 + min(strings.Count(l.Field, " + "), 1)
	}
	slices.SortStableFunc(e.limits, func(a, b Limit) int { return rank(a) - rank(b) })
	return e.limits
}

func (n *name) reason() Reason {
	return Reason{Targets: n.As, Template: n.Template.String(), Short: n.Template.Short(), When: plain(n.When), Position: n.Position}
}

func (e *explanation) add(fields []*node, r Reason) {
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = field.String()
	}
	key := strings.Join(names, " + ")
	if len(fields) == 1 {
		e.fields[key] = fields[0]
	}
	i := slices.IndexFunc(e.limits, func(l Limit) bool { return l.Field == key })
	if i < 0 {
		i, e.limits = len(e.limits), append(e.limits, Limit{Field: key})
	}
	if !slices.ContainsFunc(e.limits[i].Reasons, func(known Reason) bool { return reflect.DeepEqual(known, r) }) {
		e.limits[i].Reasons = append(e.limits[i].Reasons, r)
	}
}

func (e *explanation) addUnconstrained(n *name) {
	r := n.reason()
	r.Arithmetic = "enforce=" + string(n.Enforce)
	if n.Fit == names.FitHash {
		r.Arithmetic = "fit=hash"
	}
	var pieces []*piece
	for _, v := range n.variants {
		pieces = append(pieces, v.pieces.find(isSeen)...)
	}
	for _, field := range fieldsOf(pieces) {
		e.add([]*node{field}, r)
	}
	if len(pieces) == 0 {
		e.add(nil, r)
	}
}

func (e *explanation) addPlan(p *plan) {
	base := p.name.reason()
	base.When, base.Arithmetic = p.whenInWords(), "any length"
	explained := map[*node]bool{}
	addFor := func(field *node, r Reason) {
		if !explained[field] && !field.isInteger() {
			r.Characters = strings.Join(traits(p.viable[field].chars, field.authored.nonEmpty().chars), ", ")
		}
		explained[field] = true
		if r.When == "" {
			r.When = p.needsBeyond(field)
		}
		e.add([]*node{field}, r)
	}
	for _, b := range p.budgets {
		r := base
		if len(b.seen().find(isCut)) > 0 && b.most() <= b.limit {
			base.Arithmetic = fmt.Sprintf("cut to %d of %d", b.most(), b.limit)
			continue
		}
		r.Arithmetic, r.MaxLength = b.arithmetic()
		if fields := fieldsOf(b.seen().find(isSeen)); len(fields) == 1 {
			addFor(fields[0], r)
			continue
		}
		if len(b.terms) > 0 || len(p.given) == 0 {
			e.add(fieldsOf(b.seen().find(isSeen)), r)
		}
		for _, field := range fieldsOf(b.seen().find(isField)) {
			if count, least := b.copies(field); count == 1 && !field.isInteger() {
				r.MaxLength = b.roomFor(field)
				r.Arithmetic = subtraction(b.limit, b.fixed, b.least()-b.fixed-least)
				addFor(field, r)
			}
		}
	}
	if p.name.Fit == names.FitExternal {
		base.Arithmetic = "fit=external"
	}
	for _, field := range fieldsOf(p.pieces.find(isField)) {
		if !explained[field] && (!field.isInteger() || base.Arithmetic != "any length" || len(p.budgets) == 0) {
			addFor(field, base)
		}
	}
	if len(p.budgets) == 0 && len(p.given) == 0 {
		e.add(nil, base)
	}
}

// needsBeyond names the last condition that a resource can fail while it has the field.
func (p *plan) needsBeyond(field *node) string {
	for _, c := range slices.Backward(p.conditions) {
		if c.node != field && !c.follows(field) {
			return c.node.String() + map[conditionKind]string{present: " is set", each: " has items", positive: " is above 0"}[c.kind]
		}
	}
	return ""
}

func (e *explanation) summarize(l *Limit) {
	for _, r := range l.Reasons {
		if r.When == "" && r.MaxLength > 0 && (l.MaxLength == 0 || r.MaxLength < l.MaxLength) {
			l.MaxLength = r.MaxLength
		}
	}
	switch field := e.fields[l.Field]; {
	case field != nil && field.takesKeywords() && len(field.shares) > 0:
		d := field.admitted
		if l.MaxLength > 0 {
			d.most = min(d.most, l.MaxLength)
		}
		if l.Summary = summary(field, d, field.authored.chars); d.most < endless {
			l.MaxLength = d.most
		}
	case l.MaxLength > 0 && field == nil:
		l.Summary = "at most " + characters(l.MaxLength) + " together"
		if slices.ContainsFunc(l.Reasons, func(r Reason) bool { return strings.Contains(r.Template, "{ordinal .") }) {
			l.Summary += ", with the digits of the last ordinal"
		}
	case l.MaxLength > 0 && field.isInteger():
		l.Summary = "at most " + strconv.Itoa(l.MaxLength) + " digits"
	case l.MaxLength > 0:
		l.Summary = "at most " + characters(l.MaxLength)
		if i := slices.IndexFunc(l.Reasons, func(r Reason) bool { return r.When == "" && r.Characters != "" }); i >= 0 {
			l.Summary += ", " + l.Reasons[i].Characters
		}
	case slices.ContainsFunc(l.Reasons, func(r Reason) bool { return r.When != "" && (r.MaxLength > 0 || r.Characters != "") }):
		l.Summary = "limited only under a condition"
	default:
		l.Summary = "no limit"
	}
}
