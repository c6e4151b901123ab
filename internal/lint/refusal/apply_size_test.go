package refusal

import (
	"testing"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
)

func TestOnlyCrossingTheLimitOfApplyIsReported(t *testing.T) {
	const limit = kube.MaxAnnotationsSize
	for _, c := range []struct{ before, after, want int }{{limit - 9, limit, 0}, {limit, limit + 1, 1}, {limit + 1, limit + 9, 0}} {
		if got := GrownPastApply(finding.Position{}, "caches.example.com", c.before, c.after); len(got) != c.want {
			t.Errorf("from %d to %d bytes: %v", c.before, c.after, got)
		}
	}
}
