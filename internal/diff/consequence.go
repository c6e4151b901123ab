package diff

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
)

// explain says what a witness shows, what becomes of stored objects, and what to do.
func (c *claim) explain(w *prove.Difference) (finding.Fate, string) {
	fate, words := c.fate(w)
	return fate, strings.Join([]string{c.outcome(w), words, c.fix}, "\n")
}

func (c *claim) outcome(w *prove.Difference) string {
	request := "the object below"
	switch {
	case c.InStatus(c.Claim) && !c.SkipStatus:
		request = "the write to /status below"
	case w.Before != nil:
		request = "the update below"
	}
	accepted := "The old CRD accepts " + request + ". "
	switch {
	case w.Masked:
		return accepted + "The new one refuses it for another change first, and then with:\n  " + serverWords(w.Refusal)
	case w.Refusal != nil:
		return accepted + "The new one refuses it:\n  " + serverWords(w.Refusal)
	case w.Pruned != "":
		return accepted + fmt.Sprintf("The new one drops a field or, for kubectl, refuses it:\n  unknown field %q", w.Pruned)
	}
	return accepted + fmt.Sprintf("The new one stores it differently: %s goes %s.", c.At, fromTo(spellRead(w.Was), spellRead(w.Is)))
}

func spellRead(values []any) string {
	if len(values) == 0 {
		return "unset"
	}
	if len(values) == 1 {
		return canonical.JSON(values[0])
	}
	return canonical.JSON(values)
}

// serverWords is the server's message, but for a value that is too long to read.
func serverWords(err *field.Error) string {
	short := *err
	if text, ok := err.BadValue.(string); ok && len(text) > briefLength {
		short.BadValue = brief(text)
	}
	if short.Field == "<nil>" {
		return short.ErrorBody()
	}
	return short.Error()
}

// fate says whether objects that are stored already are forgiven or stranded.
func (c *claim) fate(w *prove.Difference) (finding.Fate, string) {
	switch was := c.Old.At(c.At); {
	case w.Refusal != nil:
	case c.SkipStatus:
		return finding.Forgiven, "Stored objects are forgiven: they keep their status."
	case len(w.Was) > 0 && (was.Default == nil || c.Edit == nil):
		return finding.Altered, "Stored objects lose the data, for good at their next write."
	case was.Default == nil:
		return finding.Altered, "Stored objects that lack the field change too: the server fills in defaults when it reads."
	default:
		return finding.Forgiven, "Stored objects are forgiven: they keep the old default until a write leaves the field out."
	}
	if w.Stranded {
		return finding.Stranded, "Stored objects like it are STRANDED: every write that does not mend them is refused, even the removal of a finalizer."
	}
	if c.Check != nil && encode.UsesOldSelf(c.Check) || w.Before != nil {
		return finding.Forgiven, "Stored objects are forgiven: other writes to them still work."
	}
	if !c.pair.server.Ratchets() && (c.Check == nil || c.Check.Keyword != canonical.Unique) {
		return finding.Stranded, "Stored objects like it are STRANDED on " + c.pair.server.String() + ", which checks unchanged values too: every write that does not mend them is refused."
	}
	// The server cannot pair the items of a list without keys, so it forgives such a list only as a whole.
	unit := c.At
	for depth := range c.At {
		if n := c.New.At(c.At[:depth]); n != nil && n.Type == "array" && n.ListType != "map" {
			unit = c.At[:depth]
			break
		}
	}
	fate := fmt.Sprintf("Stored objects are forgiven while %s stays as it is.", unit)
	if c.Check != nil && c.Check.Keyword == canonical.Unique {
		fate = "Stored objects with repeats are forgiven."
	}
	if c.StatusApart && (c.InStatus(c.Claim) || c.Check != nil && c.Check.Keyword == canonical.Rule) {
		fate += " Servers before 1.33 still refuse their status writes."
	}
	return finding.Forgiven, fate
}
