package emit

import (
	"fmt"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/limit"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/schema"
)

// problems returns why the oldest supported server would refuse the version with this schema.
func (w *versionWriter) problems(root *schema.Props) []kube.Problem {
	alone := *w.version.CRD
	only := alone.Spec.Versions[w.version.Index]
	only.Storage, only.Schema = true, &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: root}
	alone.Spec.Versions = []apiextensionsv1.CustomResourceDefinitionVersion{only}
	return kube.ValidateCRD(&alone, w.options.Server())
}

// checkConditions compiles each "when" on its own, also one that no rule came to need.
func (w *versionWriter) checkConditions() {
	conditional := slices.DeleteFunc(slices.Clone(w.version.Names), func(n *limit.Name) bool { return n.Condition == nil || n.Failed })
	if len(conditional) == 0 {
		return
	}
	probe := *w.version.Root.Props
	probe.XValidations = nil
	for _, n := range conditional {
		probe.XValidations = append(probe.XValidations, apiextensionsv1.ValidationRule{Rule: n.Condition.String()})
	}
	for _, p := range w.problems(&probe) {
		if p.Kind == kube.DoesNotCompile && p.Expressions[0].Field == "" {
			n := conditional[p.Expressions[0].Index]
			w.report(names.InvalidDeclaration, n, nil, fmt.Sprintf("when %q does not compile on Kubernetes %s: %s", n.When, w.options.Server(), p.Expressions[0].Failure.Reason), sinceHint(p))
		}
	}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

func sinceHint(p kube.Problem) string {
	if p.Since == 0 {
		return ""
	}
	return fmt.Sprintf("It works from %s on. If that is the oldest cluster that you support, say so with kubeVersion=%s.", p.Since, p.Since)
}

// hadProblem reports whether the server has a problem with the CRD without the limits too.
func (w *versionWriter) hadProblem(p kube.Problem) bool {
	return slices.ContainsFunc(w.problemsBefore(), func(old kube.Problem) bool {
		return old.Path == p.Path || old.Kind == kube.OverTotalBudget && p.Kind == kube.OverTotalBudget
	})
}

// reportOthers reports the first problem that the limits brought, such as a default that they refuse, or that
// a newer cluster would not have. A fault that the CRD has on every cluster is no matter of its names.
func (w *versionWriter) reportOthers(problems []kube.Problem) {
	for _, p := range problems {
		first, where := w.version.Names[0], strings.TrimPrefix(p.Path, ".spec.versions[0].schema.openAPIV3Schema")
		switch {
		case !w.hadProblem(p):
			w.report(solve.ImpossibleName, first, nil, fmt.Sprintf("with the name constraints, the server refuses %s: %s", where, firstLine(p.Message)),
				"Change that default so that it makes valid names.")
			return
		case p.Since != 0:
			w.report(needsNewerCluster, first, nil, fmt.Sprintf("Kubernetes %s refuses this CRD at %s: %s", w.options.Server(), where, firstLine(p.Message)), sinceHint(p))
			return
		}
	}
}
