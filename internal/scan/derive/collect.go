package derive

import (
	"go/types"
	"maps"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/schema"
)

// collectNames reads the names out of the objects and maps of a run, once nothing can change them any more.
func (m *machine) collectNames() {
	for _, o := range m.objects {
		if (o.lookedUp || o.moved) && !o.used {
			// The object was only ever a key, or a draft.
			continue
		}
		m.path = nil
		m.recordObjects(o.value, o.typ)
		if o.name != nil {
			m.recordUnstructured(o)
		}
	}
	for _, used := range m.maps {
		for _, e := range used.table.entries {
			if key := soleField(e.keyText); key != nil && key.endsIn(schema.Key) {
				// A map of the resource is copied whole: nothing is derived.
				continue
			}
			if slices.ContainsFunc(e.value, func(o option) bool { return o.term != absent{} }) && !slices.ContainsFunc(e.value, e.isCarriedOver) {
				m.recordUse(only(e.keyText), used.use.key)
			}
			if used.use.value != "" {
				m.recordUse(e.value, used.use.value)
			}
		}
	}
}

func (m *machine) recordUnstructured(o *object) {
	if o.kind == nil {
		m.recordUse(o.name, "")
	}
	m.visit(o.kind, func(t term) {
		target := ""
		if kind, ok := m.asText(t).constant(); ok {
			target = m.targetOfName(kind, !slices.ContainsFunc(m.kinds, func(k *Kind) bool { return k.Name == kind }))
		}
		m.recordUse(o.name, target)
	})
}

// recordObjects finds the objects in a value of a struct or array type.
func (m *machine) recordObjects(v value, typ types.Type) {
	m.visit(v, func(t term) {
		r, ok := t.(*record)
		if !ok {
			return
		}
		if isObjectType(typ) {
			m.recordName(only(r), typ, m.targetOf(r, typ))
		}
		if isNamed(typ, "k8s.io/api/apps/v1", "StatefulSetSpec") {
			for _, i := range m.listOf(m.field(only(r), typ, "VolumeClaimTemplates")).items {
				m.markClaim(m.field(m.read(i.at), i.at.elemType(), "ObjectMeta", "Name"))
			}
		}
		for _, index := range slices.Sorted(maps.Keys(r.fields)) {
			if inner := memberType(typ, index); m.holdsMeta(inner) {
				m.recordObjects(r.fields[index], inner)
			}
		}
	})
}

func (m *machine) recordName(object value, typ types.Type, target string) {
	m.recordUse(m.field(object, typ, "ObjectMeta", "Name"), target)
	m.recordUse(m.field(object, typ, "ObjectMeta", "GenerateName"), target)
}

// markClaim notes the name of a StatefulSet's claim template. That becomes a volume, and no object has the name.
func (m *machine) markClaim(name value) {
	for _, o := range name {
		if t, ok := o.term.(*text); ok && t.site != nil {
			m.claims[t.site] = true
		}
	}
}

func (m *machine) targetOf(object *record, typ types.Type) string {
	named, _ := types.Unalias(typ).(*types.Named)
	if kind := m.homes[named].kind; kind != nil {
		return kind.target()
	}
	pkg, name := nameOf(typ)
	if pkg == "k8s.io/api/batch/v1" && name == "Job" {
		for _, o := range m.load(m.field(only(object), typ, "Spec", "CompletionMode")) {
			if mode, _ := constString(only(o.term)); mode == "Indexed" {
				return "IndexedJob"
			}
		}
	}
	if !strings.HasPrefix(pkg, "k8s.io/api/") {
		return anyObject
	}
	return m.targetOfName(name, true)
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
