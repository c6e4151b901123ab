package finding

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
)

// Fingerprint digests the parts that identify a cause. Users store the result in their configuration,
// so neither this function nor the parts that a rule passes to it may change.
func Fingerprint(parts ...string) string {
	digest := sha256.New()
	for _, part := range parts {
		digest.Write(fmt.Appendf(nil, "%d:%s", len(part), part))
	}
	return hex.EncodeToString(digest.Sum(nil)[:8])
}

// Ordered returns a copy of the findings that is ready to print: sorted, and each with a fingerprint.
func Ordered(findings []Finding) []Finding {
	findings = slices.Clone(findings)
	Sort(findings)
	FillFingerprints(findings)
	return findings
}

// FillFingerprints gives each finding that has no fingerprint one made of its rule, CRD, version and path.
// Findings that agree in all four are told apart by their order.
func FillFingerprints(findings []Finding) {
	seen := map[string]int{}
	for i := range findings {
		f := &findings[i]
		if f.Fingerprint != "" {
			continue
		}
		base := Fingerprint(f.Rule, f.CRD, f.Version, f.Path)
		if f.Fingerprint = base; seen[base] > 0 {
			f.Fingerprint = Fingerprint(base, fmt.Sprint(seen[base]))
		}
		seen[base]++
	}
}
