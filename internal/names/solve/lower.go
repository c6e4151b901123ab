package solve

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/schema"
	"github.com/namesake/namesake/internal/suggest"
)

// maxVariants bounds the ways through one template, which double with each "or".
const maxVariants = 64

const uidPattern = `^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`

// lowering turns a template into variants over the fields of one schema. It is the template.Visitor that does so for each part.
type lowering struct {
	fields        *fieldTree
	server        kube.Version
	clusterScoped bool
	// readsNamespace says that the limits go into an admission policy, which sees metadata.namespace.
	readsNamespace bool
	// spellOut makes a variant of each word of a oneof, which is otherwise one unknown piece.
	spellOut bool
	// ignoreZeroBound counts an ordinal as derived even while its bound is zero.
	ignoreZeroBound bool
}

// lowered is the ways in which one part can turn out, or why it cannot be used.
type lowered struct {
	variants []limit.Variant
	err      error
}

func (l lowering) template(t template.Template) ([]limit.Variant, error) {
	variants := []limit.Variant{{}}
	for _, part := range t {
		choices := template.Visit(part, l)
		if choices.err != nil {
			return nil, choices.err
		}
		var longer []limit.Variant
		for _, v := range variants {
			for _, choice := range choices.variants {
				if next := v.Then(choice); possible(next) {
					longer = append(longer, next)
				}
			}
		}
		variants = longer
		if len(variants) > maxVariants {
			return nil, invalid("Split it into several declarations.", "the template has more than %d alternatives", maxVariants)
		}
	}
	return variants, nil
}

func only(p *limit.Piece, conditions ...limit.Condition) lowered {
	return lowered{variants: []limit.Variant{{Pieces: limit.Pieces{p}, Conditions: conditions}}}
}

func unknown(part template.Part, d limit.Domain) lowered {
	return only(&limit.Piece{Kind: limit.UnknownPiece, Text: template.Template{part}.String(), Part: part, Values: d})
}

func (l lowering) Literal(p template.Literal) lowered { return only(&limit.Piece{Text: p.Text}) }

func (l lowering) Param(p template.Param) lowered { return unknown(p, l.like(p.Like, p.Max)) }

func (l lowering) Field(p template.Field) lowered {
	if l.cannotSee(p.Path) {
		d, err := l.unconstrainable(p)
		return lowered{unknown(p, d).variants, err}
	}
	field, err := l.field(p)
	if err != nil {
		return lowered{err: err}
	}
	return only(&limit.Piece{Kind: limit.FieldPiece, Field: field}, limit.Reaching(field)...)
}

func (l lowering) OneOf(p template.OneOf) lowered {
	if !l.spellOut && len(p.Words) > 1 {
		return unknown(p, limit.Words(p.Words...))
	}
	var variants []limit.Variant
	for _, word := range slices.Compact(slices.Sorted(slices.Values(p.Words))) {
		variants = append(variants, limit.Variant{Pieces: limit.Pieces{{Text: word}}})
	}
	return lowered{variants: variants}
}

func (l lowering) Generated(p template.Generated) lowered {
	exactly := limit.Must(limit.Language("^" + p.Class() + "*$").Intersect(limit.Must(automata.Length(p.Length, p.Length))))
	return unknown(p, limit.Domain{Chars: exactly, MaxLength: p.Length})
}

func (l lowering) Filtered(p template.Filtered) lowered {
	// Which word is the longest after such a filter depends on the word.
	l.spellOut = l.spellOut || slices.ContainsFunc(p.Filters, func(f template.Filter) bool { return !keepsLength(f) && f.Kind != template.Cut })
	variants, err := l.template(p.Inner)
	for i := range variants {
		for _, f := range p.Filters {
			variants[i].Pieces = variants[i].Pieces.Filtered(f)
		}
	}
	return lowered{variants, err}
}

// cannotSee reports whether a field's value is unknown to whatever enforces the name's limits.
func (l lowering) cannotSee(path schema.Path) bool {
	return template.Unconstrainable(path) && (!path.IsNamespace() || !l.readsNamespace || l.clusterScoped)
}

func (l lowering) field(f template.Field) (*limit.Field, error) {
	n, err := l.fields.leaf(f.Path)
	// The assumptions about a namespace are for the CRD. They may stay while a project only warns.
	if err == nil && (f.Like != "" || f.Max != 0) && !f.Path.IsNamespace() {
		return nil, invalid("Give the field a MaxLength or a Pattern instead.", "like= and max= describe values that a CRD cannot limit, and it can limit %s", f.Path)
	}
	return n, err
}

func (l lowering) like(name string, maxLength int) limit.Domain {
	t, _ := target.Lookup(cmp.Or(name, "Label"), l.server) // names.Parse has checked the name.
	d := limit.Domain{Chars: limit.Language(t.Syntax.Pattern), MaxLength: cmp.Or(maxLength, t.Max, limit.Unbounded)}
	if t.Syntax.Qualified {
		d.Chars = limit.Must(d.Chars.Intersect(limit.Language(limit.QualifiedPattern)))
	}
	return d
}

// unconstrainable returns the values that are assumed for a field that admission cannot constrain.
func (l lowering) unconstrainable(f template.Field) (limit.Domain, error) {
	assumed := l.like(f.Like, f.Max)
	if f.Path[0].Name == "status" {
		n, err := l.fields.leaf(f.Path)
		switch {
		case err != nil:
			return limit.Domain{}, err
		case f.Like == "" && n.IsInteger():
			return limit.Domain{Chars: limit.Language(limit.NaturalPattern), MaxLength: cmp.Or(f.Max, n.Authored.MaxLength)}, nil
		case f.Like == "" && len(n.Enum) > 0 && !n.Authored.NonEmpty().IsEmpty():
			return n.Authored.NonEmpty().And(limit.Domain{Chars: n.Authored.Chars, MaxLength: cmp.Or(f.Max, limit.Unbounded)}), nil
		}
		return limit.Domain{Chars: assumed.Chars, MaxLength: min(assumed.MaxLength, n.Authored.MaxLength)}, nil
	}
	switch path := f.Path.String(); {
	case path == ".metadata.namespace" && l.clusterScoped:
		return limit.Domain{}, invalid("Use a {param ...} for a namespace that comes from elsewhere.", "a cluster-scoped resource has no .metadata.namespace")
	case path == ".metadata.namespace":
		return assumed, nil
	case path == ".metadata.uid":
		return limit.AnyString().And(limit.Domain{Chars: limit.Language(uidPattern), MaxLength: limit.Unbounded}), nil
	case path == ".metadata.generation":
		return limit.Domain{Chars: limit.Language(limit.NaturalPattern), MaxLength: cmp.Or(f.Max, limit.Digits(1<<63-1))}, nil
	default:
		help := suggest.Hint(path, []string{".metadata.name", ".metadata.namespace", ".metadata.uid", ".metadata.generation"})
		return limit.Domain{}, invalid(cmp.Or(help, "Templates read the name, namespace, uid and generation. Use a {param ...} for other metadata."), "unknown field %s", path)
	}
}

func (l lowering) Or(p template.Or) lowered {
	fallbacks, err := l.template(p.Fallback)
	if err != nil {
		return lowered{err: err}
	}
	if l.cannotSee(p.Field.Path) {
		given := l.Field(p.Field)
		return lowered{append(given.variants, fallbacks...), given.err}
	}
	n, err := l.field(p.Field)
	if err != nil {
		return lowered{err: err}
	}
	variants := only(&limit.Piece{Kind: limit.FieldPiece, Field: n}, choosing(limit.Set, n)...).variants
	without := []limit.Variant{{Conditions: choosing(limit.Unset, n)}}
	for _, collection := range n.Collections() {
		without = append(without, limit.Variant{Conditions: choosing(limit.NoItems, collection)})
	}
	for _, missing := range without {
		for _, fallback := range fallbacks {
			variants = append(variants, missing.Then(fallback))
		}
	}
	return lowered{variants: variants}
}

// ordinalPatterns has the numbers from 0 on, and those from 1 on.
var ordinalPatterns = [2]string{limit.NaturalPattern, `^[1-9][0-9]*$`}

func (l lowering) Ordinal(p template.Ordinal) lowered {
	upTo := func(last int64) limit.Domain {
		return limit.Domain{Chars: limit.Language(ordinalPatterns[p.From]), MaxLength: limit.Digits(max(last, 0))}
	}
	if p.Path == nil {
		return unknown(p, upTo(int64(p.From+p.Count-1)))
	}
	bound, err := l.fields.leaf(p.Path)
	if err != nil {
		return lowered{err: withMinusHint(err, p.Path)}
	}
	if !bound.IsInteger() {
		return lowered{err: invalid("", "the bound of an ordinal must be an integer, and %s is %s", p.Path, typeName(bound.Props))}
	}
	// Any number above 2e18 has as many digits as the largest int64, and this one leaves room for the offset.
	values := upTo(min(greatestRead(bound), 2e18) + int64(p.LastOffset()))
	if template.Unconstrainable(p.Path) {
		return unknown(p, values)
	}
	piece, conditions := &limit.Piece{Kind: limit.OrdinalPiece, Field: bound, Ordinal: p, Values: values}, limit.Reaching(bound)
	if !l.ignoreZeroBound {
		conditions = append(conditions, piece.HasOrdinals())
	}
	return only(piece, conditions...)
}

// greatestRead returns the greatest value that the controller can read from an integer field.
func greatestRead(field *limit.Field) int64 {
	_, greatest := limit.IntegerRange(field.Props)
	if field.Optional {
		return max(greatest, 0)
	}
	return greatest
}

var endsInMinus = regexp.MustCompile(`-([0-9]+)$`)

// withMinusHint helps the author who wrote {ordinal .spec.replicas-1}, which names the field "replicas-1".
func withMinusHint(err error, path schema.Path) error {
	if text := path.String(); endsInMinus.MatchString(text) {
		return invalid(fmt.Sprintf("To subtract, put spaces around the minus: {ordinal %s}.", endsInMinus.ReplaceAllString(text, " - $1")), "%v", err)
	}
	return err
}

// choosing returns the conditions for a test of a field that covers absent parents itself, as far as the nearest list or map.
func choosing(kind limit.ConditionKind, field *limit.Field) []limit.Condition {
	conditions := limit.Reaching(field)
	for len(conditions) > 0 && conditions[len(conditions)-1].Kind == limit.Present {
		conditions = conditions[:len(conditions)-1]
	}
	return append(conditions, limit.Condition{Kind: kind, Field: field})
}

// possible reports whether some admitted resource meets the variant's conditions.
func possible(v limit.Variant) bool {
	return !slices.ContainsFunc(v.Conditions, func(c limit.Condition) bool {
		alwaysThere := len(c.Field.OptionalTail()) == 0
		switch c.Kind {
		case limit.Set:
			return v.Has(limit.Unset, c.Field) || c.Field.Admitted.NonEmpty().IsEmpty()
		case limit.Unset:
			return alwaysThere && !c.Field.Admitted.Has("")
		case limit.NoItems:
			return v.Has(limit.ForEach, c.Field) || alwaysThere && c.Field.AlwaysHasItems()
		case limit.Positive:
			return greatestRead(c.Field) <= int64(-c.Offset)
		default:
			return false
		}
	})
}
