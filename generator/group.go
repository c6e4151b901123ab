package generator

import (
	"slices"

	"github.com/namesake/namesake/internal/check"
	"github.com/namesake/namesake/internal/check/lint"
	"github.com/namesake/namesake/internal/gocrd"
)

// checkGroups returns the conflicts between names that would keep a cluster from serving a CRD.
// Names that only confuse kubectl are left to lint: a released kind cannot be renamed, and a build should not nag.
func checkGroups(set *gocrd.Set) []check.Finding {
	return slices.DeleteFunc(lint.Names(set.CRDs, set.Locate), func(f check.Finding) bool { return f.Severity != check.Error })
}
