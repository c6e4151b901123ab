package refusal

import (
	"fmt"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
)

// TooLargeForApply is a CRD that only a server-side apply or a create can install.
var TooLargeForApply = finding.Rule{
	ID: "too-large-for-apply", Severity: finding.Warning,
	Summary: "The CRD is too large for client-side kubectl apply.",
	Doc: "A plain kubectl apply copies the manifest into an annotation, and annotations may take 256 KiB in all. " +
		"Tools that apply on the client side, such as Argo CD by default, fail in the same way.\n\n" +
		"Shorten the descriptions, or tell users to apply with --server-side and accept the finding.",
}

// GrownPastApply warns if the name limits are what makes a CRD too large. The sizes are those of kube.AppliedAnnotationsSize.
func GrownPastApply(at finding.Position, crd string, before, after int) []finding.Finding {
	if before > kube.MaxAnnotationsSize || after <= kube.MaxAnnotationsSize {
		return nil
	}
	f := TooLargeForApply.At(at, fmt.Sprintf("with its name limits, %s is too large for client-side apply", crd), finding.Lines(
		fmt.Sprintf(`"kubectl apply" now needs %d bytes of annotations for it instead of %d, and fails beyond %d.`, after, before, kube.MaxAnnotationsSize),
		`Use enforce=policy, which leaves the CRD as it is, shorten the descriptions, or install it with "kubectl apply --server-side".`))
	f.CRD, f.Fingerprint = crd, finding.Fingerprint(f.Rule, crd)
	return []finding.Finding{f}
}
