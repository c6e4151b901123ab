package unknown

import (
	"encoding/base64"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/namesake/namesake/internal/scan/derive/testdata/api"
	"github.com/namesake/namesake/internal/scan/derive/testdata/naming"
)

func recurse(s string) string {
	if strings.HasSuffix(s, "x") {
		return recurse(strings.Repeat(s, 2))
	}
	return strings.Title(s)
}

func Lost(c *api.Cache, channel chan string, o metav1.Object) []corev1.Volume {
	o.SetName(c.Name + "-o") // want unknown child-kind
	all, pools := c.Name, []string{}
	for _, pool := range c.Spec.Pools {
		all += "-" + pool.Name
		pools = append(pools, pool.Name)
	}
	var b strings.Builder
	for _, pool := range c.Spec.Pools {
		b.WriteString(pool.Name)
	}
	return []corev1.Volume{
		{Name: naming.Clean(c.Name) + "-x"}, // want unknown naming.Clean
		{Name: naming.Dashes(c.Name, "x")},  // want unknown naming.Dashes
		{Name: all},                         // want unknown built-in-loop
		{Name: b.String()},                  // want unknown built-in-loop
		{Name: strings.Join(pools, "-")},    // want unknown joined-list
		{Name: c.Name + base64.StdEncoding.EncodeToString([]byte(c.Spec.Zone))}, // want unknown EncodeToString
		{Name: strings.Split(c.Name, ".")[0] + "-x"},                            // want unknown strings.Split
		{Name: strings.ToUpper(c.Name)},                                         // want unknown strings.ToUpper
		{Name: strings.TrimSuffix(c.Name, "-old")},                              // want unknown trimmed-affix
		{Name: c.Name[1:]},                                                      // want unknown dropped-start
		{Name: c.Spec.Pools[0].Name},                                            // want unknown one-item .spec.pools
		{Name: recurse(c.Name)},                                                 // want unknown result-of-call
		{Name: <-channel},                                                       // want unknown not-from-resource
	}
}

func MissingKey(c *api.Cache, amend func(map[string]string)) corev1.Volume {
	tags := map[string]string{"owner": c.Name}
	amend(tags)
	return corev1.Volume{Name: tags["owner"] + tags["tier"]} // want unknown missing-key tier; Cache {.metadata.name} VolumeName guessed hidden
}
