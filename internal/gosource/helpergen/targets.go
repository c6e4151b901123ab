package helpergen

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/target"
)

// serverOf returns the version whose targets a declaration must suit. For fit=hash that is 1.30 for
// ever: a name that a later version lets pass unrepaired would be another name.
func serverOf(d names.Declaration, server kube.Version) kube.Version {
	if d.Fit == names.FitHash {
		return 30
	}
	return server
}

// targetVariables declares each target that the file uses once.
type targetVariables struct {
	byLiteral map[string]string
	source    bytes.Buffer
}

// targetsOf returns all that a name must suit. Another kind becomes a subdomain of its length, and a pattern if it needs one.
func (f *file) targetsOf(d names.Declaration) ([]target.Target, *problem) {
	server := serverOf(d, f.options.Server)
	var all []target.Target
	for _, name := range d.As {
		if t, ok := target.Lookup(name, server); ok {
			all = append(all, t)
			continue
		}
		accepted, ok := f.options.NameLimits[KindAt{name, server}]
		if !ok {
			return nil, problemf("Add its package to paths=, so that "+d.Func+" can check its limits.", "the kind %s is not in this run", name)
		}
		t, _ := target.Lookup("Subdomain", server)
		t.Name, t.Max = name, min(t.Max, accepted.MaxLength)
		all = append(all, t)
		pattern, ok := patternBeyondSubdomain(accepted.Chars)
		if !ok {
			return nil, problemf("Name a built-in target in its place, such as Label.", "the names that %s accepts take too long a pattern to check", name)
		}
		if pattern != "" {
			t.Syntax = &target.Syntax{Pattern: pattern, Description: "a match of " + pattern}
			all = append(all, t)
		}
	}
	return all, nil
}

// patternBeyondSubdomain returns a pattern for the subdomains that are in chars, or "" if all are.
func patternBeyondSubdomain(chars *automata.DFA) (pattern string, ok bool) {
	subdomains := limit.Language(target.Subdomain.Pattern)
	err := limit.Guard(func() error {
		if limit.AnyLength(subdomains).Within(chars) {
			pattern, ok = "", true
			return nil
		}
		pattern, ok = limit.PatternFor(chars, automata.All)
		if !ok {
			pattern, ok = limit.PatternFor(chars, subdomains)
		}
		return nil
	})
	return pattern, ok && err == nil
}

// targetExpression returns Go for the target, with maxLength as its length limit unless that is 0.
func (f *file) targetExpression(t target.Target, maxLength int) string {
	pattern := strconv.Quote(t.Syntax.Pattern)
	if strconv.CanBackquote(t.Syntax.Pattern) {
		pattern = "`" + t.Syntax.Pattern + "`"
	}
	literal := fmt.Sprintf("namesakeTarget{\nname: %q,\n", t.Name)
	if t.Max > 0 {
		literal += fmt.Sprintf("max: %d,\n", t.Max)
	}
	if t.Empty {
		literal += "empty: true,\n"
	}
	if t.Syntax.Qualified {
		literal += "qualified: true,\n"
	}
	literal += fmt.Sprintf("pattern: %s.MustCompile(%s),\nmust: %q,\n}", f.imports.std("regexp"), pattern, t.Syntax.Description)

	v := &f.targets
	name := v.byLiteral[literal]
	if name == "" {
		kind, _, _ := strings.Cut(t.Name, ".")
		name = f.scope.claim(identifier(supportPrefix+" as "+kind, ""))
		if v.byLiteral == nil {
			v.byLiteral = map[string]string{}
		}
		v.byLiteral[literal] = name
		v.source.WriteByte('\n')
		if t.Why != "" {
			fmt.Fprintf(&v.source, "// %s allows %d characters, because %s.\n", name, t.Max, t.Why)
		}
		fmt.Fprintf(&v.source, "var %s = %s\n", name, literal)
	}
	if maxLength == 0 || maxLength == t.Max {
		return name
	}
	return fmt.Sprintf("%s.upTo(%d)", name, maxLength)
}
