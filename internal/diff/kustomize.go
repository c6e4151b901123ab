package diff

import (
	"encoding/json"
	"path/filepath"
	"regexp"

	"github.com/namesake/namesake/internal/yaml/manifest"
)

// kubebuilder keeps a CRD's conversion webhook in a patch. Older scaffolds hold such a patch for every CRD,
// with its line in kustomization.yaml commented out, so only a patch that a kustomization lists counts.

func isWebhookPatch(d *manifest.Document) bool {
	return d.Kind == "CustomResourceDefinition" && !d.IsCRD() && string(d.Member("spec", "conversion", "strategy")) == `"Webhook"`
}

func listsPatches(d *manifest.Document) bool { return len(listedPatches(d)) > 0 }

// listedPatches returns the patch files that a kustomization names, relative to its directory.
func listedPatches(d *manifest.Document) []string {
	if d.Kind != "" && d.Kind != "Kustomization" {
		return nil
	}
	var paths []string
	var patches []struct{ Path string }
	// A list that is missing, or has another shape, enables nothing.
	_ = json.Unmarshal(d.Member("patchesStrategicMerge"), &paths)
	_ = json.Unmarshal(d.Member("patches"), &patches)
	for _, patch := range patches {
		paths = append(paths, patch.Path)
	}
	return paths
}

// kustomizationName captures what comes before the file's own name: a directory, a git revision, or both.
var kustomizationName = regexp.MustCompile(`^(|.*[/\\:])kustomization\.ya?ml$`)

// patchedWebhooks returns the names of the CRDs to which a kustomization among the files adds a conversion webhook.
func patchedWebhooks(files []*manifest.File, byFile map[*manifest.File][]*manifest.Document) map[string]bool {
	listed := map[string]bool{}
	for _, file := range files {
		match := kustomizationName.FindStringSubmatch(file.Name)
		if match == nil {
			continue
		}
		for _, d := range byFile[file] {
			for _, path := range listedPatches(d) {
				listed[filepath.Clean(match[1]+filepath.Clean(path))] = true
			}
		}
	}
	patched := map[string]bool{}
	for _, file := range files {
		for _, d := range byFile[file] {
			if listed[filepath.Clean(file.Name)] && isWebhookPatch(d) {
				patched[d.Name] = true
			}
		}
	}
	return patched
}
