package scan

import (
	"fmt"
	"slices"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/scan/derive"
	"github.com/namesake/namesake/internal/schema"
)

// EmptyNamePart is the rule for a part that the code may find empty.
var EmptyNamePart = finding.Rule{
	ID: "empty-name-part", Severity: finding.Warning,
	Summary: "A part of a derived name can be empty.",
	Doc: "An optional field without a default, or a status field, reads as the empty string while it is not set. " +
		"The name then ends in a dash and is refused, or changes later and leaves the first child behind.\n\n" +
		"Give a spec field a default, or require it. Have the code wait until a status field is set.",
}

// optionalFields returns the fields of a template that a resource may leave out, and that have no fallback.
func (v *version) optionalFields(t template.Template) []schema.Path {
	var optional []schema.Path
	for _, part := range t {
		switch p := part.(type) {
		case template.Field:
			if v.canBeUnset(p.Path) && !slices.ContainsFunc(optional, func(q schema.Path) bool { return slices.Equal(q, p.Path) }) {
				optional = append(optional, p.Path)
			}
		case template.Or:
			optional = append(optional, v.optionalFields(p.Fallback)...)
		case template.Filtered:
			optional = append(optional, v.optionalFields(p.Inner)...)
		}
	}
	return optional
}

// emptyByDefault returns the fields of a template whose default is the empty string, as in a LocalObjectReference.
func (v *version) emptyByDefault(t template.Template) []schema.Path {
	var paths []schema.Path
	for _, part := range t {
		if field, ok := part.(template.Field); ok {
			if node := schema.Root(v.schema).At(field.Path); node != nil && node.Default != nil && string(node.Default.Raw) == `""` {
				paths = append(paths, field.Path)
			}
		}
	}
	return paths
}

// canBeUnset reports whether the string at path can be absent while its parent is there.
func (v *version) canBeUnset(path schema.Path) bool {
	node := schema.Root(v.schema).At(path)
	switch {
	case node != nil && node.Type == "integer":
		// An absent integer reads as 0.
		return false
	case path[0].Name == "status":
		// A status is absent as a whole at first, whatever it requires.
		return true
	}
	return node != nil && path[0].Name != "metadata" && node.IsOptional()
}

// allowsEmpty reports whether the name is just one field, for a target that may be empty.
func allowsEmpty(t template.Template, as string) bool {
	row, _ := target.Lookup(as, kube.Baseline)
	return len(t) == 1 && row.Empty
}

func (v *version) checkEmptyParts() []finding.Finding {
	var findings []finding.Finding
	seen := map[[2]string]bool{}
	for _, n := range v.names {
		for _, path := range v.optionalFields(n.Template) {
			id := [2]string{n.Template.String(), path.String()}
			if seen[id] || n.Checks(path) || allowsEmpty(n.Template, n.Target) || v.demands(n, path) {
				continue
			}
			seen[id] = true
			help := "It is optional and has no default. Give it a default, require it, or have the code check it."
			if template.Unconstrainable(path) {
				help = "Status is empty until a controller writes it. Have the code wait until the field is set."
			}
			f := EmptyNamePart.At(n.Position, fmt.Sprintf("%s can be empty in the %s %s", path.Dotless(), nounFor(n.Target), n.Template), help)
			f.Path = path.String()
			findings = append(findings, v.about(f, id[:]...))
		}
	}
	return findings
}

// demands reports whether a marker already has admission refuse the name with that field left out.
func (v *version) demands(n derive.Name, path schema.Path) bool {
	return !template.Unconstrainable(path) && declares(slices.DeleteFunc(slices.Clone(v.declared), func(d names.Declaration) bool {
		return d.When != "" || d.Value || d.Enforce == names.EnforceNone
	}), n.Template, n.Target)
}
