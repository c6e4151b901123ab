package helpers

import (
	corev1 "k8s.io/api/core/v1"

	"github.com/namesake/namesake/internal/scan/derive/testdata/api"
	"github.com/namesake/namesake/internal/scan/derive/testdata/naming"
)

func Described(c *api.Cache) []corev1.Volume {
	squeezed, _ := naming.Squeeze("%s-%d", 63, c.Name, 2)
	return []corev1.Volume{
		{Name: naming.Clean("a." + c.Name)},               // want Cache a-{.metadata.name | replace . -} VolumeName
		{Name: naming.Dashes(c.Name, "x")},                // want Cache {.metadata.name}-x VolumeName
		{Name: naming.Clean(naming.Clean(c.Name) + ".b")}, // want Cache {.metadata.name | replace . -}-b VolumeName
		{Name: squeezed},                                  // want Cache {.metadata.name}-2 VolumeName shortened
	}
}
