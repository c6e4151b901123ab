package interp

import (
	"slices"

	"github.com/namesake/namesake/internal/scan/gotypes"
)

// A controller often deletes a child that is switched off by building all of it, and passing that to Delete.
// This file keeps the labels, ports and volumes of such an object from counting as names.

// noteBuilder records that a call has built an object, if one of those that it made is all that it returns besides an error.
func (m *Machine) noteBuilder(f *frame, results []Value, made []*object) {
	onlyOne := len(results) == 1 || len(results) == 2 && gotypes.IsError(f.Fn.Signature.Results().At(1).Type())
	if !onlyOne || len(results[0]) != 1 || m.effectsOf(f.Fn)&createsObject != 0 {
		return
	}
	if p, ok := Unbox(results[0][0].Term).(Pointer); ok && p.path == "" && !p.Object.LookedUp && slices.Contains(made, p.Object) {
		p.Object.builder = f.calls
	}
}

// dropDiscarded removes the uses that went into objects which were only ever passed to Get or Delete.
func (m *Machine) dropDiscarded() {
	discarded := map[*callChain]bool{}
	for _, o := range m.Objects {
		if o.builder != nil && o.LookedUp && !o.used {
			discarded[o.builder] = true
		}
	}
	m.Uses = slices.DeleteFunc(m.Uses, func(use NameUse) bool {
		for call := use.Text.Site.Calls; call != nil && !use.Written; call = call.Caller {
			if discarded[call] {
				return true
			}
		}
		return false
	})
}
