package derive

import (
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"
)

// A role is what Kubernetes makes of a field.
type role struct {
	// target is set for a string, or a list of them, that is a name whatever object holds it.
	target string
	// names is set for an object's own name, whose target is only known from the object around it.
	names, generates bool
	// meta is set for the ObjectMeta of an object.
	meta bool
	// content is set for the map that an unstructured object is made of.
	content bool
	use     *mapUse
}

// A mapUse gives the targets of a map's keys and values.
type mapUse struct{ key, value string }

var (
	labels      = &mapUse{"LabelKey", "LabelValue"}
	annotations = &mapUse{key: "AnnotationKey"}
	data        = &mapUse{key: "ConfigMapKey"}

	nameRole      = role{names: true}
	finalizerRole = role{target: "Finalizer"}
)

// roles lists the sinks. A field that only refers to a name, such as a volume mount's, is none.
var roles = map[string]role{
	metaPackage + ".ObjectMeta.Name":                 nameRole,
	metaPackage + ".ObjectMeta.GenerateName":         {names: true, generates: true},
	metaPackage + ".ObjectMeta.Labels":               {use: labels},
	metaPackage + ".ObjectMeta.Annotations":          {use: annotations},
	metaPackage + ".ObjectMeta.Finalizers":           finalizerRole,
	metaPackage + ".LabelSelector.MatchLabels":       {use: labels},
	unstructuredPackage + ".Unstructured.Object":     {content: true},
	corePackage + ".ServiceSpec.Selector":            {use: labels},
	corePackage + ".ConfigMap.Data":                  {use: data},
	corePackage + ".ConfigMap.BinaryData":            {use: data},
	corePackage + ".Secret.Data":                     {use: data},
	corePackage + ".Secret.StringData":               {use: data},
	corePackage + ".Volume.Name":                     {target: "VolumeName"},
	corePackage + ".Container.Name":                  {target: "ContainerName"},
	corePackage + ".EphemeralContainerCommon.Name":   {target: "ContainerName"},
	corePackage + ".ContainerPort.Name":              {target: "PortName"},
	corePackage + ".ServicePort.Name":                {target: "ServicePortName"},
	corePackage + ".EnvVar.Name":                     {target: "EnvVarName"},
	corePackage + ".PodSpec.Hostname":                {target: "Hostname"},
	corePackage + ".PodSpec.Subdomain":               {target: "Hostname"},
	"k8s.io/api/apps/v1.StatefulSetSpec.ServiceName": {target: "Hostname"},
}

// roleOf returns the role of the field that an address leads to.
func (p *project) roleOf(address ssa.Value) role {
	field, ok := address.(*ssa.FieldAddr)
	if !ok {
		return role{}
	}
	r, ok := p.roles[field]
	if ok {
		return r
	}
	if owner := pointee(field.X.Type()); owner != nil {
		if st, ok := owner.Underlying().(*types.Struct); ok {
			pkg, typ := nameOf(owner)
			name := st.Field(field.Field).Name()
			r = roles[pkg+"."+typ+"."+name]
			r.meta = name == "ObjectMeta" && isObjectType(owner)
		}
	}
	p.roles[field] = r
	return r
}

// A site is one use of a string as a name.
type site struct {
	pos token.Pos
	// guard holds whenever the use happens.
	guard guard
	// entry is set for a key or value of a map.
	entry bool
	// generated is set for generateName.
	generated bool
}

func (t *text) at(s *site) *text {
	u := *t
	u.site = s
	return &u
}

func mergeSites(a, b *site) *site {
	if a == nil || b == nil {
		return nil
	}
	merged := *b
	merged.guard = a.guard.common(b.guard)
	return &merged
}

// A sighting is a string that is used as a target. The target is empty where the child's kind is not known.
type sighting struct {
	text   *text
	target string
	guard  guard
}

// siteFor returns the place to report for a setter. An option such as WithName sets the name of every
// kind of child, so the place is the call that passes it, in the function that made the object.
func (m *machine) siteFor(o *object) token.Pos {
	if f := o.maker; f != nil && !f.done && f.fn.Syntax() != nil && f.pos.IsValid() {
		return f.pos
	}
	return m.here()
}

func (m *machine) store(p pointer, r role, v value) {
	if r == (role{}) {
		m.write(p, v)
		return
	}
	m.storeAt(p, r, v, m.here())
}

func (m *machine) storeAt(p pointer, r role, v value, pos token.Pos) {
	switch {
	case r.names:
		v = m.stamped(r, v, pos)
	case r.content:
		m.readContent(p.object, v)
	case r.meta:
		v = m.stampedMeta(v, p.elemType(), pos)
	default:
		m.storeNowhere(r, v, "")
	}
	m.write(p, v)
}

// storeNowhere reports a value at once, without following the object that takes it.
func (m *machine) storeNowhere(r role, v value, target string) {
	switch {
	case r.names:
		m.sight(m.stamped(r, v, m.here()), target)
	case r.target != "":
		m.useString(v, r)
	default:
		m.useMap(v, r.use)
	}
}

func (m *machine) stamped(r role, v value, pos token.Pos) value {
	return m.eachText(v, func(t *text) *text { return t.at(&site{pos: pos, guard: m.path, generated: r.generates}) })
}

// stampedMeta makes a site of an ObjectMeta that is copied whole from a resource, name included.
func (m *machine) stampedMeta(v value, typ types.Type, pos token.Pos) value {
	index := fieldIndex(typ, "Name")
	return m.each(v, func(t term) value {
		name := m.member(only(t), index)
		if len(name) != 1 || soleField(name[0].term) == nil || m.asText(name[0].term).site != nil {
			return only(t)
		}
		return m.updated(only(t), typ, []rune{rune(index)}, nil, m.stamped(nameRole, name, pos))
	})
}

func (m *machine) useString(v value, r role) {
	m.visit(v, func(t term) {
		switch t := unbox(t).(type) {
		case *list:
			for _, i := range t.items {
				m.within(i.guard, func() { m.useString(m.read(i.at), r) })
			}
			return
		case null:
			return
		case *symbol:
			if !isString(t.typ) {
				return
			}
		}
		m.sight(m.stamped(r, only(t), m.here()), r.target)
	})
}

func (m *machine) useMap(v value, use *mapUse) {
	if use == nil {
		return
	}
	m.eachTable(v, func(t *table) {
		t.use = use
		if used := (usedMap{t, use}); !m.mapSeen[used] {
			m.mapSeen[used] = true
			m.maps = append(m.maps, used)
		}
	})
}

type usedMap struct {
	table *table
	use   *mapUse
}

// sight records the options of v that have been put to use as names.
func (m *machine) sight(v value, target string) {
	m.visit(v, func(t term) {
		if t, ok := unbox(t).(*text); ok && t.site != nil && !m.conflict(m.path, t.site.guard) {
			m.sightings = append(m.sightings, sighting{t, target, m.path.and(t.site.guard...)})
		}
	})
}

// handOver notes that code out of sight gets an object. Its name is read now, because the variable may be used again.
func (m *machine) handOver(p pointer, method string) {
	if method == "Get" || method == "Delete" {
		p.object.lookedUp = true
		return
	}
	p.object.used = true
	if slices.Contains(writeMethods, method) && m.holdsMeta(p.elemType()) {
		m.sightObjects(m.read(p), p.elemType())
	}
}

var writeMethods = []string{"Create", "CreateOrUpdate", "CreateOrPatch", "Apply"}

// harvest reads the names out of the objects and maps of a run, once nothing can change them any more.
func (m *machine) harvest() {
	for _, o := range m.objects {
		if (o.lookedUp || o.moved) && !o.used {
			// The object was only ever a key, or a draft.
			continue
		}
		m.path = nil
		m.sightObjects(o.value, o.typ)
		if o.name != nil {
			m.sightUnstructured(o)
		}
	}
	for _, used := range m.maps {
		for _, e := range used.table.entries {
			if key := soleField(e.keyText); key != nil && strings.HasSuffix(key.path, "[key]") {
				// A map of the resource is copied whole: nothing is derived.
				continue
			}
			if slices.ContainsFunc(e.value, func(o option) bool { return o.term != absent{} }) {
				m.sight(only(e.keyText), used.use.key)
			}
			if used.use.value != "" {
				m.sight(e.value, used.use.value)
			}
		}
	}
}

func (m *machine) sightUnstructured(o *object) {
	if o.kind == nil {
		m.sight(o.name, "")
	}
	m.visit(o.kind, func(t term) {
		target := ""
		if kind, ok := m.asText(t).constant(); ok {
			target = m.targetOfName(kind, !slices.ContainsFunc(m.kinds, func(k *Kind) bool { return k.Name == kind }))
		}
		m.sight(o.name, target)
	})
}

// sightObjects finds the objects in a value of a struct or array type.
func (m *machine) sightObjects(v value, typ types.Type) {
	m.visit(v, func(t term) {
		r, ok := t.(*record)
		if !ok {
			return
		}
		if isObjectType(typ) {
			m.sightName(only(r), typ, m.targetOf(r, typ))
		}
		if isNamed(typ, "k8s.io/api/apps/v1", "StatefulSetSpec") {
			m.markClaims(m.field(only(r), typ, "VolumeClaimTemplates"))
		}
		for _, index := range slices.Sorted(maps.Keys(r.fields)) {
			if inner := memberType(typ, index); m.holdsMeta(inner) {
				m.sightObjects(r.fields[index], inner)
			}
		}
	})
}

func (m *machine) sightName(object value, typ types.Type, target string) {
	m.sight(m.field(object, typ, "ObjectMeta", "Name"), target)
	m.sight(m.field(object, typ, "ObjectMeta", "GenerateName"), target)
}

// markClaims notes the claim templates of a StatefulSet. They become volumes, and no object has their name.
func (m *machine) markClaims(claims value) {
	for _, i := range m.listOf(claims).items {
		for _, o := range m.field(m.read(i.at), i.at.elemType(), "ObjectMeta", "Name") {
			if t, ok := o.term.(*text); ok && t.site != nil {
				m.claims[t.site] = true
			}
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
