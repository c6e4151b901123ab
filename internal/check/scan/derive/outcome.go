package derive

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
	"golang.org/x/tools/go/ssa"

	"github.com/namesake/namesake/internal/check"
	"github.com/namesake/namesake/internal/check/scan/load"
	"github.com/namesake/namesake/internal/naming/target"
	"github.com/namesake/namesake/internal/naming/template"
)

// An outcome is what one run found.
type outcome struct {
	entry     *ssa.Function
	missed    []*types.Var
	names     []occurrence
	unknowns  []Unknown
	constants []Constant
}

// untraced is the vaguest reason, and sorts after those that begin with "a" or "it".
const untraced = "nothing ties it to a resource"

// An occurrence is a name on one path through the code.
type occurrence struct {
	Name
	requirements []requirement
}

func (m *machine) isCarried(field *types.Var) bool { return len(m.carried[field]) > 0 }

func (m *machine) outcomeOf(fn *ssa.Function) outcome {
	o := outcome{entry: fn}
	if problem := m.runFrom(fn); problem != "" {
		o.unknowns = append(o.unknowns, Unknown{Reason: "names below " + fn.Name() + " may be missing: " + problem, Position: m.place(fn.Pos())})
	}
	o.missed = m.missed
	for _, s := range m.sightings {
		m.classify(&o, s)
	}
	return o
}

func (m *machine) classify(o *outcome, s sighting) {
	t, site := s.text, s.text.site
	if m.claims[site] {
		s.target = "VolumeName"
	}
	if word, ok := t.constant(); ok {
		if word != "" && slices.Contains([]string{"Finalizer", "LabelKey", "AnnotationKey", "LabelValue"}, s.target) {
			o.constants = append(o.constants, Constant{word, s.target, m.place(site.pos)})
		}
		return
	}
	kind := sourceOf(t)
	unknown := func(reason string) {
		o.unknowns = append(o.unknowns, Unknown{s.target, kind, reason, m.place(site.pos)})
	}
	// Most label values, keys and variables that vary have nothing to do with a resource.
	incidental := site.entry || s.target == "EnvVarName" || s.target == "Finalizer"
	switch {
	case t.loss() != "":
		unknown(t.loss())
		return
	case kind == nil:
		if !incidental {
			unknown(untraced)
		}
		return
	case s.target == "":
		unknown("the child's kind cannot be told")
		return
	case !isWorthNaming(t, kind, s.target, incidental):
		return
	}
	shortened := t.shortened
	if site.generated {
		t = m.asText(m.withRandomSuffix(only(t))[0].term)
		// The server cuts the prefix so that the name has at most 63 characters.
		limit, ok := target.Lookup(s.target, 0)
		shortened = shortened || !ok || limit.Max == 0 || limit.Max >= 63
	}
	tmpl, err := templateOf(t, kind)
	if err != nil {
		unknown("it does not fit a template: " + err.Error())
		return
	}
	name := Name{Kind: kind, Template: tmpl, Target: s.target, Shortened: shortened, Position: m.place(site.pos)}
	if origin := m.place(t.origin); origin.File != name.Position.File || origin.Line != name.Position.Line {
		name.Origin = origin
	}
	o.names = append(o.names, occurrence{name, m.requirements(s.guard, kind)})
}

// isWorthNaming rejects what is true but is no derived name.
func isWorthNaming(t *text, kind *Kind, as string, incidental bool) bool {
	if field := soleField(t); field != nil {
		if field.path == ".metadata.name" {
			return as != kind.target()
		}
		if strings.HasPrefix(field.path, ".metadata.") {
			return false
		}
	}
	if t.gap {
		// A variable that no case of a switch has set leaves a dangling dash. The code does not mean that to happen.
		first, last := t.parts[0].literal, t.parts[len(t.parts)-1].literal
		if strings.HasPrefix(first, "-") || strings.HasSuffix(last, "-") && !t.site.generated ||
			slices.ContainsFunc(t.parts, func(p part) bool { return strings.Contains(p.literal, "--") }) {
			return false
		}
	}
	return !incidental || slices.ContainsFunc(t.symbols(), func(s *symbol) bool { return s.kind != nil && isString(s.typ) })
}

// summarize merges the paths that lead to one name.
func (m *machine) summarize(outcomes []outcome) *Result {
	type identity struct {
		kind             *Kind
		template, target string
	}
	type sited struct {
		identity
		position check.Position
	}
	result := &Result{Kinds: m.kinds}
	shared := map[identity][]requirement{}
	index := map[sited]int{}
	for _, o := range outcomes {
		result.Unknowns = append(result.Unknowns, o.unknowns...)
		result.Constants = append(result.Constants, o.constants...)
		for _, n := range o.names {
			id := identity{n.Kind, n.Template.String(), n.Target}
			if before, seen := shared[id]; seen {
				n.requirements = slices.DeleteFunc(before, func(r requirement) bool { return !slices.Contains(n.requirements, r) })
			}
			shared[id] = n.requirements
			if i, seen := index[sited{id, n.Position}]; seen {
				result.Names[i].Shortened = result.Names[i].Shortened && n.Shortened
				continue
			}
			index[sited{id, n.Position}] = len(result.Names)
			result.Names = append(result.Names, n.Name)
		}
	}
	result.dropStores()
	for i := range result.Names {
		n := &result.Names[i]
		requirements := shared[identity{n.Kind, n.Template.String(), n.Target}]
		n.When = condition(requirements, neededFields(n.Template))
		for _, r := range requirements {
			if r.test == isNonEmpty || r.test == isEqual || r.test == isPresent {
				n.Checked = append(n.Checked, r.path)
			}
		}
	}
	slices.SortFunc(result.Names, func(a, b Name) int {
		return cmp.Or(a.Position.Compare(b.Position), cmp.Compare(a.Kind.Name, b.Kind.Name), cmp.Compare(a.Kind.Package, b.Kind.Package),
			cmp.Compare(a.Template.String(), b.Template.String()), cmp.Compare(a.Target, b.Target))
	})
	slices.SortStableFunc(result.Unknowns, func(a, b Unknown) int {
		return cmp.Or(a.Position.Compare(b.Position), cmp.Compare(a.Target, b.Target), cmp.Compare(a.Reason, b.Reason))
	})
	// Every kind that passes through one place would repeat it.
	var unknowns []Unknown
	for _, u := range result.Unknowns {
		if last := len(unknowns) - 1; last < 0 || unknowns[last].Position != u.Position || unknowns[last].Target != u.Target {
			unknowns = append(unknowns, u)
		} else if unknowns[last].Kind != u.Kind {
			unknowns[last].Kind = nil
		}
	}
	result.Unknowns = unknowns
	slices.SortFunc(result.Constants, func(a, b Constant) int {
		return cmp.Or(a.Position.Compare(b.Position), cmp.Compare(a.Target, b.Target), cmp.Compare(a.Value, b.Value))
	})
	result.Constants = slices.Compact(result.Constants)
	return result
}

// neededFields returns the paths without whose parents a template gives no name.
func neededFields(t template.Template) []string {
	var paths []string
	for _, part := range t {
		switch p := part.(type) {
		case template.Field:
			paths = append(paths, p.Path.String())
		case template.Or:
			if path := p.Field.Path.String(); strings.Contains(path, "[") {
				paths = append(paths, path[:strings.LastIndexByte(path, '[')+1])
			}
		case template.Filtered:
			paths = append(paths, neededFields(p.Inner)...)
		}
	}
	return paths
}

func positionOf(program *load.Program, pos token.Pos) check.Position {
	p := program.Position(pos)
	return check.Position{File: p.Filename, Line: p.Line, Column: p.Column}
}

// place returns the start of the expression at pos. SSA points at a colon or a bracket within it.
func (p *project) place(pos token.Pos) check.Position {
	start, ok := p.starts[pos]
	if ok || !pos.IsValid() {
		return start
	}
	start = positionOf(p.program, pos)
	for _, pkg := range p.program.Packages {
		if file := fileAt(pkg, pos); file != nil {
			path, _ := astutil.PathEnclosingInterval(file, pos, pos+1)
			node := path[0]
			if _, isName := node.(*ast.Ident); isName && len(path) > 1 {
				node = path[1]
			}
			// A chain of calls may start many lines above.
			if first := positionOf(p.program, node.Pos()); first.Line == start.Line {
				start = first
			}
		}
	}
	p.starts[pos] = start
	return start
}

func fileAt(pkg *load.Package, pos token.Pos) *ast.File {
	if i := slices.IndexFunc(pkg.Files, func(f *ast.File) bool { return f.FileStart <= pos && pos < f.FileEnd }); i >= 0 {
		return pkg.Files[i]
	}
	return nil
}

// maxKeyForms is the most templates that one place may give for a key of a ConfigMap or Secret.
const maxKeyForms = 8

// dropStores turns a place that files away whatever the resources refer to, under dozens of keys,
// into one unknown. Such a store gathers the keys of several kinds, and no one would declare each.
func (r *Result) dropStores() {
	forms := map[check.Position]int{}
	for _, n := range r.Names {
		if n.Target == data.key {
			if forms[n.Position]++; forms[n.Position] == maxKeyForms+1 {
				r.Unknowns = append(r.Unknowns, Unknown{Target: n.Target, Reason: "it takes too many forms", Position: n.Position})
			}
		}
	}
	r.Names = slices.DeleteFunc(r.Names, func(n Name) bool { return n.Target == data.key && forms[n.Position] > maxKeyForms })
}
