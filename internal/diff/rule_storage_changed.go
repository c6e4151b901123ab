package diff

import (
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/schema"
)

// StorageChanged is the rule of the storage version and of conversion.
var StorageChanged = finding.Rule{
	ID: "storage-changed", Severity: finding.Error,
	Summary: "The storage version or the conversion strategy changes.",
	Doc: "Without a conversion webhook, an object is stored with only the fields that the storage version declares, whichever version it was sent to.\n\n" +
		"Give the storage version every field of the served ones, or convert with a webhook. A kustomize patch that adds the webhook counts if a kustomization.yaml among the files lists it.",
}

func (p *pair) compareStorage() {
	isStorage := func(v version) bool { return v.Storage }
	_, oldStorage := versionWhere(p.old.Def, isStorage)
	j, storage := versionWhere(p.next.Def, isStorage)
	if oldStorage == nil || storage == nil {
		return
	}
	had, has := p.old.hasWebhook, p.next.hasWebhook
	switch {
	case has && !had:
		p.add(StorageChanged, finding.Safe, ".spec.conversion", "", "webhook", "now converts between versions with a webhook",
			"Requests to any version but the stored one work as long as the webhook runs.")
	case had && !has && p.versionsDiffer():
		p.add(StorageChanged, finding.Breaking, ".spec.conversion", "", "no webhook", "no longer converts between versions, although their schemas differ",
			"Only apiVersion is rewritten now, and fields that the other version lacks are dropped. Stored objects are read without conversion too.").fate = finding.Altered
	case had && !has:
		p.add(StorageChanged, finding.Safe, ".spec.conversion", "", "no webhook", "no longer converts between versions", "All versions that are served or stored have one schema.")
	}
	moved := oldStorage.Name != storage.Name
	if moved {
		p.add(StorageChanged, finding.Safe, versionPath(j)+".storage", storage.Name, "stores "+storage.Name, "is now stored as "+storage.Name+", not "+oldStorage.Name,
			"Objects are rewritten as they are next saved. "+oldStorage.Name+" must stay in the CRD until all are.")
	}
	// A storage version that stays, and is served, has been compared as any other.
	if had || has || !moved && oldStorage.Served && storage.Served {
		return
	}
	for i := range p.old.Def.Spec.Versions {
		old := &p.old.Def.Spec.Versions[i]
		if _, next := findVersion(p.next.Def, old.Name); old.Served && next != nil && next.Served && next != storage {
			if v := p.newVersions(old, next, j); v != nil {
				v.compareStored(oldStorage, storage)
			}
		}
	}
}

// versionsDiffer reports whether the new CRD has anything to convert.
func (p *pair) versionsDiffer() bool {
	digests := map[uint64]bool{}
	for i := range p.next.Def.Spec.Versions {
		v := &p.next.Def.Spec.Versions[i]
		if _, old := findVersion(p.old.Def, v.Name); (v.Served || v.Storage || old != nil && old.Storage) && hasSchema(v) {
			digests[p.shapeOf(v).Digest] = true
		}
	}
	return len(digests) > 1
}

// compareStored finds the fields of a served version that the old storage version kept, and the new one drops.
func (v *versions) compareStored(oldStorage, storage *version) {
	if !v.servable(oldStorage, storage) {
		return
	}
	v.OldEndpoint.Storage, v.NewEndpoint.Storage = oldStorage, storage
	var walk func(path schema.Path, served, still, kept, keeps *canonical.Node)
	walk = func(path schema.Path, served, still, kept, keeps *canonical.Node) {
		for _, name := range served.Names {
			switch step := (schema.Step{Name: name}); {
			case still.Child(step) == nil || kept.Child(step) == nil:
			case keeps.Child(step) == nil:
				v.dropped(StorageChanged, path, name, keeps, "is not in the storage version "+storage.Name,
					"Declare it there too, or convert with a webhook. If a kustomize patch adds one, name the patch too, or use --render.",
				).cause = storage.Name
			default:
				walk(path.Field(name), served.Child(step), still.Child(step), kept.Child(step), keeps.Child(step))
			}
		}
		if served.Element != nil && still.Other() != nil && kept.Other() != nil && keeps.Other() != nil {
			walk(path.Each(), served.Element, still.Other(), kept.Other(), keeps.Other())
		}
	}
	walk(nil, v.Old, v.New, v.pair.shapeOf(oldStorage), v.pair.shapeOf(storage))
}
