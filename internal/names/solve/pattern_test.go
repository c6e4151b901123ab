package solve

import "testing"

func TestAbbreviationsMeanTheSame(t *testing.T) {
	for _, a := range abbreviations {
		if !language("^" + a[0] + "$").Equal(language("^" + a[1] + "$")) {
			t.Errorf("%s is not %s", a[1], a[0])
		}
	}
}
