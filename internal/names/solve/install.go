package solve

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/schema"
)

// withKeywords returns a copy of the version's schema that has the shares.
func (v *version) withKeywords() *schema.Props {
	root := v.root.schema.DeepCopy()
	for _, field := range v.narrowed() {
		if field != v.objectName || v.options.NameSchema {
			v.attempt(field.shares[0].name, func() error { addKeywords(root, field); return nil })
		}
	}
	readsName := slices.ContainsFunc(v.rules, func(r *rule) bool { return r.anchor == v.root && strings.Contains(r.holds.text, "self.metadata.name") })
	if v.options.NameSchema && v.objectName != nil && (len(v.objectName.shares) > 0 || readsName) {
		declareName(root, v.objectName)
	}
	return root
}

// problems returns why the oldest supported server would refuse the version with this schema.
func (v *version) problems(root *schema.Props) []kube.Problem {
	alone := *v.crd
	only := v.crd.Spec.Versions[v.index]
	only.Storage, only.Schema = true, &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: root}
	alone.Spec.Versions = []apiextensionsv1.CustomResourceDefinitionVersion{only}
	return kube.ValidateCRD(&alone, v.server())
}

func (v *version) server() kube.Version { return min(kube.Version(v.options.KubeMinor), kube.Newest) }

// checkConditions compiles each "when" on its own, also one that no rule came to need.
func (v *version) checkConditions() {
	probe := *v.root.schema
	probe.XValidations = nil
	for _, n := range v.names {
		if n.when != nil && !n.failed {
			probe.XValidations = append(probe.XValidations, apiextensionsv1.ValidationRule{Rule: n.when.on["self"].text})
		}
	}
	if probe.XValidations == nil {
		return
	}
	for _, p := range v.problems(&probe) {
		for _, n := range v.names {
			if n.when != nil && p.Kind == kube.DoesNotCompile && p.Expressions[0].Rule == n.when.on["self"].text {
				reason, _, _ := strings.Cut(p.Message, "\n")
				v.fail(n, invalid(sinceHint(p), "when %q does not compile on Kubernetes %s: %s", n.When, v.server(), reason))
			}
		}
	}
}

func sinceHint(p kube.Problem) string {
	if p.Since == 0 {
		return ""
	}
	return fmt.Sprintf("It works from %s on. If that is the oldest cluster that you support, say so with kubeVersion=%s.", p.Since, p.Since)
}

// install is the third step. It returns the amended schema, and the bounds that the rules which fit in no form would need.
func (v *version) install() (*schema.Props, map[*name]string) {
	base := v.withKeywords()
	// dearer has the problem of the form that each rule has last given up.
	dearer := map[*rule]kube.Problem{}
	for {
		root := base.DeepCopy()
		for _, r := range v.rules {
			edit(root, r.anchor.path, func(s *schema.Props) { s.XValidations = append(s.XValidations, r.validations()...) })
		}
		problems := v.problems(root)
		again, stuck := false, map[*name]string{}
		var others []kube.Problem
		for _, p := range problems {
			switch r := v.blame(p); {
			case r == nil:
				others = append(others, p)
			case p.Kind == kube.DoesNotCompile:
				v.fail(r.name, invalid("CEL cannot reach every field name.", "the rule for this name does not compile: %s", p.Message))
			case p.Kind == kube.OverTotalBudget && again:
			case len(r.updates) > 1 && !r.failsOnCreate(p):
				r.updates, dearer[r], again = r.updates[1:], p, true
			case r.updateOnly:
				v.rules, again = slices.DeleteFunc(v.rules, func(other *rule) bool { return other == r }), true
			case stuck[r.name] == "" || !r.failsOnCreate(p):
				// The rule for updates is the dearer of the two, so its bounds serve both.
				stuck[r.name] = r.dearBecause + v.advice(p)
			}
		}
		if again {
			continue
		}
		if len(stuck) == 0 {
			v.reportOthers(others)
			v.reportFrozen(dearer)
		}
		return root, stuck
	}
}

func (r *rule) failsOnCreate(p kube.Problem) bool {
	return p.Kind == kube.OverBudget && p.Expressions[0].Rule == r.onCreate()
}

// blame returns the rule of ours that a problem is about. For the total budget it prefers one that has a cheaper form.
func (v *version) blame(p kube.Problem) *rule {
	var blamed *rule
	for _, e := range p.Expressions {
		for _, r := range v.rules {
			onUpdate := len(r.updates) > 0 && e.Rule == r.updates[0].text
			if !onUpdate && e.Rule != r.onCreate() || e.Field != r.anchor.serverPath() {
				continue
			}
			if blamed == nil || onUpdate && len(r.updates) > 1 && len(blamed.updates) < 2 {
				blamed = r
			}
		}
	}
	if i := slices.IndexFunc(v.rules, func(r *rule) bool { return len(r.updates) > 1 }); p.Kind == kube.OverTotalBudget && i >= 0 && (blamed == nil || len(blamed.updates) < 2) {
		return v.rules[i]
	}
	return blamed
}

// advice says which bounds would solve a cost problem.
func (v *version) advice(p kube.Problem) string {
	var bounds []string
	for _, b := range p.Advise(v.server()).Bounds {
		if b.Field == ".metadata.name" {
			bounds = append(bounds, fmt.Sprintf("metadata.name a maxLength of at most %d with crd:nameSchema=true", min(b.Max, int64(v.objectName.authored.most))))
		} else {
			bounds = append(bounds, fmt.Sprintf("%s a %s of at most %d", strings.TrimPrefix(b.Field, "."), b.Keyword, b.Max))
		}
	}
	if len(bounds) == 0 {
		return "No bound on a field helps. Simplify the template or its condition, or use fit=hash or enforce=none."
	}
	return "Give " + list(bounds, "and") + "."
}

// reportOthers tells the problems that the constraints brought, such as a default that they refuse, from those that the CRD had.
func (v *version) reportOthers(problems []kube.Problem) {
	if len(problems) == 0 {
		return
	}
	before, first := v.problems(v.root.schema), v.names[0]
	for _, p := range problems {
		where := strings.TrimPrefix(p.Path, ".spec.versions[0].schema.openAPIV3Schema")
		reason, _, _ := strings.Cut(p.Message, "\n")
		if slices.ContainsFunc(before, func(old kube.Problem) bool {
			return old.Path == p.Path || old.Kind == kube.OverTotalBudget && old.Kind == p.Kind
		}) {
			help := cmp.Or(sinceHint(p), `It does so without the name constraints too. "namesake lint" shows the line and the cause.`)
			v.report(first, nil, needsNewerCluster, fmt.Sprintf("Kubernetes %s refuses this CRD at %s: %s", v.server(), where, reason), help)
			return
		}
		if p.Kind == kube.OverTotalBudget {
			v.fail(first, &fault{unaffordableRule, "with the rules for names, the " + reason, v.advice(p)})
		} else {
			v.fail(first, &fault{impossibleName, fmt.Sprintf("with the name constraints, the server refuses %s: %s", where, reason), "Change that default so that it makes valid names."})
		}
	}
}

func (v *version) reportFrozen(dearer map[*rule]kube.Problem) {
	for _, r := range v.rules {
		if p, gaveUp := dearer[r]; gaveUp && r.freezes != nil && len(r.updates) == 1 {
			v.report(r.name, r.freezes, inexactRule,
				fmt.Sprintf("a stored object that already breaks this limit cannot change %s until it is put right", r.freezes),
				"Its other fields, status and finalizers stay free. A finer rule is too dear. "+v.advice(p))
		}
	}
}
