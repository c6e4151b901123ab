package models

import (
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/interp"
)

// applyConfiguration models the generated builders for server-side apply. Their fields are not
// read again, so each name is reported where it is passed.
func applyConfiguration(m *interp.Machine, in interp.Invocation) interp.Value {
	kind := interp.ApplyConfigurationOf(in.Result)
	if kind == "" {
		return nil
	}
	target := ""
	if gotypes.FieldIndex(gotypes.Pointee(in.Result), "TypeMetaApplyConfiguration") >= 0 {
		pkg, _ := gotypes.NameOf(in.Result)
		target = m.TargetOfName(kind, strings.HasPrefix(pkg, "k8s.io/client-go/"))
	}
	field, isWith := strings.CutPrefix(in.Method, "With")
	switch {
	case in.Receiver == nil && in.Method == kind && len(in.Args) > 0 && target != "":
		builder := m.Nothing(in)
		nameBuilder(m, builder, interp.NameRole, in.Args[0], target)
		return builder
	case kind == "StatefulSetSpec" && field == "VolumeClaimTemplates" && len(in.Args) == 2:
		for _, i := range m.ListOf(in.Args[1]).Items {
			for _, o := range m.Read(i.At) {
				m.MarkClaim(m.BuilderNames[o.Term])
			}
		}
		return in.Args[0]
	case in.Receiver != nil && isWith && len(in.Args) == 2:
		packages := []string{gotypes.CorePackage, gotypes.MetaPackage, "k8s.io/api/apps/v1"}
		r := interp.Roles[gotypes.MetaPackage+".ObjectMeta."+field]
		if i := slices.IndexFunc(packages, func(pkg string) bool { _, ok := interp.Roles[pkg+"."+kind+"."+field]; return ok }); i >= 0 {
			r = interp.Roles[packages[i]+"."+kind+"."+field]
		} else if kind == "EphemeralContainer" && field == "Name" {
			r = interp.Roles[gotypes.CorePackage+".Container.Name"]
		} else if gotypes.FieldIndex(gotypes.Pointee(in.Result), "ObjectMetaApplyConfiguration") < 0 || r.Names && target == "" {
			return in.Args[0]
		}
		if r.Names {
			nameBuilder(m, in.Args[0], r, in.Args[1], target)
		} else {
			m.RecordAtOnce(r, in.Args[1])
		}
		return in.Args[0]
	}
	return m.Nothing(in)
}

// nameBuilder reports the name of an apply configuration, and keeps it in case the builder becomes a claim template.
func nameBuilder(m *interp.Machine, builder interp.Value, r interp.Role, name interp.Value, target string) {
	name = m.WithUseSite(r, name, m.Here())
	m.RecordUse(name, target)
	for _, o := range builder {
		m.BuilderNames[o.Term] = name
	}
}
