package validate

import (
	"fmt"
	"strings"

	"github.com/namesake/namesake/internal/finding"
)

// UnqualifiedFinalizer is a finalizer without a domain and a path.
var UnqualifiedFinalizer = finding.Rule{
	ID: "unqualified-finalizer", Severity: finding.Warning,
	Summary: "A finalizer is not domain-qualified.",
	Doc: "Two controllers that pick the same plain name remove each other's finalizer. The server warns whoever adds one to a custom " +
		"resource, and refuses it on built-in objects.\n\n" +
		"Use the form example.com/cleanup. Objects that have the old name need it removed too, or they can never be deleted.",
}

// reportFinalizer reports whether the server's warning is about one of the finalizers.
func reportFinalizer(o *object, finalizers []string, warning string) bool {
	for i, name := range finalizers {
		if strings.HasPrefix(warning, fmt.Sprintf("metadata.finalizers: %q: prefer a domain-qualified", name)) {
			f := o.at(UnqualifiedFinalizer, finalizerPath(i), fmt.Sprintf("finalizer %q is not domain-qualified", name),
				fmt.Sprintf("The server warns whoever adds it. Use a domain and a path, such as %q.", o.kind.group+"/cleanup"))
			o.add(o.withReleased(f, f.Path, fmt.Sprintf(releasedUnqualifiedFinalizer, name)), name)
			return true
		}
	}
	return false
}

func finalizerPath(i int) string { return fmt.Sprintf(".metadata.finalizers[%d]", i) }
