package interp

import (
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/resource"
	"github.com/namesake/namesake/internal/schema"
)

// collectNames reads the names out of the objects and maps of a run, once nothing can change them any more.
func (m *Machine) collectNames() {
	for _, o := range m.Objects {
		if (o.isLookedUp() || o.moved) && !o.used {
			// The object was only ever a key, or a draft.
			continue
		}
		record := func() {
			m.recordObjects(o.value, o.Typ)
			if o.Name != nil {
				m.recordUnstructured(o)
			}
		}
		m.Path = nil
		record()
		for _, m.Path = range o.writes {
			m.asWritten(record)
		}
	}
	m.Path = nil
	for _, used := range m.maps {
		before := len(m.Uses)
		for _, e := range used.table.entries {
			if key := SoleField(e.keyText); key != nil && key.endsIn(schema.Key) {
				// A map of the resource is copied whole: nothing is derived.
				continue
			}
			if slices.ContainsFunc(e.value, func(o Option) bool { return o.Term != Absent{} }) && !slices.ContainsFunc(e.value, e.isCarriedOver) {
				m.RecordUse(Only(e.keyText), used.use.Key)
			}
			if used.use.Value != "" {
				m.RecordUse(e.value, used.use.Value)
			}
		}
		var uses []NameUse
		for _, use := range m.Uses[before:] {
			uses = append(uses, m.tied(use, m.mapUses[used])...)
		}
		m.Uses = append(m.Uses[:before], uses...)
	}
}

func (m *Machine) recordUnstructured(o *object) {
	if o.Kind == nil {
		m.RecordUse(o.Name, "")
	}
	m.Visit(o.Kind, func(t Term) {
		target := ""
		if kind, ok := m.AsText(t).Constant(); ok {
			target = m.TargetOfName(kind, !slices.ContainsFunc(m.Kinds, func(k *resource.Kind) bool { return k.Name == kind }))
		}
		m.RecordUse(o.Name, target)
	})
}

// recordObjects finds the objects in a value of a struct or array type.
func (m *Machine) recordObjects(v Value, typ types.Type) {
	m.Visit(v, func(t Term) {
		r, ok := t.(*Record)
		if !ok {
			return
		}
		if gotypes.IsNamed(typ, "k8s.io/api/batch/v1", "Job") {
			m.recordJob(Only(r), typ)
		} else if gotypes.IsObjectType(typ) {
			m.recordName(Only(r), typ, m.targetOf(typ))
		}
		if gotypes.IsNamed(typ, "k8s.io/api/apps/v1", "StatefulSetSpec") {
			for _, i := range m.ListOf(m.Field(Only(r), typ, "VolumeClaimTemplates")).Items {
				m.MarkClaim(m.Field(m.Read(i.At), i.At.ElemType(), "ObjectMeta", "Name"))
			}
		}
		for _, index := range slices.Sorted(maps.Keys(r.Fields)) {
			if inner := gotypes.MemberType(typ, index); m.holdsMeta(inner) {
				m.recordObjects(r.Fields[index], inner)
			}
		}
	})
}

func (m *Machine) recordName(object Value, typ types.Type, target string) {
	m.RecordUse(m.Field(object, typ, "ObjectMeta", "Name"), target)
	m.RecordUse(m.Field(object, typ, "ObjectMeta", "GenerateName"), target)
}

// MarkClaim notes the name of a StatefulSet's claim template. That becomes a volume, and no object has the name.
func (m *Machine) MarkClaim(name Value) {
	for _, o := range name {
		if t, ok := o.Term.(*Text); ok && t.Site != nil {
			m.Claims[t.Site] = true
		}
	}
}

func (m *Machine) targetOf(typ types.Type) string {
	named, _ := types.Unalias(typ).(*types.Named)
	if kind := m.Homes[named].Kind; kind != nil {
		return kind.Target()
	}
	pkg, name := gotypes.NameOf(typ)
	if !strings.HasPrefix(pkg, "k8s.io/api/") {
		return resource.AnyObject
	}
	return m.TargetOfName(name, true)
}

// holdsMeta reports whether a value of this type has an ObjectMeta in it, with no pointer in between.
func (p *project) holdsMeta(typ types.Type) bool {
	switch t := typ.Underlying().(type) {
	case *types.Array:
		return p.holdsMeta(t.Elem())
	case *types.Struct:
		holds, ok := p.metaHolders[t]
		if !ok {
			holds = slices.ContainsFunc(slices.Collect(t.Fields()), func(f *types.Var) bool {
				return f.Name() == "ObjectMeta" || p.holdsMeta(f.Type())
			})
			p.metaHolders[t] = holds
		}
		return holds
	}
	return false
}

// TargetOfName returns the target for a kind that is known only by its name.
func (p *project) TargetOfName(kind string, builtIn bool) string {
	if t, ok := target.Lookup(kind, kube.Baseline); ok && builtIn && t.Class <= target.ClusterScoped {
		return kind
	}
	if i := slices.IndexFunc(p.Kinds, func(k *resource.Kind) bool { return k.Name == kind }); i >= 0 && !builtIn {
		return p.Kinds[i].Target()
	}
	return resource.AnyObject
}
