package scan

import "github.com/namesake/namesake/internal/finding"

// AffectedSample is the rule for one of the project's own resources that a new marker is about.
var AffectedSample = finding.Rule{
	ID: "affected-sample", Severity: finding.Warning,
	Summary: "A marker that scan proposes refuses one of the project's samples, or warns of it.",
	Doc: "With --samples, scan checks each custom resource as the API server would, with and without the new markers.\n\n" +
		"If the sample works in a cluster today, the marker is too strict: narrow its when, or correct its template. Otherwise fix the sample.",
}

// AboutSample turns what validation newly says of a sample into a finding of scan.
func AboutSample(answer finding.Finding, refused bool) finding.Finding {
	verb := "warn of"
	if refused {
		verb = "refuse"
	}
	f := AffectedSample.At(answer.Position, "the new markers "+verb+" "+answer.Message,
		"If this resource works today, the marker is too strict. Otherwise fix the resource.")
	f.CRD, f.Version, f.Path = answer.CRD, answer.Version, answer.Path
	f.Fingerprint = finding.Fingerprint(f.Rule, answer.Fingerprint)
	return f
}
