package helmchart

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"

	"github.com/namesake/namesake/internal/finding"
)

// ReleaseTooLarge is a chart whose CRDs alone overflow the Secret in which Helm records a release.
var ReleaseTooLarge = finding.Rule{
	ID: "helm-release-too-large", Severity: finding.Warning,
	Summary: "A chart's CRDs are too large for Helm to install.",
	Doc: "Helm records each release in one Secret, which holds at most 1 MiB: the chart's files, and what its templates render, " +
		"compressed and encoded. So a CRD under templates/ counts twice, one under crds/ once, and one under a subchart's crds/ " +
		"not at all. lint counts only the CRDs that it is given, so a chart that passes may still be too large.\n\n" +
		"Shorten the descriptions, move the CRDs to a subchart's crds/, or split them over several charts.",
}

// secretSize is the most data that a Secret holds.
const secretSize = 1 << 20

func checkReleaseSizes(files []chartFile) []finding.Finding {
	byChart := map[string][]chartFile{}
	for _, f := range files {
		byChart[f.chart] = append(byChart[f.chart], f)
	}
	var findings []finding.Finding
	for _, chart := range slices.Sorted(maps.Keys(byChart)) {
		if files := byChart[chart]; overflows(files) {
			found := files[0].finding(ReleaseTooLarge, nil, 0,
				fmt.Sprintf("the CRDs of chart %s do not fit in the 1 MiB Secret in which Helm records a release", filepath.Base(chart)), finding.Lines(
					`"helm install" fails with "Too long". Helm stores a file under templates/ twice, and one under a subchart's crds/ not at all.`,
					"Shorten the descriptions (controller-gen: crd:maxDescLen=0), move the CRDs to a subchart's crds/, or split them over several charts."))
			found.Fingerprint = finding.Fingerprint(ReleaseTooLarge.ID, filepath.Base(chart))
			findings = append(findings, found)
		}
	}
	return findings
}

// overflows writes the files as Helm writes a release: in JSON, first each file of the chart in base64 and then
// the rendered templates as text, and all of that compressed and in base64 again. A template stands in for its output.
func overflows(files []chartFile) bool {
	var compressed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&compressed, gzip.BestCompression) // The level is valid.
	tooLong := func() bool { return base64.StdEncoding.EncodedLen(compressed.Len()) > secretSize }
	for _, asOutput := range []bool{false, true} {
		for _, f := range files {
			text, err := f.Text()
			var stored any = text
			if asOutput {
				stored = string(text)
			}
			if err != nil || asOutput && f.dir != templatesDir || !asOutput && f.ofSubchart {
				continue
			}
			// Compressing is slow, so it stops as soon as the answer is known.
			if json.NewEncoder(writer).Encode(stored) == nil && tooLong() {
				return true
			}
		}
	}
	return writer.Close() == nil && tooLong()
}
