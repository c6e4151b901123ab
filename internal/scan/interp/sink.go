package interp

import (
	"go/token"
	"go/types"
	"slices"

	"github.com/namesake/namesake/internal/scan/gotypes"
)

// A Site is one use of a string as a name.
type Site struct {
	Pos token.Pos
	// Guard holds whenever the use happens.
	Guard Guard
	Calls *callChain
	// Entry is set for a key or value of a map.
	Entry bool
	// Generated is set for generateName.
	Generated bool
}

func (t *Text) At(s *Site) *Text {
	u := *t
	u.Site = s
	return &u
}

// A NameUse is a string that is used as a target. The target is empty where the child's kind is not known.
type NameUse struct {
	Text   *Text
	Target string
	Guard  Guard
	// Written is set if the guard holds where the object is sent to the server, and not only where it is filled in.
	Written bool
	// PodIndex is set for an indexed Job.
	PodIndex *Text
}

// SiteFor returns the place to report for a setter. An option such as WithName sets the name of every
// kind of child, so the place is the call that passes it, in the function that made the object.
func (m *Machine) SiteFor(o *object) token.Pos {
	if f := o.maker; f != nil && !f.done && f.isVisible && f.pos.IsValid() {
		return f.pos
	}
	return m.Here()
}

func (m *Machine) store(p Pointer, r Role, v Value) {
	if r == (Role{}) {
		m.Write(p, v)
		return
	}
	m.StoreAt(p, r, v, m.Here())
}

func (m *Machine) StoreAt(p Pointer, r Role, v Value, pos token.Pos) {
	switch {
	case r.Names:
		v = m.WithUseSite(r, v, pos)
	case r.content:
		m.readContent(p.Object, v)
	case r.parts:
		m.attach(v)
	case r.meta:
		v = m.metaWithUseSite(v, p.ElemType(), pos)
	default:
		m.RecordAtOnce(r, v)
	}
	m.Write(p, v)
}

// RecordAtOnce reports a value at once, without following the object that takes it.
func (m *Machine) RecordAtOnce(r Role, v Value) {
	switch {
	case r.Names:
		m.RecordUse(m.WithUseSite(r, v, m.Here()), "")
	case r.target != "":
		m.UseString(v, r)
	default:
		m.UseMap(v, r.Use)
	}
}

func (m *Machine) WithUseSite(r Role, v Value, pos token.Pos) Value {
	return m.EachText(v, func(t *Text) *Text {
		return t.At(&Site{Pos: pos, Guard: m.Path, Calls: m.callChain(), Generated: r.generates})
	})
}

// metaWithUseSite makes a site of an ObjectMeta that is copied whole from a resource, name included.
func (m *Machine) metaWithUseSite(v Value, typ types.Type, pos token.Pos) Value {
	index := gotypes.FieldIndex(typ, "Name")
	return m.Each(v, func(t Term) Value {
		name := m.member(Only(t), index)
		if len(name) != 1 || SoleField(name[0].Term) == nil || m.AsText(name[0].Term).Site != nil {
			return Only(t)
		}
		return m.updated(Only(t), typ, []rune{rune(index)}, nil, m.WithUseSite(NameRole, name, pos))
	})
}

func (m *Machine) UseString(v Value, r Role) {
	m.Visit(v, func(t Term) {
		switch t := Unbox(t).(type) {
		case *List:
			for _, i := range t.Items {
				m.Within(i.Guard, func() { m.UseString(m.Read(i.At), r) })
			}
			return
		case Null:
			return
		case *Symbol:
			if !gotypes.IsString(t.Typ) {
				return
			}
		}
		m.RecordUse(m.WithUseSite(r, Only(t), m.Here()), r.target)
	})
}

func (m *Machine) UseMap(v Value, use *MapUse) {
	if use == nil {
		return
	}
	m.EachMap(v, func(t *Table) {
		t.Use = use
		used := usedMap{t, use}
		if m.mapUses[used] == nil {
			m.maps = append(m.maps, used)
		}
		m.mapUses[used] = m.withPath(m.mapUses[used])
	})
}

type usedMap struct {
	table *Table
	use   *MapUse
}

// RecordUse records the options of v that have been put to use as names.
func (m *Machine) RecordUse(v Value, target string) {
	m.Visit(v, func(t Term) {
		if t, ok := Unbox(t).(*Text); ok && t.Site != nil && !m.Conflict(m.Path, t.Site.Guard) {
			m.Uses = append(m.Uses, NameUse{Text: t, Target: target, Guard: m.Path.And(t.Site.Guard...)})
		}
	})
}

// PassToLibrary notes that code out of sight gets an object. Its name is read now, because the variable may be used again.
func (m *Machine) PassToLibrary(p Pointer, method string) {
	if method == "Get" || method == "Delete" {
		p.Object.LookedUpOn = append(p.Object.LookedUpOn, m.Path)
		return
	}
	saved := m.Path
	defer func() { m.Path = saved }()
	m.Path = m.withErrorsResolved(m.Path)
	if slices.Contains(changeMethods, method) && slices.ContainsFunc(p.Object.LookedUpOn, func(g Guard) bool { return !m.Conflict(m.Path, g) }) {
		return
	}
	p.Object.used = true
	if !slices.Contains(writeMethods, method) && method != "Patch" {
		return
	}
	m.noteCreation(p.ElemType())
	if p.path == "" {
		p.Object.writes = append(p.Object.writes, m.Path)
	}
	if m.holdsMeta(p.ElemType()) {
		m.asWritten(func() { m.recordObjects(m.Read(p), p.ElemType()) })
	}
}

// asWritten marks the uses that record finds as Written.
func (m *Machine) asWritten(record func()) {
	before := len(m.Uses)
	record()
	for i, use := range m.Uses[before:] {
		m.Uses[before+i].Guard, m.Uses[before+i].Written = m.lastingTests(use.Guard).And(use.Text.Site.Guard...), true
	}
}

// lastingTests returns the part of a write's path condition that decides whether the object is ever made. A test between
// filling in an object and sending it is nearly always about the order of the work, if progress or a search has any part in it.
func (m *Machine) lastingTests(write Guard) Guard {
	return slices.DeleteFunc(slices.Clone(write), func(l Literal) bool {
		meaning := m.MeaningOf(l)
		// A test of state alone stays, because it may have a cause in the spec.
		isOfState := meaning.IsProgressOnly && meaning.ReadsState
		return meaning.Dependence == OnProgress && !isOfState || meaning.isSearch
	})
}

var (
	writeMethods = []string{"Create", "CreateOrUpdate", "CreateOrPatch", "Apply"}
	// changeMethods work on an object that exists. If the code has fetched it, someone else has named it.
	changeMethods = []string{"Update", "Patch", "MergeFrom", "MergeFromWithOptions", "StrategicMergeFrom"}
)

// readContent takes the kind and name of an unstructured object from the maps that it is made of.
func (m *Machine) readContent(o *object, content Value) {
	at := func(v Value, key string) Value {
		found, _ := m.index(v, Only(ConstText(key)), gotypes.StringType)
		return found
	}
	if _, made := Sole[*Table](content); made {
		o.Kind, o.Name = at(content, "kind"), at(at(content, "metadata"), "name")
		m.Objects = append(m.Objects, o)
	}
}
