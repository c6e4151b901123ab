package scan

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/template"
	"github.com/namesake/namesake/internal/report"
	"github.com/namesake/namesake/internal/scan/resource"
	"github.com/namesake/namesake/internal/schema"
)

const skipVersionLine = "// +namesake:skipVersion"

// gofmt turns a pair of these, in a doc comment, into a curly quote.
var curling = strings.NewReplacer("''", `'\x27`, "``", "`\\x60")

// A marker is one that scan proposes.
type marker struct {
	// Declaration is the marker as it would stand on the type.
	names.Declaration
	// field is set if the marker goes on a Go field instead, as +namesake:as or +namesake:keysAs.
	field     *resource.Field
	comment   comment
	proposals []*proposal
}

// A comment goes on the line above a marker.
type comment struct {
	text string
	// place is the line of code that the comment is about, if there is one.
	place finding.Position
}

func (c comment) String() string {
	text := report.Printable(strings.Join(strings.Fields(c.text), " "))
	if c.place.File != "" {
		text += fmt.Sprintf(" (%s:%d)", report.Printable(filepath.ToSlash(c.place.File)), c.place.Line)
	}
	return strings.TrimSuffix(text, ".") + "."
}

// declaration returns what the generator will read.
func (m *marker) declaration() names.Declaration {
	d := m.Declaration
	if m.field != nil {
		d.Value, d.When = true, ""
	}
	return d
}

func declarationsOf(markers []*marker) []names.Declaration {
	var all []names.Declaration
	for _, m := range markers {
		all = append(all, m.declaration())
	}
	return all
}

// markerLine returns a declaration as a Go comment.
func markerLine(d names.Declaration) string {
	quote := func(s string) string { return curling.Replace(strconv.Quote(s)) }
	targets := slices.Clone(d.As)
	for i, name := range targets {
		if !plainTarget.MatchString(name) {
			targets[i] = quote(name)
		}
	}
	as := strings.Join(targets, ";")
	line := "// +namesake:name:template=" + quote(d.Template.String()) + ",as=" + as
	if d.Value {
		line = "// +namesake:as=" + as
		if path := d.Template[0].(template.Field).Path; path[len(path)-1].Kind == schema.Key {
			line = "// +namesake:keysAs=" + as
		}
	}
	if d.When != "" {
		line += ",when=" + quote(d.When)
	}
	if d.Fit != "" {
		line += ",fit=" + string(d.Fit)
	}
	if d.Enforce != "" {
		line += ",enforce=" + string(d.Enforce)
	}
	return line
}

var plainTarget = regexp.MustCompile(`^[A-Za-z][-A-Za-z0-9.]*$`)

// Addition is the markers for one type, or for one field.
type Addition struct {
	// Type is a Go type, and Field is empty or one of its fields.
	Type, Field string
	// Position is that of the type or field.
	Position finding.Position

	markers []*marker
}

// Lines returns the markers and their comments. Without a marker, it is the line that excuses a version from having any.
func (a Addition) Lines() []string {
	if len(a.markers) == 0 {
		return []string{skipVersionLine}
	}
	var lines []string
	var last comment
	for _, m := range a.markers {
		if m.comment != last {
			lines, last = append(lines, "// "+m.comment.String()), m.comment
		}
		lines = append(lines, markerLine(m.declaration()))
	}
	return lines
}

func (a Addition) hasComments() bool {
	return slices.ContainsFunc(a.markers, func(m *marker) bool { return m.comment.text != "" })
}

// additions returns the chosen markers by the place that they go to. On a type, those with the same comment stand together.
func (a *api) additions() []Addition {
	var all []Addition
	for _, v := range a.versions {
		onType := Addition{Type: v.kind.Name, Position: v.kind.Position}
		var onFields []Addition
		for _, m := range v.chosen {
			if m.field != nil {
				onFields = append(onFields, Addition{m.field.Type, m.field.Name, m.field.Position, []*marker{m}})
			} else {
				onType.markers = append(onType.markers, m)
			}
		}
		slices.SortStableFunc(onType.markers, func(x, y *marker) int {
			return cmp.Or(cmp.Compare(x.comment.text, y.comment.text), x.comment.place.Compare(y.comment.place))
		})
		needsExcuse := len(v.chosen) == 0 && v.needsDeclarations() && slices.ContainsFunc(a.siblings(v), func(s *version) bool { return len(s.chosen) > 0 })
		if v.kind.Editable && (len(onType.markers) > 0 || needsExcuse) {
			all = append(all, onType)
		}
		all = append(all, onFields...)
	}
	return all
}

func (v *version) needsDeclarations() bool {
	return v.crd != nil && v.crd.Spec.Versions[0].Served && !v.skipped && len(v.declared) == 0
}
