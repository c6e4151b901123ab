package strings

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/fnv"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/utils/ptr"

	"github.com/namesake/namesake/internal/scan/derive/testdata/api"
	"github.com/namesake/namesake/internal/scan/derive/testdata/naming"
)

const format = "%[2]s-%[1]s"

var invalid = regexp.MustCompile("[^-a-z0-9]+")

type role int

func (r role) String() string { return [...]string{"read", "write"}[r] }

func Operations(c *api.Cache, node *corev1.Node, data []byte) []corev1.Volume {
	var b strings.Builder
	b.WriteString(c.Name)
	b.WriteByte('-')
	fmt.Fprintf(&b, "%s-built", c.Spec.Zone)
	sum := sha256.Sum256(data)
	h := fnv.New32a()
	parts := []string{c.Name}
	if c.Spec.Metrics {
		parts = append(parts, "metrics")
	}
	return []corev1.Volume{
		{Name: "constant"},
		{Name: c.GetName() + "-a"},                                                                    // want Cache {.metadata.name}-a VolumeName
		{Name: fmt.Sprintf(format, c.Spec.Mode, c.Name)},                                              // want Cache {.metadata.name}-{.spec.mode} VolumeName
		{Name: fmt.Sprintf("%s-%s-%02d", c.Name, role(1), 7)},                                         // want Cache {.metadata.name}-write-07 VolumeName
		{Name: fmt.Sprint(c.Name, "-", 1)},                                                            // want Cache {.metadata.name}-1 VolumeName
		{Name: c.Name + strconv.Itoa(int(c.Spec.Replicas))},                                           // want Cache {.metadata.name}{.spec.replicas} VolumeName
		{Name: naming.Join("x", c.Namespace, c.Name)},                                                 // want Cache x-{.metadata.namespace}-{.metadata.name} VolumeName guessed length
		{Name: strings.Join(append(parts, "j"), "-")},                                                 // want Cache {.metadata.name}-j VolumeName when not spec.metrics; Cache {.metadata.name}-metrics-j VolumeName when spec.metrics
		{Name: naming.Headless(c.Name)},                                                               // want Cache {.metadata.name}-svc-headless VolumeName
		{Name: strings.TrimSuffix(naming.Headless(c.Name), "-headless")},                              // want Cache {.metadata.name}-svc VolumeName
		{Name: strings.ToLower("X-" + c.Spec.Zone)},                                                   // want Cache x-{.spec.zone | lower} VolumeName
		{Name: strings.ReplaceAll("a_"+c.Spec.Zone, "_", "-")},                                        // want Cache a-{.spec.zone | replace _ -} VolumeName
		{Name: strings.NewReplacer(".", "-", "_", "-").Replace(c.Spec.Zone)},                          // want Cache {.spec.zone | replace . - | replace _ -} VolumeName
		{Name: invalid.ReplaceAllString(c.Name+"-re", "-")},                                           // want Cache {.metadata.name | replace . -}-re VolumeName
		{Name: c.Name + "-" + string(c.UID)[:8]},                                                      // want Cache {.metadata.name}-{.metadata.uid | cut 8} VolumeName
		{Name: fmt.Sprintf("%.10s-p", c.Name)},                                                        // want Cache {.metadata.name | cut 10}-p VolumeName
		{Name: c.Name[:min(len(c.Name), 20)]},                                                         // want Cache {.metadata.name | cut 20} VolumeName
		{Name: strings.TrimRight(naming.Cut(c.Name+"-cut", 63), "-")},                                 // want Cache {({.metadata.name}-cut) | cut 63 | trim -} VolumeName
		{Name: naming.Fit(c.Name + "-fit")},                                                           // want Cache {.metadata.name}-fit VolumeName shortened
		{Name: ptr.Deref(c.Spec.SecretName, c.Name+"-s")},                                             // want Cache {.spec.secretName or {.metadata.name}-s} VolumeName
		{Name: cmp.Or(c.Spec.ServiceName, c.Spec.Zone, "z")},                                          // want Cache {.spec.serviceName or {.spec.zone or z}} VolumeName
		{Name: naming.CutRunes(c.Name + "-r")},                                                        // want Cache {({.metadata.name}-r) | cut 40} VolumeName
		{Name: strings.NewReplacer("{name}", c.Name, "{zone}", c.Spec.Zone).Replace("{zone}-{name}")}, // want Cache {.spec.zone}-{.metadata.name} VolumeName
		{Name: b.String()},                                                                            // want Cache {.metadata.name}-{.spec.zone}-built VolumeName
		{Name: c.Name + "-" + hex.EncodeToString(sum[:4])},                                            // want Cache {.metadata.name}-{hash 8} VolumeName
		{Name: c.Name + "-" + rand.SafeEncodeString(fmt.Sprint(h.Sum32()))},                           // want Cache {.metadata.name}-{hash 10} VolumeName
		{Name: c.Name + "-" + rand.String(6)},                                                         // want Cache {.metadata.name}-{random 6} VolumeName
		{Name: c.Name + "-" + time.Now().Format("20060102-1504")},                                     // want Cache {.metadata.name}-{digits 8}-{digits 4} VolumeName
		{Name: c.Name + "-" + node.Name},                                                              // want Cache {.metadata.name}-{param nodeName like=Subdomain} VolumeName guessed length
		{Name: c.Name + "-" + os.Getenv("SHARD_ID")},                                                  // want Cache {.metadata.name}-{param shardId} VolumeName guessed length
		{Name: c.Name + "-" + c.Status.Revision},                                                      // want Cache {.metadata.name}-{.status.revision} VolumeName guessed length
	}
}
