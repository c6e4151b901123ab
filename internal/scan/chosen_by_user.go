package scan

import (
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/names/template"
)

// A large API has dozens of fields in which the user spells out the name of a Secret or the like. Such targets take nearly
// any name, so a marker for each would cost more to read than it catches. This file says which of them go without.

// isChosenByUser reports whether a name is one field of the spec, with or without a default, for such a target.
func isChosenByUser(t template.Template, as string) bool {
	field, ok := t[0].(template.Field)
	if or, hasDefault := t[0].(template.Or); hasDefault {
		field, ok = or.Field, true
	}
	row, isBuiltIn := target.Lookup(as, kube.Baseline)
	return ok && len(t) == 1 && field.Path[0].Name == "spec" && isBuiltIn && (row.Max == 0 || row.Max == validation.DNS1123SubdomainMaxLength)
}

// isLeftToUser reports whether such a name needs no marker at all. That is so if the marker would only warn, if it has a
// fixed default, and for the name of a variable, whose rules depend on the cluster's version.
func (p *proposal) isLeftToUser() bool {
	return isChosenByUser(p.Template, p.Target) && (!p.IsCertain() || p.Target == "EnvVarName" || len(fieldsOf(p.main().derivedPart().Template)) == 0)
}

// derivedPart returns what other markers must imply for m to be left out. Of such a name with a default, that is the default.
func (m *marker) derivedPart() names.Declaration {
	d := m.Declaration
	if or, hasDefault := d.Template[0].(template.Or); hasDefault && isChosenByUser(d.Template, d.As[0]) {
		d.Template = or.Fallback
	}
	return d
}
