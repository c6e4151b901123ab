package diff

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

// outcome says what the two CRDs make of the witness.
func (e *evidence) outcome() string {
	w := e.witness
	request := "the object below"
	switch {
	case w.Steps[len(w.Steps)-1].Subresource != "":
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
	return accepted + fmt.Sprintf("The new one stores it differently: %s %s.", e.claim.At, plain(fromTo("goes", spellRead(w.Was), spellRead(w.Is))))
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
	// A field's name or a rule's message may hold a line break, and this is quoted as one line.
	oneLine := strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace
	if short.Field == "<nil>" {
		return oneLine(short.ErrorBody())
	}
	return oneLine(short.Error())
}

// storedObjects says what a break does to the objects that a cluster holds already.
type storedObjects struct {
	fate finding.Fate
	// forAuthors goes into the finding, and forUsers into release notes.
	forAuthors, forUsers string
}

func (e *evidence) storedObjects() storedObjects {
	if e.witness.Refusal == nil {
		return e.afterAlteration()
	}
	stored := e.afterRefusal()
	// OLM runs the schema's keywords on every stored object, without forgiveness. It runs neither CEL nor the check for repeats.
	if !e.isAbout(canonical.Rule) && !e.isAbout(canonical.Unique) && e.change.rule.ID != SubresourceChanged.ID {
		stored.forAuthors += "\nOLM refuses to upgrade an operator while a cluster holds such an object."
	}
	return stored
}

func (e *evidence) isAbout(keyword canonical.Keyword) bool {
	return e.claim.Check != nil && e.claim.Check.Keyword == keyword
}

func (e *evidence) afterAlteration() storedObjects {
	c := e.claim
	old := c.Old.At(c.At)
	hadDefault := old != nil && old.Default != nil
	switch {
	case c.SkipStatus:
		return storedObjects{finding.Forgiven, "Stored objects are forgiven: they keep their status.", ""}
	case c.OldEndpoint.Storage != nil && c.Edit != nil:
		return storedObjects{finding.Altered, "Stored objects that lack the field can change too, at their next write.", "Existing objects can change too."}
	case len(e.witness.Was) > 0 && (!hadDefault || e.change.rule.ID != DefaultChanged.ID && c.Edit == nil):
		return storedObjects{finding.Altered, "Stored objects lose the data, for good at their next write.", "Existing objects lose the data."}
	case !hadDefault:
		return storedObjects{
			finding.Altered, "Stored objects that lack the field change too: the server fills in defaults when it reads.",
			"Existing objects that lack it get the default too.",
		}
	}
	return storedObjects{
		finding.Forgiven, "Stored objects are forgiven: they keep the old default until a write leaves the field out.",
		"Existing objects keep the old default.",
	}
}

func (e *evidence) afterRefusal() storedObjects {
	c, w := e.claim, e.witness
	const fixFirst = "Fix existing objects before you upgrade: afterwards every other write to them is refused, even the removal of a finalizer."
	switch {
	case !c.pair.Server.Ratchets() && !e.isAbout(canonical.Unique) && (c.Check == nil || !encode.UsesOldSelf(c.Check)):
		return storedObjects{finding.Stranded, "Stored objects like it are STRANDED on " + c.pair.Server.String() +
			", which checks unchanged values too: every write that does not fix them is refused.", fixFirst}
	case w.Stranded:
		return storedObjects{finding.Stranded, "Stored objects like it are STRANDED: every write that does not fix them is refused, even the removal of a finalizer.", fixFirst}
	case e.stopsApply():
		return storedObjects{
			finding.Stranded,
			"Stored objects like it are STRANDED for server-side apply, which can no longer read them and fails. Only a patch or an update can fix them.",
			"Fix existing objects with a patch: server-side apply fails on them until then.",
		}
	case c.Check != nil && encode.UsesOldSelf(c.Check):
		return e.afterTransitionRule()
	case e.isAbout(canonical.Unique):
		return storedObjects{finding.Forgiven, "Stored objects with repeats are forgiven.", "Existing objects keep working."}
	case c.At.IsName():
		return storedObjects{finding.Forgiven, "Stored objects are forgiven: their names never change, and are not checked again.", "Existing objects keep working."}
	}
	// The server cannot pair the items of a list without keys, so it forgives such a list only as a whole.
	unit := c.At
	for depth := range c.At {
		if n := c.New.At(c.At[:depth]); n != nil && n.Type == "array" && n.ListType != "map" {
			unit = c.At[:depth]
			break
		}
	}
	stored := forgivenWhile(unit)
	if c.StatusApart && (c.InStatus(c.Claim) || e.isAbout(canonical.Rule)) {
		stored.forAuthors += " Servers before 1.33 still refuse their status writes."
	}
	return stored
}

// stopsApply reports whether server-side apply cannot read the stored witness. That takes another type, or a list item without its key.
func (e *evidence) stopsApply() bool {
	return slices.Contains([]string{TypeChanged.ID, MergeChanged.ID, RequiredChanged.ID}, e.change.rule.ID) && e.claim.NewEndpoint.ApplyError(e.witness.Stored) != nil
}

func forgivenWhile(unchanged ...schema.Path) storedObjects {
	var paths []string
	for _, path := range unchanged {
		paths = append(paths, path.String())
	}
	stay := " stays as it is."
	if len(paths) > 1 {
		stay = " stay as they are."
	}
	// The note names no field, because it also serves the other places of the same cause.
	return storedObjects{
		finding.Forgiven, "Stored objects are forgiven while " + finding.List(paths) + stay,
		"Existing objects keep working, and are checked when that part of them is next changed.",
	}
}

// afterTransitionRule is for rules that read oldSelf, which the server never forgives: they decide themselves which updates to refuse.
func (e *evidence) afterTransitionRule() storedObjects {
	watched := e.watchedFields()
	if len(watched) == 0 {
		return storedObjects{finding.Forgiven, "Stored objects are forgiven: the rule applies only to new ones.", "Existing objects keep working."}
	}
	stored := forgivenWhile(watched...)
	for _, path := range watched {
		if from, to, refused := e.refusedIncrease(path); refused {
			stored.forAuthors += fmt.Sprintf(" One that breaks the rule may be unable to scale up: raising %s from %d to %d is refused.", path, from, to)
			stored.forUsers += " Those that do not comply may be unable to scale up."
			break
		}
	}
	return stored
}

// refusedIncrease tries to raise a count in a stored object that breaks the rule: by one, and then to a number with more digits.
func (e *evidence) refusedIncrease(path schema.Path) (from, to int64, refused bool) {
	raised := runtime.DeepCopyJSON(e.witness.Stored)
	if e.witness.Before != nil || len(path) == 0 {
		return 0, 0, false
	}
	name := path[len(path)-1].Name
	for _, parent := range objectsAt(path[:len(path)-1], raised) {
		from, isCount := parent[name].(int64)
		if !isCount {
			continue
		}
		for _, to := range []int64{from + 1, from*10 + 1, from*10 + 11} {
			parent[name] = to
			if slices.ContainsFunc(e.change.claims, func(c *claim) bool { return c.RefusesUpdate(c.Claim, e.witness.Stored, raised) }) {
				return from, to, to > from
			}
		}
		break
	}
	return 0, 0, false
}

// watchedFields returns the fields that the change's rules read in an update, and that an update can change.
func (e *evidence) watchedFields() []schema.Path {
	var read []schema.Path
	for _, c := range e.change.claims {
		rule, err := celexpr.Parse(c.Check.Text)
		if err != nil {
			return []schema.Path{c.At}
		}
		comparesWithOld := slices.ContainsFunc(rule.Reads, func(r celexpr.Read) bool { return r.Old && (len(r.Path) > 0 || !r.Shallow) })
		if !comparesWithOld && e.witness.Before == nil {
			continue
		}
		for _, r := range rule.Reads {
			if path := slices.Concat(c.At, r.Path); !path.IsName() && (len(r.Path) > 0 || !r.Shallow) {
				read = append(read, path)
			}
		}
		if len(read) == 0 && len(c.At) > 0 {
			read = append(read, c.At)
		}
	}
	// A path that another one continues is only there to guard that read.
	var watched []schema.Path
	for _, path := range read {
		isGuard := slices.ContainsFunc(read, func(other schema.Path) bool { return len(other) > len(path) && other.HasPrefix(path) })
		if !isGuard && !slices.ContainsFunc(watched, func(other schema.Path) bool { return slices.Equal(other, path) }) {
			watched = append(watched, path)
		}
	}
	return watched
}

// objectsAt returns the objects among the values that a path leads to.
func objectsAt(path schema.Path, object map[string]any) []map[string]any {
	var objects []map[string]any
	for _, value := range path.Values(object) {
		if member, ok := value.(map[string]any); ok {
			objects = append(objects, member)
		}
	}
	return objects
}
