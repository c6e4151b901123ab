package scan

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/namesake/namesake/internal/names"
)

const skipVersionLine = "// +namesake:skipVersion"

// gofmt turns a pair of these, in a doc comment, into a curly quote.
var curling = strings.NewReplacer("''", `'\x27`, "``", "`\\x60")

// markerLine returns a declaration as a Go comment.
func markerLine(d names.Declaration) string {
	quote := func(s string) string { return curling.Replace(strconv.Quote(s)) }
	as := slices.Clone(d.As)
	for i, name := range as {
		if !plainTarget.MatchString(name) {
			as[i] = quote(name)
		}
	}
	line := "// +namesake:name:template=" + quote(d.Template.String()) + ",as=" + strings.Join(as, ";")
	if d.When != "" {
		line += ",when=" + quote(d.When)
	}
	if d.Fit != "" {
		line += ",fit=" + string(d.Fit)
	}
	if d.Enforce == names.EnforceNone {
		line += ",enforce=" + string(d.Enforce)
	}
	return line
}

var plainTarget = regexp.MustCompile(`^[A-Za-z][-A-Za-z0-9.]*$`)
