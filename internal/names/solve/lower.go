package solve

import (
	"cmp"
	"slices"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/suggest"
)

// maxVariants bounds the ways through one template, which double with each "or".
const maxVariants = 64

const uidPattern = `^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`

// lowering turns a template into variants over the nodes of one schema.
type lowering struct {
	root          *node
	minor         int
	clusterScoped bool
	// spellOut makes a variant of each word of a oneof, which is otherwise one open piece.
	spellOut bool
	// fromZero counts an ordinal as derived even while its bound is zero.
	fromZero bool
}

func (l lowering) template(t template.Template) ([]variant, error) {
	variants := []variant{{}}
	for _, part := range t {
		choices, err := l.part(part)
		if err != nil {
			return nil, err
		}
		var longer []variant
		for _, v := range variants {
			for _, choice := range choices {
				if next := v.then(choice); next.possible() {
					longer = append(longer, next)
				}
			}
		}
		if variants = longer; len(variants) > maxVariants {
			return nil, invalid("Split it into several declarations.", "the template has more than %d alternatives", maxVariants)
		}
	}
	return variants, nil
}

func only(p *piece, conditions ...condition) []variant { return []variant{{row{p}, conditions}} }

func open(part template.Part, d domain) []variant {
	return only(&piece{kind: openPiece, text: template.Template{part}.String(), values: d})
}

func (l lowering) part(part template.Part) ([]variant, error) {
	switch p := part.(type) {
	case template.Literal:
		return only(&piece{text: p.Text}), nil
	case template.Field:
		if template.Unconstrainable(p.Path) {
			d, err := l.unseen(p)
			return open(p, d), err
		}
		n, err := l.seen(p)
		if err != nil {
			return nil, err
		}
		return only(&piece{kind: fieldPiece, field: n}, reaching(n)...), nil
	case template.Or:
		return l.or(p)
	case template.Ordinal:
		return l.ordinal(p)
	case template.OneOf:
		if !l.spellOut && len(p.Words) > 1 {
			return open(p, words(p.Words...)), nil
		}
		var variants []variant
		for _, word := range slices.Compact(slices.Sorted(slices.Values(p.Words))) {
			variants = append(variants, only(&piece{text: word})...)
		}
		return variants, nil
	case template.Generated:
		exactly := must(language("^" + p.Class() + "*$").Intersect(must(automata.Length(p.Length, p.Length))))
		return open(p, domain{exactly, p.Length}), nil
	case template.Param:
		return open(p, l.like(p.Like, p.Max)), nil
	case template.Filtered:
		// Which word is the longest after such a filter depends on the word.
		l.spellOut = l.spellOut || slices.ContainsFunc(p.Filters, func(f template.Filter) bool { return !keepsLength(f) && f.Kind != template.Cut })
		variants, err := l.template(p.Inner)
		for i := range variants {
			for _, f := range p.Filters {
				variants[i].pieces = filtered(f, variants[i].pieces)
			}
		}
		return variants, err
	}
	return nil, invalid("", "the template has a part that is not understood")
}

func (l lowering) seen(f template.Field) (*node, error) {
	n, err := l.root.field(f.Path)
	if err == nil && (f.Like != "" || f.Max != 0) {
		return nil, invalid("Give the field a MaxLength or a Pattern instead.", "like= and max= describe values that admission cannot see, and it sees %s", f.Path)
	}
	return n, err
}

func (l lowering) like(name string, limit int) domain {
	t, _ := target.Lookup(cmp.Or(name, "Label"), l.minor) // naming.Parse has checked the name.
	d := domain{language(t.Syntax.Pattern), cmp.Or(limit, t.Max, endless)}
	if t.Syntax.Qualified {
		d.chars = must(d.chars.Intersect(language(qualifiedPattern)))
	}
	return d
}

func (l lowering) unseen(f template.Field) (domain, error) {
	assumed := l.like(f.Like, f.Max)
	if f.Path[0].Name == "status" {
		n, err := l.root.field(f.Path)
		switch {
		case err != nil:
			return domain{}, err
		case f.Like == "" && n.isInteger():
			return domain{language(naturalPattern), cmp.Or(f.Max, n.authored.most)}, nil
		case f.Like == "" && len(n.schema.Enum) > 0 && !n.authored.nonEmpty().isEmpty():
			return n.authored.nonEmpty().and(domain{n.authored.chars, cmp.Or(f.Max, endless)}), nil
		}
		return domain{assumed.chars, min(assumed.most, n.authored.most)}, nil
	}
	switch path := f.Path.String(); {
	case path == ".metadata.namespace" && l.clusterScoped:
		return domain{}, invalid("Use a {param ...} for a namespace that comes from elsewhere.", "a cluster-scoped resource has no .metadata.namespace")
	case path == ".metadata.namespace":
		return assumed, nil
	case path == ".metadata.uid":
		return anything().and(domain{language(uidPattern), endless}), nil
	case path == ".metadata.generation":
		return domain{language(naturalPattern), cmp.Or(f.Max, digits(1<<63-1))}, nil
	default:
		help := suggest.Hint(path, []string{".metadata.name", ".metadata.namespace", ".metadata.uid", ".metadata.generation"})
		return domain{}, invalid(cmp.Or(help, "Templates read the name, namespace, uid and generation. Use a {param ...} for other metadata."), "unknown field %s", path)
	}
}

func (l lowering) or(p template.Or) ([]variant, error) {
	fallbacks, err := l.template(p.Fallback)
	if err != nil {
		return nil, err
	}
	if template.Unconstrainable(p.Field.Path) {
		d, err := l.unseen(p.Field)
		return append(open(p.Field, d), fallbacks...), err
	}
	n, err := l.seen(p.Field)
	if err != nil {
		return nil, err
	}
	variants := only(&piece{kind: fieldPiece, field: n}, choosing(set, n)...)
	without := []variant{{conditions: choosing(unset, n)}}
	for _, collection := range n.collections() {
		without = append(without, variant{conditions: choosing(vacant, collection)})
	}
	for _, missing := range without {
		for _, fallback := range fallbacks {
			variants = append(variants, missing.then(fallback))
		}
	}
	return variants, nil
}

func (l lowering) ordinal(p template.Ordinal) ([]variant, error) {
	below := func(bound int64) domain { return domain{language(naturalPattern), digits(max(bound, 1) - 1)} }
	if p.Path == nil {
		return open(p, below(int64(p.Count))), nil
	}
	n, err := l.root.field(p.Path)
	if err != nil {
		return nil, err
	}
	if !n.isInteger() {
		return nil, invalid("", "the bound of an ordinal must be an integer, and %s is %s", p.Path, typeName(n.schema))
	}
	_, hi := integerRange(n.schema)
	if template.Unconstrainable(p.Path) {
		return open(p, below(hi)), nil
	}
	conditions := reaching(n)
	if !l.fromZero {
		conditions = append(conditions, condition{positive, n})
	}
	return only(&piece{kind: ordinalPiece, field: n, values: below(hi)}, conditions...), nil
}
