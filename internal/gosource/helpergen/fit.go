package helpergen

import (
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/names/template"
)

// What fit=hash makes of a name, less any domain: a stem of at least one letter, a '-' and ten digits of a hash.
const (
	repairedPattern   = `^[a-z][a-z0-9]*(-[a-z0-9]+)*-[0-9a-f]{10}$`
	repairedMinLength = 12
)

// checkRepairable finds the declarations for which fit=hash could not keep its promise to refuse nothing.
func checkRepairable(d names.Declaration, targets []target.Target) *problem {
	domain := ""
	if slices.Contains(d.As, "Finalizer") {
		first, _ := d.Template[0].(template.Literal)
		domain = first.Text[:strings.IndexByte(first.Text, '/')+1]
	}
	shortest := domain + "x-0123456789"
	for _, t := range targets {
		if d.Max > 0 && (t.Max == 0 || d.Max < t.Max) {
			t.Max = d.Max
		}
		if t.Max > 0 && t.Max < len(domain)+repairedMinLength {
			return problemf("Allow a longer name, or leave fit out, so that the schema refuses what does not suit.",
				"fit=hash needs %d characters for a letter, a '-' and the hash, and this name may have %d", len(domain)+repairedMinLength, t.Max)
		}
		if target.IsKind(t.Name) {
			if example, refused := refusedRepair(t.Syntax.Pattern); refused {
				return problemf("Leave fit out, so that the schema refuses what does not suit.",
					"fit=hash can yield %q, which does not suit %s: it must be %s", example, t.Name, t.Syntax.Description)
			}
		} else if !t.Accepts(shortest) {
			return problemf(`It repairs only what follows a finalizer's domain. Start the template with that as text: "example.com/{.metadata.name}".`,
				"fit=hash would yield names like %q, which do not suit %s", shortest, t.Name)
		}
	}
	return nil
}

// refusedRepair returns a repaired name that pattern does not match. A pattern that is too complex to
// compare passes: the method checks its result in any case.
func refusedRepair(pattern string) (string, bool) {
	accepted, err := automata.Compile(pattern)
	if err != nil {
		return "", false
	}
	refused, err := automata.MustCompile(repairedPattern).Minus(accepted)
	if err != nil {
		return "", false
	}
	return refused.Shortest()
}
