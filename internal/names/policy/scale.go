package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/wording"
	"github.com/namesake/namesake/internal/schema"
)

// isMutable is false for the name and the namespace, and true for every field of the spec.
func isMutable(path schema.Path) bool { return !path.HasPrefix(schema.Properties("metadata")) }

// replicasPath returns the field that a write to /scale sets, or nil if the version has no such subresource.
func replicasPath(version *limit.Version) schema.Path {
	subresources := version.CRD.Spec.Versions[version.Index].Subresources
	if subresources == nil || subresources.Scale == nil {
		return nil
	}
	return schema.Properties(strings.Split(strings.TrimPrefix(subresources.Scale.SpecReplicasPath, "."), ".")...)
}

// onScale returns the policy for writes to /scale, which no policy for the resource itself sees. Such a write shows only
// the name, the namespace and the replicas, so a rule that needs more is reported instead.
func (w *writer) onScale(version *limit.Version, rules []emit.PolicyRule, mode names.Enforce) draft {
	d := draft{purpose: denyingScaling, version: version.Name()}
	if mode == names.EnforceWarn {
		d.purpose = warningOfScaling
	}
	replicas := replicasPath(version)
	var missed []*limit.Name
	for _, rule := range rules {
		if replicas == nil || !slices.ContainsFunc(rule.Reads(), func(path schema.Path) bool { return slices.Equal(path, replicas) }) {
			continue
		}
		if hidden := hiddenFromScale(rule, replicas); len(hidden) > 0 {
			if !slices.Contains(missed, rule.Name) {
				missed = append(missed, rule.Name)
				w.reportMissedScale(version, rule.Name, hidden)
			}
			continue
		}
		objects := emit.PolicyObjects
		objects.New = d.define("scaled", resourceOf(objects.New, replicas))
		if mode == names.EnforceWarn {
			d.require(emit.TranslateForPolicy(rule.Constraint, version.Root, objects).Holds, rule)
			continue
		}
		objects.Stored = d.define("stored", resourceOf(objects.Stored, replicas))
		d.requireNoNewBadName(emit.TranslateForPolicy(rule.Constraint, version.Root, objects))
	}
	return d
}

// hiddenFromScale returns the fields that a rule reads and that a Scale does not show, without their parents.
func hiddenFromScale(rule emit.PolicyRule, replicas schema.Path) []string {
	reads := rule.Reads()
	var hidden []string
	for _, path := range reads {
		isParent := slices.ContainsFunc(reads, func(other schema.Path) bool { return len(other) > len(path) && other.HasPrefix(path) })
		if isMutable(path) && !replicas.HasPrefix(path) && !isParent && !slices.Contains(hidden, path.Dotless()) {
			hidden = append(hidden, path.Dotless())
		}
	}
	return hidden
}

// resourceOf rebuilds from a Scale what it shows of the resource. A Scale leaves out replicas that are 0.
func resourceOf(scale celexpr.Expr, replicas schema.Path) celexpr.Expr {
	member := func(name string, value string) string {
		return fmt.Sprintf("%s: dyn(%s)", celexpr.String(name).Text, value)
	}
	value := scale.Text + ".?spec.?replicas.orValue(0)"
	for _, step := range slices.Backward(replicas[1:]) {
		value = "{" + member(step.Name, value) + "}"
	}
	return celexpr.Atom("{" + member("metadata", scale.Text+".metadata") + ", " + member(replicas[0].Name, value) + "}")
}

func (w *writer) reportMissedScale(version *limit.Version, n *limit.Name, hidden []string) {
	w.findings = append(w.findings, version.Finding(MissesScale, n, nil,
		fmt.Sprintf("the policy for %s does not check writes to /scale", wording.Child(n)),
		fmt.Sprintf("A policy cannot see %s during such a write, so kubectl scale and autoscalers can still make this name invalid.\n"+
			"With enforce=schema the CRD checks them too.", finding.Alternatives(hidden))))
}
