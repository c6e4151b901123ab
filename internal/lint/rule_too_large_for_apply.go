package lint

import (
	"fmt"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/lint/refusal"
)

// TooLargeForApply is reported by the generator and by patch too.
var TooLargeForApply = refusal.TooLargeForApply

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
