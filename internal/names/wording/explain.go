package wording

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/limit"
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
	// Summary gives the limits that always hold: "at most 54 characters, a letter first, no dots".
	Summary string `json:"summary"`
	// MaxLength is the length limit that always holds, or 0.
	MaxLength int      `json:"maxLength,omitempty"`
	Reasons   []Reason `json:"reasons"`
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
	finding.Position
}

// Explain sets out the limits of a version by field.
func Explain(v *limit.Version) (VersionLimits, error) {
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
			explained.Limits = append(explained.Limits, explainFields(v, group))
		}
		return nil
	})
	return explained, err
}

// explainFields explains requirements that are all about the same fields.
func explainFields(v *limit.Version, requirements []limit.Requirement) Limit {
	fields := requirements[0].Fields
	var l Limit
	var paths []string
	for _, field := range fields {
		paths = append(paths, field.String())
	}
	l.Field = strings.Join(paths, " + ")
	for _, r := range requirements {
		reason := reasonFor(r)
		if !slices.ContainsFunc(l.Reasons, func(known Reason) bool { return reflect.DeepEqual(known, reason) }) {
			l.Reasons = append(l.Reasons, reason)
		}
		if reason.When == "" && r.MaxLength > 0 {
			l.MaxLength = min(cmp.Or(l.MaxLength, r.MaxLength), r.MaxLength)
		}
	}

	switch {
	case len(fields) == 1 && v.LimitOf(fields[0]) != nil:
		d := fields[0].Admitted
		d.MaxLength = min(d.MaxLength, cmp.Or(l.MaxLength, limit.Unbounded))
		l.Summary = Summary(fields[0], d)
		if d.MaxLength < limit.Unbounded {
			l.MaxLength = d.MaxLength
		}
	case l.MaxLength > 0 && len(fields) > 1:
		l.Summary = "at most " + characters(l.MaxLength) + " together"
		isOrdinal := func(p *limit.Piece) bool { return p.Kind == limit.OrdinalPiece }
		if slices.ContainsFunc(requirements, func(r limit.Requirement) bool { return r.Pieces.Any(isOrdinal) }) {
			l.Summary += ", with the digits of the last ordinal"
		}
	case l.MaxLength > 0 && fields[0].IsInteger():
		l.Summary = fmt.Sprintf("at most %d digits", l.MaxLength)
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
	return l
}

func reasonFor(r limit.Requirement) Reason {
	n := r.Name
	reason := Reason{
		Targets: n.As, Template: n.Template.String(), Short: n.Template.Short(), Position: n.Position,
		Arithmetic: arithmetic(r), MaxLength: r.MaxLength, When: conditionsOf(n, r.Variant),
	}
	if r.Chars != nil {
		reason.Characters = strings.Join(traits(r.Chars, r.Fields[0].Authored.NonEmpty().Chars), ", ")
	}
	if reason.When == "" && len(r.Fields) == 1 {
		// The last condition that a resource can fail while it has the field stands for those before it.
		for _, c := range r.Conditions {
			if c.Field != r.Fields[0] && !c.FollowsFrom(r.Fields[0]) {
				reason.When = conditionInWords(c)
			}
		}
	}
	return reason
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
