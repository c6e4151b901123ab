package derive

import (
	"go/types"
	"slices"
	"strings"
)

// applyConfigurationOf returns the type that t configures, such as "Service", or "".
func applyConfigurationOf(t types.Type) string {
	if _, name := nameOf(t); pointee(t) != nil {
		if kind, ok := strings.CutSuffix(name, "ApplyConfiguration"); ok {
			return kind
		}
	}
	return ""
}

// applyConfiguration models the generated builders for server-side apply. Their fields are not
// read again, so each name is reported where it is passed.
func (m *machine) applyConfiguration(in invocation) value {
	kind := applyConfigurationOf(in.result)
	if kind == "" {
		return nil
	}
	target := ""
	if fieldIndex(pointee(in.result), "TypeMetaApplyConfiguration") >= 0 {
		pkg, _ := nameOf(in.result)
		target = m.targetOfName(kind, strings.HasPrefix(pkg, "k8s.io/client-go/"))
	}
	field, isWith := strings.CutPrefix(in.method, "With")
	switch {
	case in.receiver == nil && in.method == kind && len(in.args) > 0 && target != "":
		builder := m.nothing(in)
		m.nameBuilder(builder, nameRole, in.args[0], target)
		return builder
	case kind == "StatefulSetSpec" && field == "VolumeClaimTemplates" && len(in.args) == 2:
		for _, i := range m.listOf(in.args[1]).items {
			for _, o := range m.read(i.at) {
				m.markClaim(m.builderNames[o.term])
			}
		}
		return in.args[0]
	case in.receiver != nil && isWith && len(in.args) == 2:
		packages := []string{corePackage, metaPackage, "k8s.io/api/apps/v1"}
		r := roles[metaPackage+".ObjectMeta."+field]
		if i := slices.IndexFunc(packages, func(pkg string) bool { _, ok := roles[pkg+"."+kind+"."+field]; return ok }); i >= 0 {
			r = roles[packages[i]+"."+kind+"."+field]
		} else if kind == "EphemeralContainer" && field == "Name" {
			r = roles[corePackage+".Container.Name"]
		} else if fieldIndex(pointee(in.result), "ObjectMetaApplyConfiguration") < 0 || r.names && target == "" {
			return in.args[0]
		}
		if r.names {
			m.nameBuilder(in.args[0], r, in.args[1], target)
		} else {
			m.recordAtOnce(r, in.args[1])
		}
		return in.args[0]
	}
	return m.nothing(in)
}

// nameBuilder reports the name of an apply configuration, and keeps it in case the builder becomes a claim template.
func (m *machine) nameBuilder(builder value, r role, name value, target string) {
	name = m.withUseSite(r, name, m.here())
	m.recordUse(name, target)
	for _, o := range builder {
		m.builderNames[o.term] = name
	}
}
