package diff

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/prove"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/schema"
)

type version = apiextensionsv1.CustomResourceDefinitionVersion

// versionPair is one version of a CRD, before and after.
type versionPair struct {
	pair *pair
	*prove.Comparison
	// backwards asks what the new schema accepts and the old one did not. It is nil until needed.
	backwards *prove.Comparison
	// index is the place in spec.versions of the new schema that changes point into.
	index int
	// limits has, by the text of each rule that Namesake has generated, the limit that it enforces. It is nil until needed.
	limits map[string]string
}

func (p *pair) canonicalOf(v *version) *canonical.Node {
	if p.canonical[v] == nil {
		p.canonical[v] = canonical.New(schema.OfVersion(v))
	}
	return p.canonical[v]
}

// newVersionPair returns nil if the two cannot be compared.
func (p *pair) newVersionPair(old, next *version, index int) *versionPair {
	if p.differ(old, next) && !p.checkServable(old, next, index) {
		return nil
	}
	oldEndpoint := &prove.Endpoint{CRD: p.old.Def, Version: old, Server: p.Server}
	newEndpoint := &prove.Endpoint{CRD: p.next.Def, Version: next, Server: p.Server}
	return &versionPair{pair: p, index: index, Comparison: prove.Compare(oldEndpoint, newEndpoint, p.canonicalOf(old), p.canonicalOf(next))}
}

// differ reports whether two versions may treat an object differently. Either may be nil.
func (p *pair) differ(old, next *version) bool {
	return old == nil || next == nil || schema.OfVersion(old) == nil || schema.OfVersion(next) == nil ||
		p.canonicalOf(old).Digest != p.canonicalOf(next).Digest || (subresourcesOf(old).Status == nil) != (subresourcesOf(next).Status == nil)
}

// checkServable reports whether a server could work with both versions. If not, it records that, unless a refusal says so already.
func (p *pair) checkServable(old, next *version, index int) bool {
	side, err := "old", kube.Servable(old)
	if err == nil {
		side, err = "new", kube.Servable(next)
	}
	if err != nil && !p.isRefused() {
		p.record(change{
			rule: UpgradeRefused, source: versionPath(index) + ".schema", version: old.Name, cause: "unusable " + old.Name,
			what:      phrase("cannot be compared in version %s", old.Name),
			note:      phrase("has another schema"),
			judgement: unproven("No server accepts the " + side + " CRD: " + err.Error() + "."),
		})
	}
	return err == nil
}

func (p *pair) isRefused() bool {
	return slices.ContainsFunc(p.changes, func(c *change) bool { return c.rule.ID == UpgradeRefused.ID })
}

// recordAt adds a change to a field of the objects. source leads from openAPIV3Schema to where it shows in the new manifest.
func (v *versionPair) recordAt(field schema.Path, source string, c change) {
	c.field, c.version = field.String(), v.OldEndpoint.Version.Name
	c.source = versionPath(v.index) + ".schema.openAPIV3Schema" + source
	v.pair.record(c)
}

// proveOrQueueWitness returns ifImpossible if it is proved that no write bears out the claim.
// Otherwise the change is unproven, until a witness is found.
func (v *versionPair) proveOrQueueWitness(claimed prove.Claim, fix string, ifImpossible judgement) judgement {
	if v.Impossible(claimed) {
		return ifImpossible
	}
	return v.queueWitness(claimed, fix)
}

func (v *versionPair) queueWitness(claimed prove.Claim, fix string) judgement {
	return judgement{claims: []*claim{{versionPair: v, Claim: claimed, fix: fix}}}
}
