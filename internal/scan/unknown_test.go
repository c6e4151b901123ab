package scan

import (
	"slices"
	"testing"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/scan/derive"
	"github.com/namesake/namesake/internal/scan/loss"
)

func TestSeverityOfUnknownNames(t *testing.T) {
	untraced := []loss.Reason{{Cause: loss.NotFromResource}}
	for _, c := range []struct {
		unknown derive.Unknown
		want    finding.Severity
	}{
		{derive.Unknown{Target: "Service", Reasons: untraced}, finding.Warning},
		{derive.Unknown{Target: "CronJob", Reasons: untraced}, finding.Warning},
		{derive.Unknown{Target: "CronJob", Reasons: untraced, OutsideManager: true}, finding.Note},
		{derive.Unknown{Target: "Secret", Reasons: untraced}, finding.Note},
		{derive.Unknown{Reasons: []loss.Reason{loss.OutOfBudget.About("Reconcile")}}, finding.Warning},
		{derive.Unknown{Reasons: []loss.Reason{loss.Crashed.About("Reconcile")}, Panic: "index out of range"}, finding.Warning},
	} {
		if got := checkUnknowns([]derive.Unknown{c.unknown})[0]; got.Severity != c.want {
			t.Errorf("%s: got %s, want %s", got.Message, got.Severity, c.want)
		}
	}
}

func TestEachReasonAtAPlaceKeepsItsFormerFingerprint(t *testing.T) {
	f := checkUnknowns([]derive.Unknown{{Target: "Job", Reasons: []loss.Reason{loss.MissingKey.About("tier"), {Cause: loss.NotFromResource}}}})[0]
	for _, sentence := range []string{`it reads the key "tier", which may not have been set`, "nothing ties it to a resource"} {
		if !slices.Contains(f.FormerFingerprints, finding.Fingerprint("unknown-name", "Job", sentence)) {
			t.Errorf("no former fingerprint for %q", sentence)
		}
	}
}
