package validate

import (
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/namesake/namesake/internal/yaml/manifest"
)

const kustomizeGroup = "kustomize.config.k8s.io"

func isKustomizationName(file string) bool {
	return slices.Contains([]string{"kustomization.yaml", "kustomization.yml", "Kustomization"}, filepath.Base(file))
}

// isKustomization reports whether the document is kustomize's own file, which may leave out its apiVersion.
// Flux has a custom resource of the same kind, in a group of its own.
func isKustomization(doc *manifest.Document) bool {
	return groupOf(doc) == kustomizeGroup || groupOf(doc) == "" && isKustomizationName(doc.File.Name)
}

// kustomizePatches returns the names of the files that the kustomizations among files use as patches.
// A patch looks like an object, but has only the fields that it changes.
func kustomizePatches(files []*manifest.File) map[string]bool {
	patches := map[string]bool{}
	for _, file := range files {
		if !isKustomizationName(file.Name) {
			continue
		}
		docs, _ := file.Documents() // The error is reported when the file's turn comes.
		for _, doc := range docs {
			var kustomization struct {
				Patches               []struct{ Path string }
				PatchesStrategicMerge []string
			}
			if !isKustomization(doc) || json.Unmarshal(doc.JSON, &kustomization) != nil {
				continue
			}
			paths := kustomization.PatchesStrategicMerge
			for _, patch := range kustomization.Patches {
				paths = append(paths, patch.Path)
			}
			for _, path := range paths {
				patches[filepath.Join(filepath.Dir(file.Name), path)] = true
			}
		}
	}
	return patches
}
