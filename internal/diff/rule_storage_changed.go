package diff

import (
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/schema"
)

// StorageChanged is the rule of the storage version and of conversion.
var StorageChanged = finding.Rule{
	ID: "storage-changed", Severity: finding.Error,
	Summary: "The storage version or the conversion strategy changes.",
	Doc: "Without a conversion webhook, every object passes through the schema of the storage version, whichever version it was sent to. " +
		"It loses the fields and nulls that this schema does not allow for, and gains its defaults.\n\n" +
		"Give the storage version every field of the served ones, in the same shape, or convert with a webhook. A kustomize patch that adds the webhook counts if a kustomization.yaml among the files lists it.",
}

func (p *pair) compareConversion() {
	c := change{rule: StorageChanged, source: ".spec.conversion"}
	switch had, has := p.old.hasWebhook, p.next.hasWebhook; {
	case has && !had:
		c.cause, c.what = "webhook", phrase("now converts between versions with a webhook")
		c.judgement = safeIn(finding.SectionChanged, "Requests to any version but the stored one work as long as the webhook runs.")
	case had && !has && p.versionsDiffer():
		c.cause, c.what = "no webhook", phrase("no longer converts between versions, although their schemas differ")
		c.judgement = breaking(finding.Altered,
			"Only apiVersion is rewritten now, and fields that the other version lacks are dropped. Stored objects are read without conversion too.")
	case had && !has:
		c.cause, c.what = "no webhook", phrase("no longer converts between versions")
		c.judgement = safe("All versions that are served or stored have one schema.")
	case isAnotherWebhook(p.old.Def.Spec.Conversion, p.next.Def.Spec.Conversion):
		c.source, c.cause, c.what = c.source+".webhook", "other webhook", phrase("calls its conversion webhook in another way")
		c.detail = "Upgrade the CRD and its controller together."
		c.judgement = dependsOnCluster("Its address or its review versions have changed. Requests that need a conversion fail unless the webhook answers there.")
	default:
		return
	}
	p.record(c)
}

// isAnotherWebhook ignores the certificate, which is injected into a running cluster, and a webhook that only a patch describes.
func isAnotherWebhook(old, next *apiextensionsv1.CustomResourceConversion) bool {
	if old == nil || next == nil || old.Webhook == nil || next.Webhook == nil {
		return false
	}
	address := func(webhook *apiextensionsv1.WebhookConversion) (config apiextensionsv1.WebhookClientConfig) {
		if webhook.ClientConfig != nil {
			config = *webhook.ClientConfig
		}
		config.CABundle = nil
		return config
	}
	lostVersion := slices.ContainsFunc(old.Webhook.ConversionReviewVersions, func(v string) bool {
		return v == "v1" && !slices.Contains(next.Webhook.ConversionReviewVersions, v)
	})
	return lostVersion || !reflect.DeepEqual(address(old.Webhook), address(next.Webhook))
}

// versionsDiffer reports whether the new CRD has anything to convert.
func (p *pair) versionsDiffer() bool {
	digests := map[uint64]bool{}
	for i := range p.next.Def.Spec.Versions {
		v := &p.next.Def.Spec.Versions[i]
		if _, old := findVersion(p.old.Def, v.Name); (v.Served || v.Storage || old != nil && old.Storage) && schema.OfVersion(v) != nil {
			digests[p.canonicalOf(v).Digest] = true
		}
	}
	return len(digests) > 1
}

func (p *pair) compareStorage() {
	isStorage := func(v version) bool { return v.Storage }
	_, oldStorage := versionWhere(p.old.Def, isStorage)
	j, newStorage := versionWhere(p.next.Def, isStorage)
	if oldStorage == nil || newStorage == nil {
		return
	}
	moved := oldStorage.Name != newStorage.Name
	before := len(p.changes)
	if moved || !oldStorage.Served || !newStorage.Served {
		p.compareRoundTrips(oldStorage, j)
	} else if servedVersions(p.next.Def) > 1 && p.differ(oldStorage, newStorage) {
		// The storage version has been compared like any other, but its constraints do not hold for what other versions write.
		p.compareRoundTrips(oldStorage, j)
		p.dropEchoes(before, newStorage.Name)
	}
	// Until they are rewritten, stored objects are read with what has become of their version's schema.
	if i, remains := findVersion(p.next.Def, oldStorage.Name); moved && remains != nil && (!oldStorage.Served || !remains.Served) {
		p.compareRoundTrips(oldStorage, i)
	}
	if moved && !slices.ContainsFunc(p.changes[before:], func(c *change) bool { return !c.isSafe() }) {
		p.record(change{
			rule: StorageChanged, source: versionPath(j) + ".storage", version: newStorage.Name, cause: "stores " + newStorage.Name,
			what:      phrase("is now stored as %s, not %s", newStorage.Name, oldStorage.Name),
			detail:    "Existing objects move to it when they are next written.",
			judgement: safeIn(finding.SectionChanged, "Objects are rewritten as they are next saved. "+oldStorage.Name+" must stay in the CRD until all are."),
		})
	}
}

// dropEchoes removes the changes from an index on that are safe, or are about a field whose change in the storage version is not.
func (p *pair) dropEchoes(from int, storage string) {
	reported := map[string]bool{}
	for _, c := range p.changes[:from] {
		reported[c.field] = reported[c.field] || c.version == storage && !c.isSafe()
	}
	kept := slices.DeleteFunc(p.changes[from:], func(c *change) bool {
		for end, next := range c.field {
			if (next == '.' || next == '[') && end > 0 && reported[c.field[:end]] {
				return true
			}
		}
		return c.isSafe() || c.version == storage || reported[c.field]
	})
	p.changes = p.changes[:from+len(kept)]
}

// compareRoundTrips follows each version that stays served through the old storage version, and through the new CRD's version at an index.
// It follows the old storage version also if that is no longer served, because its objects are still there.
func (p *pair) compareRoundTrips(oldStorage *version, index int) {
	newStorage := &p.next.Def.Spec.Versions[index]
	if p.old.hasWebhook || p.next.hasWebhook {
		p.compareBehindWebhook(oldStorage, index)
		return
	}
	// A schema that is on both sides has been served already.
	_, oldStorageAfter := findVersion(p.next.Def, oldStorage.Name)
	_, newStorageBefore := findVersion(p.old.Def, newStorage.Name)
	if (p.differ(oldStorage, oldStorageAfter) || p.differ(newStorageBefore, newStorage)) && !p.checkServable(oldStorage, newStorage, index) {
		return
	}
	for i := range p.old.Def.Spec.Versions {
		old := &p.old.Def.Spec.Versions[i]
		_, next := findVersion(p.next.Def, old.Name)
		if !old.Served || next == nil || !next.Served && (old != oldStorage || next == newStorage) {
			continue
		}
		v := p.newVersionPair(old, next, index)
		if v == nil {
			continue
		}
		v.OldEndpoint.Storage, v.NewEndpoint.Storage = oldStorage, newStorage
		roundTrip{versionPair: v, oldServed: v.Old, newServed: v.New, oldStored: p.canonicalOf(oldStorage), newStored: p.canonicalOf(newStorage)}.compare()
	}
}

// compareBehindWebhook handles a stored version that is not served, so that only the webhook knows what its fields stand for.
func (p *pair) compareBehindWebhook(oldStorage *version, index int) {
	newStorage := &p.next.Def.Spec.Versions[index]
	if oldStorage.Name != newStorage.Name || oldStorage.Served {
		return
	}
	if v := p.newVersionPair(oldStorage, newStorage, index); v != nil && v.Old.Digest != v.New.Digest {
		p.record(change{
			rule: StorageChanged, source: versionPath(index) + ".schema", version: newStorage.Name, cause: "hidden " + newStorage.Name,
			what:      phrase("changes the schema of %s, which is stored but not served", newStorage.Name),
			detail:    upgradeSteps[StorageChanged.ID],
			judgement: dependsOnCluster("Whether data is lost depends on what the conversion webhook writes there."),
		})
	}
}
