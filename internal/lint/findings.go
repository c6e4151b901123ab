package lint

import (
	"regexp"
	"slices"
	"strconv"

	"github.com/namesake/namesake/internal/finding"
)

// reported is a finding with the facts that tell its cause from the rule's other findings in one version of the CRD.
// Facts are such as the kind of fault, a field's name or the text of a CEL rule. They make up the fingerprint,
// so they must hold no wording, and must not change.
type reported struct {
	finding.Finding
	facts []string
	// releasedMessage is what the first release said, if it had the finding. See released.go.
	releasedMessage string
}

// at returns a finding at a path of the document, for the caller to complete and add.
func (s *subject) at(rule finding.Rule, path, message, help string) finding.Finding {
	f := rule.At(s.doc.Position(path), message, help)
	f.Path = path
	return f
}

// add records a finding, with the facts of its cause.
func (s *subject) add(f finding.Finding, facts ...string) {
	s.reported = append(s.reported, reported{f, facts, releasedMessage(f.Rule, facts)})
}

// report adds a finding that needs no more than a path, a message and help.
func (s *subject) report(rule finding.Rule, path, message, help string, facts ...string) {
	s.add(s.at(rule, path, message, help), facts...)
}

// merged returns the findings with their CRD, version and fingerprints. A fault that several versions repeat is one finding.
func (s *subject) merged() []finding.Finding {
	slices.SortStableFunc(s.reported, func(a, b reported) int { return a.Compare(b.Position) })
	var findings []finding.Finding
	firstOfCause, repeats := map[string]int{}, map[string]int{}
	for _, r := range s.reported {
		f, cause := r.Finding, finding.Fingerprint(append([]string{r.Rule}, r.facts...)...)
		version, inVersion := s.splitVersion(f.Path)
		f.CRD, f.Version = s.doc.Name, version
		if r.releasedMessage != "" {
			f.FormerFingerprints = []string{finding.Fingerprint(f.Rule, f.CRD, version, inVersion, r.releasedMessage)}
		}
		if i, seen := firstOfCause[cause+f.Message]; seen && findings[i].Version != version {
			findings[i].Related = append(findings[i].Related, s.sameIn(version, f.Path))
			findings[i].FormerFingerprints = append(findings[i].FormerFingerprints, f.FormerFingerprints...)
			continue
		}
		f.Fingerprint = finding.Fingerprint(f.CRD, version, cause, strconv.Itoa(repeats[version+cause]))
		repeats[version+cause]++
		firstOfCause[cause+f.Message] = len(findings)
		findings = append(findings, f)
	}
	return findings
}

var versionPrefix = regexp.MustCompile(`^\.spec\.versions\[(\d+)\]`)

// withoutVersion makes a path fit to be a fact: the index of a version changes when another is added.
func withoutVersion(path string) string { return versionPrefix.ReplaceAllLiteralString(path, "") }

// splitVersion returns the name of the version that a path leads into, if any, and the rest of the path.
func (s *subject) splitVersion(path string) (version, rest string) {
	if m := versionPrefix.FindStringSubmatch(path); m != nil && s.crd != nil {
		if i, _ := strconv.Atoi(m[1]); i < len(s.crd.Spec.Versions) {
			return s.crd.Spec.Versions[i].Name, path[len(m[0]):]
		}
	}
	return "", path
}

func (s *subject) sameIn(version, path string) finding.Place {
	return finding.Place{Message: "the same in version " + version, Position: s.doc.Position(path), CRD: s.doc.Name, Version: version, Path: path}
}
