package models

import (
	"go/types"
	"strings"

	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/interp"
)

// This file models the Kubernetes libraries: accessors and clients.

const (
	clientPackage = "sigs.k8s.io/controller-runtime/pkg/client"
	leaderPackage = "k8s.io/client-go/tools/leaderelection"
)

func (models registry) addKubernetes() {
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		m.UseString(in.Args[1], interp.FinalizerRole)
		return m.Nothing(in)
	}, "sigs.k8s.io/controller-runtime/pkg/controller/controllerutil.AddFinalizer")
	for name, use := range map[string]*interp.MapUse{"SetMetaDataLabel": interp.Labels, "SetMetaDataAnnotation": interp.Annotations} {
		models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
			t := m.NewMap(types.NewMap(gotypes.StringType, gotypes.StringType))
			m.Put(t, in.Args[1], in.Args[2])
			m.UseMap(interp.Only(t), use)
			return m.Nothing(in)
		}, gotypes.MetaPackage+"."+name)
	}
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		key := &interp.Record{Typ: in.Result, Fields: map[int]interp.Value{}}
		for _, name := range []string{"Name", "Namespace"} {
			v := metaField(m, in.Args[0], name)
			if v == nil {
				return nil
			}
			key.Fields[gotypes.FieldIndex(in.Result, name)] = v
		}
		return interp.Only(key)
	}, clientPackage+".ObjectKeyFromObject")
	models.add(func(_ *interp.Machine, in interp.Invocation) interp.Value {
		return interp.Only(&interp.Tuple{Values: []interp.Value{in.Args[0], nil}})
	}, apiMetaPackage+".Accessor")
	models.add(leaderElection, leaderPackage+".RunOrDie", leaderPackage+".NewLeaderElector")
}

// leaderElection calls the function in which a program without controller-runtime starts its controllers.
func leaderElection(m *interp.Machine, in interp.Invocation) interp.Value {
	last := len(in.Args) - 1
	m.CallBack(m.Field(in.Args[last], in.Signature.Params().At(last).Type(), "Callbacks", "OnStartedLeading"))
	return m.Nothing(in)
}

// metaOf returns the ObjectMeta of the object that t points to.
func metaOf(m *interp.Machine, t interp.Term) (interp.Pointer, bool) {
	p, ok := m.AsPointer(t)
	if !ok || gotypes.IsNamed(p.ElemType(), gotypes.MetaPackage, "ObjectMeta") {
		return p, ok
	}
	field, path, indirect := types.LookupFieldOrMethod(p.ElemType(), true, nil, "ObjectMeta")
	if field == nil || indirect || gotypes.Pointee(field.Type()) != nil {
		return p, false
	}
	for _, index := range path {
		p = p.Member(index)
	}
	return p, true
}

func metaField(m *interp.Machine, object interp.Value, name string) interp.Value {
	return m.Each(object, func(t interp.Term) interp.Value {
		if p, ok := metaOf(m, t); ok {
			return m.Field(m.Read(p), p.ElemType(), name)
		}
		return nil
	})
}

// accessor models the getters and setters of metav1.Object.
func accessor(m *interp.Machine, in interp.Invocation) interp.Value {
	if in.Receiver == nil {
		return nil
	}
	pkg, typ := gotypes.NameOf(in.Receiver)
	if pkg == gotypes.UnstructuredPackage {
		return unstructured(m, in)
	}
	if pkg != gotypes.MetaPackage || typ != "ObjectMeta" && typ != "Object" && typ != "ObjectMetaAccessor" || len(in.Method) < len("Get") {
		return nil
	}
	verb, name := in.Method[:len("Get")], in.Method[len("Get"):]
	if in.Method == "GetObjectMeta" && typ == "ObjectMeta" {
		return interp.Box(in.Args[0], in.Receiver)
	}
	r := interp.Roles[gotypes.MetaPackage+".ObjectMeta."+name]
	return m.Each(in.Args[0], func(t interp.Term) interp.Value {
		meta, ok := metaOf(m, t)
		index := -1
		if ok {
			index = gotypes.FieldIndex(meta.ElemType(), name)
		}
		switch s, unknown := t.(*interp.Symbol); {
		case verb == "Get" && index >= 0:
			v := m.Read(meta.Member(index))
			m.UseMap(v, r.Use)
			return v
		case verb == "Get" && unknown:
			v := interp.Only(m.Child(s, name, in.Result, nil, name))
			m.UseMap(v, r.Use)
			return v
		case verb == "Set" && index >= 0:
			m.StoreAt(meta.Member(index), r, in.Args[1], m.SiteFor(meta.Object))
		case verb == "Set":
			m.RecordAtOnce(r, in.Args[1])
		}
		return m.Nothing(in)
	})
}

// unstructured models an object whose kind is a string.
func unstructured(m *interp.Machine, in interp.Invocation) interp.Value {
	p, ok := interp.Sole[interp.Pointer](in.Args[0])
	if !strings.HasPrefix(in.Method, "Set") && in.Method != "GetName" {
		return nil
	}
	r := interp.Roles[gotypes.MetaPackage+".ObjectMeta."+strings.TrimPrefix(in.Method, "Set")]
	switch {
	case in.Method == "GetName":
		if ok {
			return p.Object.Name
		}
		return nil
	case ok && in.Method == "SetKind":
		p.Object.Kind = in.Args[1]
	case ok && in.Method == "SetGroupVersionKind":
		p.Object.Kind = m.Field(in.Args[1], in.Signature.Params().At(0).Type(), "Kind")
	case ok && r.Names:
		p.Object.Name = m.WithUseSite(r, in.Args[1], m.Here())
		m.Objects = append(m.Objects, p.Object)
	default:
		m.RecordAtOnce(r, in.Args[1])
	}
	return m.Nothing(in)
}

// client models fetching and writing objects, through controller-runtime, a clientset or a lister.
func client(m *interp.Machine, in interp.Invocation) interp.Value {
	if in.Receiver == nil || !strings.HasSuffix(in.Name, ".Get") {
		return nil
	}
	params := in.Signature.Params()
	var key interp.Value
	for i := range params.Len() {
		arg, typ := in.Args[i+1], params.At(i).Type()
		switch _, name := gotypes.NameOf(typ); {
		case gotypes.IsString(typ):
			key = arg
		case name == "NamespacedName":
			key = m.Field(arg, typ, "Name")
		case key != nil && types.IsInterface(typ):
			m.Visit(arg, func(t interp.Term) { fetch(m, t, key) })
			if p, ok := interp.Sole[interp.Pointer](arg); ok {
				return m.LookUp(m.Nothing(in), p.ElemType(), key)
			}
			return m.Nothing(in)
		}
	}
	if results := in.Signature.Results(); results.Len() > 0 {
		if s := m.ResourceOfType(results.At(0).Type()); s != nil && len(s.Path) == 0 {
			m.BindName(key, s.Kind)
		}
		if typ := gotypes.Pointee(results.At(0).Type()); key != nil && typ != nil && gotypes.IsObjectType(typ) {
			return m.LookUp(m.UnknownCall(in), typ, key)
		}
	}
	return nil
}

// fetch fills in the object that t points to, as Get does with the given name.
func fetch(m *interp.Machine, t interp.Term, name interp.Value) {
	p, ok := interp.Unbox(t).(interp.Pointer)
	if !ok {
		return
	}
	m.PassToLibrary(p, "Get")
	if s := m.ResourceOfType(p.ElemType()); s != nil && len(s.Path) == 0 && !interp.Derived(metaField(m, interp.Only(p), "Name")) {
		m.BindName(name, s.Kind)
		m.ReplaceAt(p, interp.Only(s))
		return
	}
	meta, ok := metaOf(m, p)
	if !ok {
		return
	}
	at := meta.Member(gotypes.FieldIndex(meta.ElemType(), "Name"))
	own, isConstant := interp.ConstString(m.Read(at))
	m.Havoc(p, func(typ types.Type) *interp.Symbol {
		return m.Outside(typ, interp.Unnamed).DependingOn(interp.OnProgress)
	})
	if isConstant && own == "" && interp.Derived(name) {
		// Whatever is derived from the fetched object's name is derived from the key.
		m.ReplaceAt(at, m.EachText(name, func(t *interp.Text) *interp.Text { return t.At(nil) }))
	}
}
