package heuristics

import (
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/scan/interp"
)

var (
	inMemoryFunctions = newPattern(`^(Is|Has|Contains|Remove)[A-Z]|^(Get|Set|Add)\w*(Kind|Finalizers?|References?|ControllerOf)$|^(GVKForObject|DeepEqual|KObj)$`)
	creatingFunctions = newPattern(`^(Create|Apply|Ensure|Upsert|Sync|Reconcile)`)
)

// requestsOf guesses what a library function does with an object, from the function's name and the state that it is asked for.
func requestsOf(in interp.Invocation) []interp.Request {
	if i := slices.IndexFunc(in.Args, func(arg interp.Value) bool { return slices.ContainsFunc(arg, isAbsentState) }); i >= 0 {
		var requests []interp.Request
		for _, state := range in.Args[i] {
			request := interp.Request{Guard: state.Guard, Method: "Create"}
			if isAbsentState(state) {
				request.Method = "Delete"
			}
			requests = append(requests, request)
		}
		return requests
	}
	switch {
	case inMemoryFunctions.MatchString(in.Method):
		return nil
	case strings.HasPrefix(in.Method, "Delete"):
		return []interp.Request{{Method: "Delete"}}
	case takesContext(in) && creatingFunctions.MatchString(in.Method):
		return []interp.Request{{Method: "Create"}}
	}
	return []interp.Request{{Method: in.Method}}
}

// isAbsentState matches the argument with which a library is told that an object must not exist.
func isAbsentState(o interp.Option) bool {
	word, _ := interp.ConstString(interp.Only(interp.Unbox(o.Term)))
	return strings.EqualFold(word, "absent")
}
