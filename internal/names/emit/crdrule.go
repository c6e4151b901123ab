package emit

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/wording"
	"github.com/namesake/namesake/internal/schema"
)

// crdRule is a celRule as a CRD holds it.
//
// The server forgives a stored violator only while a rule's whole node is unchanged, and before 1.33 never on a status
// write, so the rule does the forgiving itself. One validation can check both creates and updates, with an optional
// oldSelf. But the server does not know the size of anything inside that, so a rule with a loop takes two.
type crdRule struct {
	celRule
	message, fieldPath string
	// lacksDefault accepts an update of an object that was persisted without a default which the rule reads. It is false if there is none.
	lacksDefault celexpr.Expr
	// single says that one validation does both checks. Otherwise form is the index of the form of updates that is in use.
	single bool
	form   int
}

func newCRDRule(v *limit.Version, base *schema.Props, c limit.Constraint, skippedForms int) *crdRule {
	r := &crdRule{celRule: translate(c, anchorFor(v.Root, c), false), message: wording.Message(c)}
	r.fieldPath = fieldPathFor(schema.Root(base).At(r.anchor.Path), c)
	r.lacksDefault = storedLacksDefault(v, c, r.anchor)
	r.single = r.canBeSingle() && skippedForms == 0
	r.form = max(0, min(skippedForms, len(r.updates)-1))
	return r
}

func (r *crdRule) canBeSingle() bool {
	return r.createOrUpdate != nil && r.lacksDefault.Text == celexpr.False.Text
}

func (r *crdRule) hasCheaperForm() bool { return r.single || r.form+1 < len(r.updates) }

func (r *crdRule) useCheaperForm() {
	if r.single {
		r.single = false
	} else {
		r.form++
	}
}

// withTersePatterns returns the rule with its patterns in their cheapest spelling, or nil if they have that already.
func (r *crdRule) withTersePatterns() *crdRule {
	terse := *r
	terse.celRule = translate(r.Constraint, r.anchor, true)
	if terse.holds.Text == r.holds.Text {
		return nil
	}
	terse.single, terse.form = terse.canBeSingle(), 0
	return &terse
}

// freezes reports whether the form in use keeps a stored violator from adding to a list or map with keys, where another would not.
func (r *crdRule) freezes() bool { return r.keyed != nil && r.form > 0 && !r.hasCheaperForm() }

// validation is one entry of x-kubernetes-validations, and says which writes it checks.
type validation struct {
	rule               *crdRule
	onCreate, onUpdate bool
}

func (r *crdRule) validations() []validation {
	if r.single {
		return []validation{{rule: r, onCreate: true, onUpdate: true}}
	}
	validations := []validation{{rule: r, onCreate: true}}
	if len(r.updates) > 0 {
		validations = append(validations, validation{rule: r, onUpdate: true})
	}
	return validations
}

func (v validation) entry() apiextensionsv1.ValidationRule {
	r := v.rule
	entry := apiextensionsv1.ValidationRule{Message: r.message, FieldPath: r.fieldPath}
	switch {
	case v.onCreate && v.onUpdate:
		entry.Rule = r.createOrUpdate.Text
	case v.onCreate:
		entry.Rule = celexpr.Or(celexpr.Atom(celexpr.OldSelf).Call("hasValue"), r.holds).Text
	default:
		// A write that leaves the lists alone skips the loops, so that no stored object is too large to be deleted.
		entry.Rule = celexpr.Or(r.skipsForms, r.updates[r.form], r.lacksDefault).Text
	}
	if v.onCreate {
		entry.OptionalOldSelf = new(true)
	}
	return entry
}

// validationID is how the server's problems point to a validation: by its node and its place among that node's validations.
type validationID struct {
	field string
	index int
}

// withRules returns a copy of the schema that has the rules in their current forms, and says where each went.
func withRules(base *schema.Props, rules []*crdRule) (*schema.Props, map[validationID]validation) {
	root, placed := base, map[validationID]validation{}
	for _, r := range rules {
		root = schema.Edited(root, r.anchor.Path, func(s *schema.Props) {
			for _, v := range r.validations() {
				placed[validationID{r.anchor.Path.Unquoted(), len(s.XValidations)}] = v
				s.XValidations = append(slices.Clip(s.XValidations), v.entry())
			}
		})
	}
	return root, placed
}
