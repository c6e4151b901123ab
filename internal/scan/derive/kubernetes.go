package derive

import (
	"go/types"
	"strings"
)

// This file models the Kubernetes libraries: accessors and clients.

const (
	clientPackage       = "sigs.k8s.io/controller-runtime/pkg/client"
	unstructuredPackage = metaPackage + "/unstructured"
)

func init() {
	register(func(m *machine, in invocation) value {
		m.useString(in.args[1], finalizerRole)
		return m.nothing(in)
	}, "sigs.k8s.io/controller-runtime/pkg/controller/controllerutil.AddFinalizer")
	for name, use := range map[string]*mapUse{"SetMetaDataLabel": labels, "SetMetaDataAnnotation": annotations} {
		register(func(m *machine, in invocation) value {
			t := m.newMap(types.NewMap(stringType, stringType))
			m.put(t, in.args[1], in.args[2])
			m.useMap(only(t), use)
			return m.nothing(in)
		}, metaPackage+"."+name)
	}
	register(func(m *machine, in invocation) value {
		key := &record{typ: in.result, fields: map[int]value{}}
		for _, name := range []string{"Name", "Namespace"} {
			v := m.metaField(in.args[0], name)
			if v == nil {
				return nil
			}
			key.fields[fieldIndex(in.result, name)] = v
		}
		return only(key)
	}, clientPackage+".ObjectKeyFromObject")
	register(func(_ *machine, in invocation) value { return only(&tuple{[]value{in.args[0], nil}}) },
		"k8s.io/apimachinery/pkg/api/meta.Accessor")
}

// metaOf returns the ObjectMeta of the object that t points to.
func (m *machine) metaOf(t term) (pointer, bool) {
	p, ok := m.asPointer(t)
	if !ok || isNamed(p.elemType(), metaPackage, "ObjectMeta") {
		return p, ok
	}
	field, path, indirect := types.LookupFieldOrMethod(p.elemType(), true, nil, "ObjectMeta")
	if field == nil || indirect || pointee(field.Type()) != nil {
		return p, false
	}
	for _, index := range path {
		p = p.member(index)
	}
	return p, true
}

func (m *machine) metaField(object value, name string) value {
	return m.each(object, func(t term) value {
		if p, ok := m.metaOf(t); ok {
			return m.field(m.read(p), p.elemType(), name)
		}
		return nil
	})
}

// accessor models the getters and setters of metav1.Object.
func (m *machine) accessor(in invocation) value {
	if in.receiver == nil {
		return nil
	}
	pkg, typ := nameOf(in.receiver)
	if pkg == unstructuredPackage {
		return m.unstructured(in)
	}
	if pkg != metaPackage || typ != "ObjectMeta" && typ != "Object" && typ != "ObjectMetaAccessor" || len(in.method) < len("Get") {
		return nil
	}
	verb, name := in.method[:len("Get")], in.method[len("Get"):]
	if in.method == "GetObjectMeta" && typ == "ObjectMeta" {
		return box(in.args[0], in.receiver)
	}
	r := roles[metaPackage+".ObjectMeta."+name]
	return m.each(in.args[0], func(t term) value {
		meta, ok := m.metaOf(t)
		index := -1
		if ok {
			index = fieldIndex(meta.elemType(), name)
		}
		switch s, unknown := t.(*symbol); {
		case verb == "Get" && index >= 0:
			v := m.read(meta.member(index))
			m.useMap(v, r.use)
			return v
		case verb == "Get" && unknown:
			v := only(m.child(s, name, in.result, nil, name))
			m.useMap(v, r.use)
			return v
		case verb == "Set" && index >= 0:
			m.storeAt(meta.member(index), r, in.args[1], m.siteFor(meta.object))
		case verb == "Set":
			m.recordAtOnce(r, in.args[1])
		}
		return m.nothing(in)
	})
}

// unstructured models an object whose kind is a string.
func (m *machine) unstructured(in invocation) value {
	p, ok := sole[pointer](in.args[0])
	if !strings.HasPrefix(in.method, "Set") && in.method != "GetName" {
		return nil
	}
	r := roles[metaPackage+".ObjectMeta."+strings.TrimPrefix(in.method, "Set")]
	switch {
	case in.method == "GetName":
		if ok {
			return p.object.name
		}
		return nil
	case ok && in.method == "SetKind":
		p.object.kind = in.args[1]
	case ok && in.method == "SetGroupVersionKind":
		p.object.kind = m.field(in.args[1], in.signature.Params().At(0).Type(), "Kind")
	case ok && r.names:
		p.object.name = m.withUseSite(r, in.args[1], m.here())
		m.objects = append(m.objects, p.object)
	default:
		m.recordAtOnce(r, in.args[1])
	}
	return m.nothing(in)
}

// readContent takes the kind and name of an unstructured object from the maps that it is made of.
func (m *machine) readContent(o *object, content value) {
	at := func(v value, key string) value {
		found, _ := m.index(v, only(constText(key)), stringType)
		return found
	}
	if _, made := sole[*table](content); made {
		o.kind, o.name = at(content, "kind"), at(at(content, "metadata"), "name")
		m.objects = append(m.objects, o)
	}
}

// client models fetching and writing objects, through controller-runtime, a clientset or a lister.
func (m *machine) client(in invocation) value {
	if in.receiver == nil || in.method != "Get" {
		return nil
	}
	params := in.signature.Params()
	var key value
	for i := range params.Len() {
		arg, typ := in.args[i+1], params.At(i).Type()
		switch _, name := nameOf(typ); {
		case isString(typ):
			key = arg
		case name == "NamespacedName":
			key = m.field(arg, typ, "Name")
		case key != nil && types.IsInterface(typ):
			m.visit(arg, func(t term) { m.fetch(t, key) })
			return m.nothing(in)
		}
	}
	if results := in.signature.Results(); results.Len() > 0 {
		if s := m.resourceOfType(results.At(0).Type()); s != nil && len(s.path) == 0 {
			m.bindName(key, s.kind)
		}
	}
	return nil
}

// fetch fills in the object that t points to, as Get does with the given name.
func (m *machine) fetch(t term, name value) {
	p, ok := unbox(t).(pointer)
	if !ok {
		return
	}
	m.passToLibrary(p, "Get")
	if s := m.resourceOfType(p.elemType()); s != nil && len(s.path) == 0 && !derived(m.metaField(only(p), "Name")) {
		m.bindName(name, s.kind)
		m.replaceAt(p, only(s))
		return
	}
	meta, ok := m.metaOf(p)
	if !ok {
		return
	}
	at := meta.member(fieldIndex(meta.elemType(), "Name"))
	own, isConstant := constString(m.read(at))
	m.havoc(p, func(typ types.Type) *symbol { return m.outside(typ, unnamed) })
	if isConstant && own == "" && derived(name) {
		// Whatever is derived from the fetched object's name is derived from the key.
		m.replaceAt(at, m.eachText(name, func(t *text) *text { return t.at(nil) }))
	}
}
