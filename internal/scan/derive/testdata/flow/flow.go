package flow

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"

	"github.com/namesake/namesake/internal/scan/derive/testdata/api"
)

func Loops(c *api.Cache) (all []corev1.Volume) {
	for _, pool := range c.Spec.Pools {
		for i := range ptr.Deref(pool.Size, 1) {
			all = append(all, corev1.Volume{Name: fmt.Sprintf("%s-%d", pool.Name, i)}) // want Cache {.spec.pools[*].name}-{ordinal .spec.pools[*].size} VolumeName
		}
	}
	for i := range c.Spec.Pools {
		all = append(all, corev1.Volume{Name: "p-" + c.Spec.Pools[i].Name}) // want Cache p-{.spec.pools[*].name} VolumeName
	}
	for key, cell := range c.Spec.Cells {
		all = append(all, corev1.Volume{Name: key + "-" + cell.Disk}) // want Cache {.spec.cells[key]}-{.spec.cells[*].disk} VolumeName
	}
	for i := 0; i < 3; i++ {
		all = append(all, corev1.Volume{Name: fmt.Sprintf("%s-%d", c.Name, i)}) // want Cache {.metadata.name}-{ordinal 3} VolumeName
	}
	for _, row := range []struct{ prefix, suffix string }{{"a", "x"}, {"b", "y"}} {
		all = append(all, corev1.Volume{Name: row.prefix + c.Name + row.suffix}) // want Cache a{.metadata.name}x VolumeName; Cache b{.metadata.name}y VolumeName
	}
	var names []string
	for _, pool := range c.Spec.Pools {
		if pool.Size != nil {
			names = append(names, "n-"+pool.Name)
		}
	}
	for _, name := range names {
		all = append(all, corev1.Volume{Name: name}) // want Cache n-{.spec.pools[*].name} VolumeName when spec.pools[*].size present
	}
	return all
}

func Shards(c *api.Cache) (all []corev1.Volume) {
	for i := range c.Spec.Replicas {
		name := c.Name
		if i > 0 {
			name = fmt.Sprintf("%s-shard-%d", name, i)
		}
		all = append(all, corev1.Volume{Name: name}) // want Cache {.metadata.name} VolumeName when spec.replicas>0; Cache {.metadata.name}-shard-{ordinal .spec.replicas} VolumeName when spec.replicas>1
	}
	return all
}

func Captured(c *api.Cache, run func(func() corev1.Volume)) {
	for i := int32(0); i < c.Spec.Replicas; i++ {
		run(func() corev1.Volume {
			return corev1.Volume{Name: fmt.Sprintf("%s-%d", c.Name, i)} // want Cache {.metadata.name}-{ordinal .spec.replicas} VolumeName
		})
	}
}

func Set(c *api.Cache) (all []corev1.Volume) {
	names := sets.New[string]()
	for _, pool := range c.Spec.Pools {
		names.Insert("s-" + pool.Name)
	}
	for _, name := range sets.List(names) {
		all = append(all, corev1.Volume{Name: name}) // want Cache s-{.spec.pools[*].name} VolumeName
	}
	return all
}

func suffix(mode api.Mode) (string, error) {
	switch mode {
	case "fast":
		return "f", nil
	case "safe":
		return "s", nil
	}
	return "", errors.New("unknown mode")
}

func Branches(c *api.Cache, leader bool) ([]corev1.Volume, error) {
	prefix, role := "l-", "-leader"
	if !leader {
		prefix, role = "f-", "-follower"
	}
	s, err := suffix(c.Spec.Mode)
	if err != nil {
		return nil, err
	}
	all := []corev1.Volume{
		{Name: prefix + c.Name + role}, // want Cache f-{.metadata.name}-follower VolumeName guessed hidden; Cache l-{.metadata.name}-leader VolumeName guessed hidden
		{Name: c.Name + "-" + s},       // want Cache {.metadata.name}-f VolumeName when spec.mode=fast; Cache {.metadata.name}-s VolumeName when not spec.mode=fast
	}
	if c.HasBackup() {
		all = append(all, corev1.Volume{Name: c.Name + "-b"}) // want Cache {.metadata.name}-b VolumeName when spec.backup present and spec.metrics
	}
	if c.Spec.Backup != nil || c.Spec.Metrics {
		all = append(all, corev1.Volume{Name: c.Name + "-either"}) // want Cache {.metadata.name}-either VolumeName when spec.backup present or spec.metrics
	}
	return all, nil
}

func twice(c *api.Cache) corev1.Volume {
	return corev1.Volume{Name: c.Name + "-twice"} // want Cache {.metadata.name}-twice VolumeName
}

func TwoPaths(c *api.Cache) corev1.Volume {
	if c.Spec.Metrics {
		return twice(c)
	}
	return twice(c)
}

func backupName(c *api.Cache) string {
	if c.Spec.Backup == nil || c.Spec.Backup.Name == "" {
		return c.Name + "-backup"
	}
	return c.Spec.Backup.Name
}

func Defaults(c *api.Cache) []*corev1.Secret {
	c = c.DeepCopy()
	if c.Spec.ServiceName == "" {
		c.Spec.ServiceName = c.Name + "-svc"
	}
	if c.Spec.SecretName == nil {
		c.Spec.SecretName = ptr.To(c.Name + "-secret")
	}
	return []*corev1.Secret{
		{ObjectMeta: metav1.ObjectMeta{Name: c.Spec.ServiceName}}, // want Cache {.spec.serviceName or {.metadata.name}-svc} Secret
		{ObjectMeta: metav1.ObjectMeta{Name: *c.Spec.SecretName}}, // want Cache {.spec.secretName or {.metadata.name}-secret} Secret
		{ObjectMeta: metav1.ObjectMeta{Name: backupName(c)}},      // want Cache {.spec.backup.name or {.metadata.name}-backup} Secret
	}
}

// A child that is only made while the user names none of their own never has the user's name.
func OnlyByDefault(c *api.Cache) (secrets []*corev1.Secret) {
	name := backupName(c)
	volume := strings.ReplaceAll(name, ".", "-")
	if c.Spec.Backup == nil || c.Spec.Backup.Name == "" {
		secrets = append(secrets,
			&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}},   // want Cache {.metadata.name}-backup Secret when not spec.backup.name nonempty
			&corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: volume}}, // want Cache {.metadata.name | replace . -}-backup Secret when not spec.backup.name nonempty
		)
	}
	if c.Spec.ServiceName == "" {
		secrets = append(secrets, &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Name: name}}) // want Cache {.spec.backup.name or {.metadata.name}-backup} Secret
	}
	return secrets
}

func OptionalPart(c *api.Cache) corev1.Volume {
	name := "data-" + c.Spec.ServiceName
	if c.Spec.ServiceName != "" {
		name += "-"
	}
	return corev1.Volume{Name: name + c.Spec.Zone} // want Cache data-{.spec.serviceName}-{.spec.zone} VolumeName; Cache data-{.spec.zone} VolumeName when not spec.serviceName nonempty
}

func short(s string) string { return s[:min(len(s), 4)] }

// What was done to a field is done to its default, or to nothing.
func FilteredDefault(c *api.Cache) (volumes []corev1.Volume) {
	orDefault := cmp.Or(c.Spec.ServiceName, "-service-")
	cut, trimmed, bare := short(orDefault), strings.Trim(orDefault, "-"), short(c.Spec.ServiceName)
	if c.Spec.ServiceName == "" {
		volumes = append(volumes,
			corev1.Volume{Name: c.Name + cut},           // want Cache {.metadata.name}-ser VolumeName when not spec.serviceName nonempty
			corev1.Volume{Name: c.Name + "-" + trimmed}, // want Cache {.metadata.name}-service VolumeName when not spec.serviceName nonempty
			corev1.Volume{Name: c.Name + "-x" + bare},   // want Cache {.metadata.name}-x VolumeName when not spec.serviceName nonempty
		)
	}
	return volumes
}

func ZeroStruct(c *api.Cache) corev1.Volume {
	if c.Spec.Auth == (api.Schedule{}) {
		c.Spec.Auth = api.Schedule{Name: c.Name + "-auth"}
	}
	return corev1.Volume{Name: c.Spec.Auth.Name} // want Cache {.spec.auth.name or {.metadata.name}-auth} VolumeName
}

func KindByBranch(c *api.Cache, secret bool) metav1.Object {
	var o metav1.Object = &corev1.ConfigMap{}
	name := c.Name + "-plain"
	if secret {
		o, name = &corev1.Secret{}, c.Name+"-hidden"
	}
	o.SetName(name) // want Cache {.metadata.name}-hidden Secret guessed hidden; Cache {.metadata.name}-plain ConfigMap guessed hidden
	return o
}

func complete(spec *api.CacheSpec) (dirty bool) {
	if spec.Engine.Build == "" {
		spec.Engine.Build, dirty = "stable", true
	}
	if spec.Tuning == nil {
		spec.Tuning, dirty = &api.Tuning{}, true
	}
	return dirty
}

func SavesDefaults(c *api.Cache) []corev1.Volume {
	if complete(&c.Spec) {
		return nil
	}
	all := []corev1.Volume{{Name: c.Name + "-always"}} // want Cache {.metadata.name}-always VolumeName
	if c.Spec.Tuning.Eager {
		all = append(all, corev1.Volume{Name: c.Name + "-eager"}) // want Cache {.metadata.name}-eager VolumeName when spec.tuning.eager
	}
	return all
}

func peerName(c *api.Cache, peer *api.Peer) string {
	if peer == nil {
		return c.Name + "-solo"
	}
	return c.Name + "-" + peer.Alias
}

func Peers(c *api.Cache) (all []corev1.Volume) {
	for _, peer := range c.Spec.Peers {
		all = append(all, corev1.Volume{Name: peerName(c, peer)}) // want Cache {.metadata.name}-{.spec.peers[*].alias} VolumeName
	}
	for i := int32(0); i != c.Spec.Replicas; i++ {
		all = append(all, corev1.Volume{Name: fmt.Sprintf("%s-%d", c.Name, i)}) // want Cache {.metadata.name}-{ordinal .spec.replicas} VolumeName
	}
	return all
}
