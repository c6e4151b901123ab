package interp

import (
	"slices"

	"github.com/namesake/namesake/internal/scan/gotypes"
)

// A controller often builds all of a child, and only then decides whether to create it or to delete it.
// This file makes the labels, ports and volumes of such an object depend on that decision.

// noteBuilder records that a call has built an object, if one of those that it made is all that it returns besides an error.
func (m *Machine) noteBuilder(f *frame, results []Value, made []*object) {
	onlyOne := len(results) == 1 || len(results) == 2 && gotypes.IsError(f.Fn.Signature.Results().At(1).Type())
	if !onlyOne || len(results[0]) != 1 || m.effectsOf(f.Fn)&createsObject != 0 {
		return
	}
	if p, ok := Unbox(results[0][0].Term).(Pointer); ok && p.path == "" && !p.Object.isLookedUp() && slices.Contains(made, p.Object) {
		p.Object.builder = f.calls
	}
}

// tieUsesToObjects has each use that went into a built object count only where that object is created.
func (m *Machine) tieUsesToObjects() {
	// A controller may create another object of the same name, and copy into it what it has built.
	writes := map[string][]Guard{}
	for _, o := range m.Objects {
		if len(o.writes) > 0 {
			key := m.identityOf(o)
			writes[key] = append(writes[key], o.writes...)
		}
	}
	delete(writes, "")
	// creations is empty for an object that was only ever passed to Get or Delete.
	creations := map[*callChain][]Guard{}
	for _, o := range m.Objects {
		if o.builder == nil {
			continue
		}
		own := o.writes
		if isDiscarded := o.isLookedUp() && !o.used; len(own) == 0 && !isDiscarded {
			if own = writes[m.identityOf(o)]; len(own) == 0 {
				continue
			}
		}
		var guards []Guard
		for _, write := range own {
			if g := m.lastingTests(m.WithoutPreconditions(write)); !slices.ContainsFunc(guards, g.Implies) {
				guards = append(guards, g)
			}
		}
		creations[o.builder] = guards
	}
	var uses []NameUse
	for _, use := range m.Uses {
		guards, isTied := []Guard(nil), false
		for call := use.Text.Site.Calls; call != nil && !use.Written && !isTied; call = call.Caller {
			guards, isTied = creations[call]
		}
		if isTied {
			uses = append(uses, m.tied(use, guards)...)
		} else {
			uses = append(uses, use)
		}
	}
	m.Uses = uses
}

// identityOf returns a key that objects of one type and name share, or "" if the name is not derived from a resource.
func (m *Machine) identityOf(o *object) string {
	if !gotypes.IsObjectType(o.Typ) {
		return ""
	}
	name := m.Field(o.value, o.Typ, "ObjectMeta", "Name")
	if !Derived(name) {
		return ""
	}
	key := o.Typ.String()
	for _, option := range name {
		key += " " + m.AsText(option.Term).Key
	}
	return key
}
