package validate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/finding"
)

// Merge makes one finding of all those that have one remedy: objects without a CRD, at a deprecated version, encrypted,
// or with variables. It comes after the configuration has been applied, so that settings can tell kinds and files apart.
func (r *Result) Merge(findings []finding.Finding) []finding.Finding {
	type key struct {
		rule, crd, version string
		severity           finding.Severity
	}
	var groups [][]finding.Finding
	indexes := map[key]int{}
	for _, f := range findings {
		k := key{rule: f.Rule, severity: f.Severity}
		switch {
		case r.aboutKind[f.Fingerprint]:
			k.crd, k.version = f.CRD, f.Version
		case f.Rule != MissingCRD.ID && f.Rule != EncryptedObject.ID && f.Rule != UnsubstitutedVariable.ID:
			groups = append(groups, []finding.Finding{f})
			continue
		}
		if _, ok := indexes[k]; !ok {
			indexes[k] = len(groups)
			groups = append(groups, nil)
		}
		groups[indexes[k]] = append(groups[indexes[k]], f)
	}
	merged := make([]finding.Finding, len(groups))
	for i, group := range groups {
		merged[i] = mergeGroup(group)
	}
	return merged
}

func mergeGroup(group []finding.Finding) finding.Finding {
	f := group[0]
	if len(group) == 1 {
		return f
	}
	kinds := map[string]bool{f.CRD: true}
	for _, other := range group[1:] {
		kinds[other.CRD] = true
		f.Related = append(f.Related, finding.Place{Message: "another such object", Position: other.Position, CRD: other.CRD, Path: other.Path})
	}
	switch {
	case f.Rule == EncryptedObject.ID:
		f.Message = fmt.Sprintf("%d objects are encrypted with SOPS, and their encrypted values were not checked", len(group))
	case f.Rule == UnsubstitutedVariable.ID:
		f.Message = fmt.Sprintf("%d objects have values with a ${VAR} in them, which were not checked", len(group))
	case len(kinds) > 1:
		f.Message = fmt.Sprintf("%d objects were not checked, because no CRD defines their %d kinds", len(group), len(kinds))
		f.Help = "Add the CRDs to --crds: \"kubectl get crd -o yaml\" prints those of a cluster. To leave them unchecked, put\n" +
			"{rule: missing-crd, severity: ignore} under \"rules\" in .namesake.yaml. The kinds are:\n" + kindsByGroup(kinds)
	}
	return f
}

// kindsByGroup lists names of the form Kind.group, with one line for each group.
func kindsByGroup(names map[string]bool) string {
	kinds := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		kind, group, _ := strings.Cut(strings.ReplaceAll(name, "\n", " "), ".")
		kinds[group] = append(kinds[group], kind)
	}
	var lines []string
	for _, group := range slices.Sorted(maps.Keys(kinds)) {
		lines = append(lines, "  "+group+": "+strings.Join(kinds[group], ", "))
	}
	return strings.Join(lines, "\n")
}
