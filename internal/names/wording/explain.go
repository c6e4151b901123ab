package wording

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/schema"
)

// VersionLimits explains the constraints of one version.
type VersionLimits struct {
	Version string  `json:"version"`
	Limits  []Limit `json:"limits"`
}

// Limit is all that the declarations ask of one field, or of several fields together.
type Limit struct {
	// Field is "metadata.name", or a sum such as "metadata.name + spec.pools[*].name". It is empty
	// for names that no field of the resource goes into.
	Field string `json:"field"`
	// Summary gives the limits that a resource with default values meets, and says so if they do not always hold:
	// "at most 54 characters, a letter first, no dots".
	Summary string `json:"summary"`
	// MaxLength is the length limit that always holds, or 0.
	MaxLength int `json:"maxLength,omitempty"`
	// DefaultMaxLength is the length limit of a resource with default values, or 0 if that is no shorter than MaxLength.
	DefaultMaxLength int      `json:"defaultMaxLength,omitempty"`
	Reasons          []Reason `json:"reasons"`
}

// Reason is one declaration's share in a Limit.
type Reason struct {
	// Targets is the declaration's "as".
	Targets []string `json:"targets"`
	// Template is in full, and Short is for people: "{name}-headless".
	Template string `json:"template"`
	Short    string `json:"-"`
	// Arithmetic is "63 - 9 = 54", or says why there is none: "fit=hash".
	Arithmetic string `json:"arithmetic"`
	// MaxLength is the result of the arithmetic, or 0.
	MaxLength int `json:"maxLength,omitempty"`
	// Characters is what the declaration asks of the field's characters: "a letter first, no dots".
	Characters string `json:"characters,omitempty"`
	// When is the condition under which the name is derived, or empty: "has(self.spec.backup)".
	When string `json:"when,omitempty"`
	// ByDefault says that When holds for a resource with default values.
	ByDefault bool `json:"byDefault,omitempty"`
	// Enforce is "policy" or "warn" for a limit that is not in the CRD.
	Enforce names.Enforce `json:"enforce,omitempty"`
	finding.Position

	// ForUsers says the same for a cluster's users.
	ForUsers UserReason `json:"-"`
}

// UserReason is a Reason with no CEL or template syntax.
type UserReason struct {
	// Limit is "at most 45 characters, no dots". It is empty if the declaration asks nothing of the field.
	Limit string
	// When is "spec.backup is set". It is empty if there is no condition, or if that is Intricate: more than words can say.
	When      string
	Intricate bool
	// Name is the child's: "<name>-backup".
	Name string
}

// Explain sets out the limits of a version by field. byDefault says whether a requirement applies to a resource with default values.
func Explain(v *limit.Version, byDefault func(*limit.Version, limit.Requirement) bool) (VersionLimits, error) {
	var groups [][]limit.Requirement
	for _, r := range v.Requirements {
		i := slices.IndexFunc(groups, func(group []limit.Requirement) bool { return slices.Equal(group[0].Fields, r.Fields) })
		if i < 0 {
			i, groups = len(groups), append(groups, nil)
		}
		groups[i] = append(groups[i], r)
	}
	slices.SortStableFunc(groups, func(a, b []limit.Requirement) int { return limit.CompareRequirements(a[0], b[0]) })

	explained := VersionLimits{Version: v.Name()}
	err := limit.Guard(func() error {
		for _, group := range groups {
			explained.Limits = append(explained.Limits, explainFields(v, group, byDefault))
		}
		return nil
	})
	return explained, err
}

// explainFields explains requirements that are all about the same fields.
func explainFields(v *limit.Version, requirements []limit.Requirement, byDefault func(*limit.Version, limit.Requirement) bool) Limit {
	fields := requirements[0].Fields
	var paths []string
	for _, field := range fields {
		paths = append(paths, field.String())
	}
	l := Limit{Field: strings.Join(paths, " + ")}

	// always is what the fields must be in any resource, and usually what they must be in one with default values.
	always := limit.AnyString()
	if len(fields) == 1 && v.LimitOf(fields[0]) != nil {
		always = fields[0].Admitted
	}
	usually, conditional := always, false
	for _, r := range requirements {
		reason := reasonFor(r)
		asked := limit.Domain{Chars: automata.All, MaxLength: cmp.Or(r.MaxLength, limit.Unbounded)}
		if reason.Characters != "" {
			asked.Chars = r.Chars
		}
		switch {
		case reason.ForUsers.Limit == "":
		case reason.When == "":
			always, usually = always.And(asked), usually.And(asked)
		case byDefault(v, r):
			reason.ByDefault, usually = true, usually.And(asked)
		default:
			conditional = true
		}
		if !slices.ContainsFunc(l.Reasons, func(known Reason) bool { return reflect.DeepEqual(known, reason) }) {
			l.Reasons = append(l.Reasons, reason)
		}
	}

	if always.MaxLength < limit.Unbounded {
		l.MaxLength = always.MaxLength
	}
	if usually.MaxLength < always.MaxLength {
		l.DefaultMaxLength = usually.MaxLength
	}
	hasOrdinal := slices.ContainsFunc(requirements, countsOrdinal)
	l.Summary = limitInWords(fields, always, hasOrdinal)
	switch headline := limitInWords(fields, usually, hasOrdinal); {
	case headline != l.Summary && l.MaxLength > 0 && l.DefaultMaxLength > 0:
		l.Summary = fmt.Sprintf("%s (with default values; never more than %d)", headline, l.MaxLength)
	case headline != l.Summary:
		l.Summary = headline + " (with default values)"
	case l.Summary == "" && conditional:
		l.Summary = "limited only under a condition"
	case l.Summary == "":
		l.Summary = "no limit"
	}
	return l
}

func countsOrdinal(r limit.Requirement) bool {
	return r.Pieces.Any(func(p *limit.Piece) bool { return p.Kind == limit.OrdinalPiece })
}

// limitInWords says what it means for some fields to be in a domain. It is empty if that is nothing.
func limitInWords(fields []*limit.Field, d limit.Domain, hasOrdinal bool) string {
	switch {
	case len(fields) == 1 && !fields[0].IsInteger():
		return Summary(fields[0], d)
	case d.MaxLength == limit.Unbounded:
		return ""
	case len(fields) == 1:
		return fmt.Sprintf("at most %d digits", d.MaxLength)
	case hasOrdinal:
		return "at most " + characters(d.MaxLength) + " together, with the digits of the highest number"
	}
	return "at most " + characters(d.MaxLength) + " together"
}

func reasonFor(r limit.Requirement) Reason {
	n, side := r.Name, limit.Side{Name: r.Name, Variant: r.Variant}
	reason := Reason{
		Targets: n.As, Template: n.Template.String(), Short: n.Template.Short(), Position: n.Position,
		Arithmetic: arithmetic(r), MaxLength: r.MaxLength, When: conditionsOf(r),
	}
	if n.Enforce.InPolicy() && n.Constrains() {
		reason.Enforce = n.Enforce
	}
	if reason.When == "" && len(r.Fields) == 1 {
		// The last condition that a resource can fail while it has the field stands for those before it.
		for _, c := range r.Conditions {
			if c.Field != r.Fields[0] && !c.FollowsFrom(r.Fields[0]) {
				reason.When = conditionInWords(c, schema.Path.Dotless)
			}
		}
	}
	var asked []string
	if r.MaxLength > 0 {
		asked = append(asked, limitInWords(r.Fields, limit.Domain{Chars: automata.All, MaxLength: r.MaxLength}, countsOrdinal(r)))
	}
	if r.Chars != nil {
		among := r.Fields[0].Authored.NonEmpty().Chars
		reason.Characters = strings.Join(traits(r.Chars, among), ", ")
		asked = append(asked, plainTraits(r.Chars, among)...)
	}
	reason.ForUsers = UserReason{Limit: strings.Join(asked, ", "), Name: outline(variantOf(side, r.Fields).Pieces)}
	if clauses, complete := conditionsFor(side, r.Fields, schema.Path.Dotless); complete {
		reason.ForUsers.When = finding.List(clauses)
	} else {
		reason.ForUsers.Intricate = true
	}
	return reason
}

// conditionsOf lists for the author the conditions that do not show in the template's fields.
func conditionsOf(r limit.Requirement) string {
	var parts []string
	if r.Name.When != "" {
		parts = append(parts, oneLine(r.Name.When))
	}
	for _, c := range r.Conditions {
		if c.Kind == limit.Unset || c.Kind == limit.NoItems {
			parts = append(parts, conditionInWords(c, schema.Path.Dotless))
		}
	}
	return finding.List(parts)
}

// arithmetic shows how a length follows from the target's limit, "63 - 9 = 54", or says why there is none.
func arithmetic(r limit.Requirement) string {
	b := r.Budget
	switch {
	case r.Name.Fit == names.FitHash:
		return "fit=hash"
	case !r.Name.Enforced:
		return "enforce=" + string(r.Name.Enforce)
	case r.Name.Fit == names.FitExternal:
		return "fit=external"
	case b == nil:
		return "any length"
	case b.IsCutToFit():
		return fmt.Sprintf("cut to %d of %d", b.Max(), b.Limit)
	case len(b.Terms) == 0:
		return fmt.Sprintf("%d of %d", b.Fixed, b.Limit)
	case b.OnlyField() != nil && len(b.Terms) > 1:
		return fmt.Sprintf("(%d - %d) / %d = %d", b.Limit, b.Fixed, len(b.Terms), r.MaxLength)
	}
	text := strconv.Itoa(b.Limit)
	otherFields := b.Room() - r.MaxLength
	for _, taken := range []int{b.Fixed, otherFields} {
		if taken > 0 {
			text += fmt.Sprintf(" - %d", taken)
		}
	}
	if r.MaxLength < b.Limit {
		text += fmt.Sprintf(" = %d", r.MaxLength)
	}
	return text
}
