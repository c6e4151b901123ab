package validate

import (
	"fmt"

	"github.com/namesake/namesake/internal/finding"
)

// DuplicateFinalizer is a finalizer that an object lists twice.
var DuplicateFinalizer = finding.Rule{
	ID: "duplicate-finalizer", Severity: finding.Warning,
	Summary: "An object lists a finalizer twice.",
	Doc: "A create stores both entries, and a controller that removes only the first leaves the object terminating. " +
		"Server-side apply refuses the object.\n\n" +
		"Remove one.",
}

func checkDuplicateFinalizers(o *object, finalizers []string) {
	seen := map[string]bool{}
	for i, name := range finalizers {
		if seen[name] {
			f := o.at(DuplicateFinalizer, finalizerPath(i), fmt.Sprintf("finalizer %q is listed twice", name), "Server-side apply refuses the object. Remove one.")
			o.add(o.withReleased(f, f.Path, fmt.Sprintf(releasedDuplicateFinalizer, name)), name)
		}
		seen[name] = true
	}
}
