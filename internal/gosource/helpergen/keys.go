package helpergen

import (
	"fmt"
	"strings"

	"github.com/namesake/namesake/internal/gosource/gomarkers"
	"github.com/namesake/namesake/internal/names/target"
)

func (f *file) writeKeys(keys []gomarkers.Key) {
	type slot struct {
		kind gomarkers.KeyKind
		name string
	}
	owners := map[slot]gomarkers.Key{}
	for _, k := range keys {
		p := f.checkKey(k)
		for _, name := range append([]string{k.Name}, k.Legacy...) {
			switch owner, taken := owners[slot{k.Kind, name}]; {
			case !taken:
				owners[slot{k.Kind, name}] = k
			case p != nil:
			case owner.Var == k.Var:
				p = problemf("Give each name once.", "the %s %q is given twice", k.Kind, name)
			default:
				p = problemf("Each would remove or overwrite what the other wrote.",
					"the %s %q already belongs to %s, at %s", k.Kind, name, owner.Var, owner.Position)
			}
		}
		if p != nil {
			f.report(k.Position, p)
			continue
		}
		f.scope[k.Var] = true
		f.writeKey(k)
	}
}

func (f *file) checkKey(k gomarkers.Key) *problem {
	// Legacy finalizers were on custom resources, which take any qualified name.
	syntax := target.Qualified
	if k.Kind == gomarkers.Annotation {
		syntax = target.QualifiedAnyCase
	}
	switch {
	case !syntax.Accepts(k.Name):
		return problemf("It must be "+strings.Replace(syntax.Description, "an optional", "a", 1)+".", "%q is not a valid %s", k.Name, k.Kind)
	case !strings.Contains(k.Name, "/"):
		return problemf(fmt.Sprintf("Write name=%q with your own domain, and keep live objects working with legacy=%q.", "example.com/"+k.Name, k.Name),
			"the %s %q has no domain and '/'", k.Kind, k.Name)
	case !isFreeName(k.Var):
		return problemf("Write var=CleanupFinalizer, for example.", "var %q cannot be the name of a Go variable here", k.Var)
	case f.scope[k.Var]:
		return problemf("Remove that declaration, or choose another var.", "package %s already declares %s", f.pkg.Name(), k.Var)
	case k.KeepLegacy && len(k.Legacy) == 0:
		return problemf("Give the old name with legacy=, or leave keepLegacy out.", "keepLegacy has no legacy name to keep")
	}
	for _, name := range k.Legacy {
		if !syntax.Accepts(name) {
			return problemf("No object can carry it. It must be "+syntax.Description+".", "the legacy name %q is not a valid %s", name, k.Kind)
		}
	}
	return nil
}

func (f *file) writeKey(k gomarkers.Key) {
	typ, methods := "namesakeKey", "Name, Get, Set, Remove and Migrate"
	if k.Kind == gomarkers.Finalizer {
		typ, methods = "namesakeFinalizer", "Name, Has, Add, Remove and Migrate"
	}
	doc := fmt.Sprintf("// %s is the %s %q.\n", k.Var, k.Kind, k.Name)
	fields := fmt.Sprintf("name: %q,\n", k.Name)
	if len(k.Legacy) > 0 {
		fields += fmt.Sprintf("legacy: []string{%s},\n", quoted(k.Legacy))
		if k.KeepLegacy {
			doc += fmt.Sprintf("// It is also read and written as %s.\n", quoted(k.Legacy))
			fields += "keepLegacy: true,\n"
		} else {
			doc += fmt.Sprintf("// It replaces %s.\n", quoted(k.Legacy))
		}
	}
	if k.Kind == gomarkers.Label {
		fields += "label: true,\n"
	}
	fmt.Fprintf(&f.body, "\n%s// Its methods are %s.\nvar %s = %s{\n%s}\n", doc, methods, k.Var, typ, fields)
}
