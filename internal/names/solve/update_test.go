package solve_test

import (
	"fmt"
	"testing"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/solve"
)

// A stored object that breaks a limit keeps its bad names, and gets no further or longer one, in any form of the rules.
func TestUpdatesOfViolators(t *testing.T) {
	for _, c := range readVerdicts(t) {
		for i, u := range c.Updates {
			t.Run(fmt.Sprint(c.Name, " ", i), func(t *testing.T) {
				in, options := c.input(t)
				for skipped := range 5 {
					result := emit.CRDsInCoarserForm([]solve.Input{in}, options, skipped)
					if finding.HasErrors(result.Findings) {
						t.Fatal(result.Findings)
					}
					admitter, stored := admitterOf(t, result.Outputs[0].CRD, "v1"), resourceOf(t, u.Stored)
					if verdictOf(t, admitter.Create(stored)) == nil {
						t.Fatalf("%s breaks no limit", u.Stored)
					}
					if err := verdictOf(t, admitter.UpdateStatus(stored, stored)); err != nil {
						t.Errorf("form %d, no change: %v", skipped, err)
					}
					// Only the first form promises to accept every harmless change.
					if err := verdictOf(t, admitter.Update(stored, resourceOf(t, u.Accepted))); err != nil && skipped == 0 {
						t.Errorf("%s: %v", u.Accepted, err)
					}
					if verdictOf(t, admitter.Update(stored, resourceOf(t, u.Refused))) == nil {
						t.Errorf("form %d accepts %s", skipped, u.Refused)
					}
				}
			})
		}
	}
}
