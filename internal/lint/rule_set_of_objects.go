package lint

import (
	"fmt"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/schema"
)

// SetOfObjects is a list of type set whose items server-side apply cannot compare.
var SetOfObjects = finding.Rule{
	ID: "set-of-objects", Severity: finding.Warning,
	Summary: "A list of type set holds objects or lists, which server-side apply cannot handle.",
	Doc: "The server accepts the CRD, but server-side apply knows only sets of strings, numbers and booleans. It fails on every " +
		"object that has an item in the list, and with it Flux, Argo CD's server-side mode and controllers that apply.\n\n" +
		"Make it a list of type map, keyed by the fields that tell its items apart, or of type atomic.",
}

func checkSet(s *subject, v liveVersion, n *schema.Node) {
	if !n.IsSet() {
		return
	}
	if items := schema.Elements(n.Props); items != nil && (items.Type == "object" || items.Type == "array") {
		s.report(SetOfObjects, v.pathOf(n)+".x-kubernetes-list-type", fmt.Sprintf("%s is a set of %ss", fieldName(n), items.Type), finding.Lines(
			`"kubectl apply --server-side" fails on every object that has an item there.`,
			"Use +listType=map with +listMapKey, or +listType=atomic."), fieldName(n))
	}
}
