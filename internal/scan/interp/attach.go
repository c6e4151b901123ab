package interp

import (
	"slices"

	"github.com/namesake/namesake/internal/scan/gotypes"
)

// A volume, container, port or map of labels is often filled in first, and only put into its object if some test holds.
// This file makes the names in it depend on that test.

// An attachment is the name of a part that has been put into an object.
type attachment struct{ target, name string }

// attach records that a list of parts is put into an object on the path being run.
func (m *Machine) attach(parts Value) {
	for _, i := range m.ListOf(parts).Items {
		typ := i.At.ElemType()
		pkg, name := gotypes.NameOf(typ)
		m.Within(i.Guard, func() {
			part := m.Read(i.At)
			if gotypes.IsObjectType(typ) {
				m.attachName(m.Field(part, typ, "ObjectMeta", "Name"), m.targetOf(typ))
			} else {
				m.attachName(m.Field(part, typ, "Name"), Roles[pkg+"."+name+".Name"].target)
			}
			if ports := m.Field(part, typ, "Ports"); Derived(ports) {
				m.attach(ports)
			}
		})
	}
}

func (m *Machine) attachName(name Value, target string) {
	m.Visit(name, func(t Term) {
		if Derived(Only(t)) {
			key := attachment{target, m.AsText(t).Key}
			m.attachments[key] = m.withPath(m.attachments[key])
		}
	})
}

// withPath adds the path being run to the ways in which something happens, unless one of them is wider.
func (m *Machine) withPath(ways []Guard) []Guard {
	if slices.ContainsFunc(ways, m.Path.Implies) {
		return ways
	}
	g := m.lastingTests(m.WithoutPreconditions(m.Path))
	if slices.ContainsFunc(ways, g.Implies) {
		return ways
	}
	return append(slices.DeleteFunc(ways, func(way Guard) bool { return way.Implies(g) }), g)
}

func (m *Machine) tieUsesToAttachments() {
	var uses []NameUse
	for _, use := range m.Uses {
		if ways, ok := m.attachments[attachment{use.Target, use.Text.Key}]; ok {
			uses = append(uses, m.tied(use, ways)...)
		} else {
			uses = append(uses, use)
		}
	}
	m.Uses = uses
}

// tied returns the uses that are left of one that only counts where one of the ways holds.
func (m *Machine) tied(use NameUse, ways []Guard) []NameUse {
	if slices.ContainsFunc(ways, use.Guard.Implies) {
		return []NameUse{use}
	}
	var uses []NameUse
	for _, g := range ways {
		if !m.Conflict(use.Guard, g) {
			narrower := use
			narrower.Guard = use.Guard.And(g...)
			uses = append(uses, narrower)
		}
	}
	return uses
}
