package derive

import (
	"slices"

	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/scan/interp"
	"github.com/namesake/namesake/internal/scan/resource"
)

// This file corrects the occurrences of one run by what the run as a whole has shown.

// withoutDrafts handles a child that is filled in first, and then created only if some test holds. Where the run has
// seen a name go to the server, the conditions of those writes take the place of those on which it was only filled in.
func withoutDrafts(all []occurrence) []occurrence {
	writes := map[identity]occurrence{}
	for _, o := range all {
		if o.written {
			writes[o.identity()] = o
		}
	}
	for i, o := range all {
		if write, ok := writes[o.identity()]; ok && !o.written {
			all[i].guard = write.guard
		}
	}
	return all
}

// withoutEarlier handles a controller that builds its children a second time, from the copy of the last spec in the
// status, to compare them. A test of that copy would pass for progress, and take the name's condition away.
func (m *finder) withoutEarlier(all []occurrence) []occurrence {
	isEarlier := func(o occurrence) bool {
		return slices.ContainsFunc(o.guard, func(l interp.Literal) bool {
			field := m.MeaningOf(l).Fact.Field
			return field != nil && field.Earlier
		})
	}
	current := map[identity]bool{}
	for _, o := range all {
		if !isEarlier(o) {
			current[o.identity()] = true
		}
	}
	return slices.DeleteFunc(all, func(o occurrence) bool { return current[o.identity()] && isEarlier(o) })
}

// withParents handles a controller that creates resources of another of the project's kinds, reads them back, and derives
// names from theirs. Those are names of the parent, and say nothing about a resource of that kind that a user makes.
func withParents(all []occurrence, parent *resource.Kind) []occurrence {
	var out []occurrence
	for _, o := range all {
		before := len(out)
		if o.Kind != parent && o.inController && readsOnlyName(o.Template) && o.Target != o.Kind.Target() {
			for _, child := range all {
				if child.Kind == parent && child.Target == o.Kind.Target() {
					out = append(out, o.inheritedBy(child))
				}
			}
		}
		if len(out) == before {
			out = append(out, o)
		}
	}
	return out
}

func isResourceName(part template.Part) bool {
	field, ok := part.(template.Field)
	return ok && field.Path.IsName()
}

// readsOnlyName reports whether a template is made of fixed text and the resource's name.
func readsOnlyName(t template.Template) bool {
	return !slices.ContainsFunc(t, func(part template.Part) bool {
		_, isText := part.(template.Literal)
		return !isText && !isResourceName(part)
	})
}

// inheritedBy returns o as a name of the resource that creates o's own, under the name child.
func (o occurrence) inheritedBy(child occurrence) occurrence {
	var spliced template.Template
	for _, part := range o.Template {
		if isResourceName(part) {
			spliced = append(spliced, child.Template...)
		} else {
			spliced = append(spliced, part)
		}
	}
	o.doubts = []Assumption{{Doubt: ThroughChild, Subject: o.Kind.Name, Position: o.Position}}
	// Parsing joins the fixed text at the seams.
	if joined, err := template.Parse(spliced.String()); err == nil {
		spliced = joined
	}
	o.Kind, o.Template, o.guard, o.Checked, o.PodSuffix = child.Kind, spliced, child.guard, child.Checked, nil
	return o
}
