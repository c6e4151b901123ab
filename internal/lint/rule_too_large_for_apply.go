package lint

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

const shrinkAdvice = "Shorten the descriptions (controller-gen: crd:maxDescLen=0), or drop versions that are no longer needed."

func checkApplySize(s *subject) {
	manifestSize := len(s.doc.JSON)
	size := kube.AppliedAnnotationsSize(s.crd, manifestSize)
	if size <= kube.MaxAnnotationsSize || manifestSize > kube.MaxRequestSize {
		return
	}
	atTheLimit := ""
	if manifestSize > kube.MaxWorkingSize {
		switch stored := kube.StoredSize(s.crd, manifestSize); {
		case stored > kube.MaxStoredSize:
			return
		case stored > kube.MaxWorkingSize:
			atTheLimit = "It is also within 1 KB of etcd's limit, where a CRD may never be established and cannot be deleted."
		}
	}
	s.report(TooLargeForApply, ".metadata.name", "the CRD is too large for client-side apply", finding.Lines(
		fmt.Sprintf(`"kubectl apply" needs %d bytes of annotations for it, and fails beyond %d. "kubectl apply --server-side" works.`, size, kube.MaxAnnotationsSize),
		atTheLimit, shrinkAdvice), "size")
}
