package emit

import (
	"slices"
	"testing"

	"github.com/namesake/namesake/internal/names/limit"
)

func TestAbbreviationsMeanTheSame(t *testing.T) {
	for _, a := range slices.Concat(abbreviations, terseAbbreviations) {
		if !limit.Language("^" + a[0] + "$").Equal(limit.Language("^" + a[1] + "$")) {
			t.Errorf("%s is not %s", a[1], a[0])
		}
	}
}
