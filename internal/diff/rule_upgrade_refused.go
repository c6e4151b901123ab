package diff

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// UpgradeRefused is the rule of a new CRD that a cluster with the old ones does not take.
var UpgradeRefused = finding.Rule{
	ID: "upgrade-refused", Severity: finding.Error,
	Summary: "A cluster that has the old CRDs refuses a new one, or does not accept its names.",
	Doc: "The upgrade fails part way, or leaves a CRD with NamesAccepted=False.\n\n" +
		"The lint command explains each of these in full, when it is given the old CRDs as the installed ones.",
}

// refusals reports what the server says to the new CRD, unless it would have said the same to the old one.
func (p *pair) refusals() {
	var installed *apiextensionsv1.CustomResourceDefinition
	if p.old != nil {
		installed = p.old.Def
	}
	problems := slices.DeleteFunc(kube.ValidateCRDUpdate(p.next.Def, installed, p.Server), func(problem kube.Problem) bool {
		return installed != nil && hasOwnRule(problem)
	})
	var before []kube.Problem
	if len(problems) > 0 && installed != nil {
		before = kube.ValidateCRD(installed, p.Server)
	}
	for _, problem := range problems {
		if slices.ContainsFunc(before, func(b kube.Problem) bool { return b.Path == problem.Path && b.Message == problem.Message }) {
			continue
		}
		headline, _, _ := strings.Cut(problem.Message, "\n")
		c := change{
			rule: UpgradeRefused, source: problem.Path, cause: problem.Path,
			what:      phrase("is refused by the server: " + strings.ReplaceAll(headline, "%", "%%")),
			note:      phrase("is refused by the server: %s", headline),
			judgement: breaking(finding.Forgiven, "The upgrade stops here. The old CRD and its objects stay as they are."),
		}
		if len(problem.Versions) > 0 {
			c.version = problem.Versions[0]
		}
		p.record(c)
	}
}

// hasOwnRule reports whether another rule says in plainer words why the server refuses an update.
func hasOwnRule(problem kube.Problem) bool {
	return problem.Kind == kube.StoredVersionMissing || problem.Kind == kube.Immutable && (problem.Path == ".spec.scope" || problem.Path == ".spec.names.kind")
}

// namesOf decodes only what the naming controller reads of a CRD.
func namesOf(d *manifest.Document) (*apiextensionsv1.CustomResourceDefinition, error) {
	crd := &apiextensionsv1.CustomResourceDefinition{}
	crd.Name = d.Name
	decode := func(data []byte, into any) error {
		if data == nil {
			return nil
		}
		return json.Unmarshal(data, into)
	}
	return crd, errors.Join(decode(d.Member("spec", "group"), &crd.Spec.Group), decode(d.Member("spec", "names"), &crd.Spec.Names), decode(d.Member("status"), &crd.Status))
}

// nameConflicts returns the names that the upgrade asks for in vain. Nothing deletes the CRDs that are removed.
func nameConflicts(old, next map[string]*manifest.Document) []*change {
	groupOf := func(name string) string {
		_, group, _ := strings.Cut(name, ".")
		return group
	}
	touched := map[string]bool{}
	for name, d := range next {
		if old[name] == nil || !bytes.Equal(old[name].Member("spec", "names"), d.Member("spec", "names")) {
			touched[groupOf(name)] = true
		}
	}
	list := func(set map[string]*manifest.Document) []*apiextensionsv1.CustomResourceDefinition {
		names := slices.DeleteFunc(slices.Sorted(maps.Keys(set)), func(name string) bool { return !touched[groupOf(name)] })
		crds := make([]*apiextensionsv1.CustomResourceDefinition, len(names))
		// A CRD that does not decode has stopped the comparison already, unless it is unchanged.
		_ = inParallel(len(names), func(i int) (err error) { crds[i], err = namesOf(set[names[i]]); return err })
		return crds
	}
	applied := list(next)
	conflicts := kube.PredictNames(list(old), applied)
	if len(conflicts) == 0 {
		return nil
	}
	before := kube.PredictNames(nil, list(old))
	kinds := map[string]string{}
	for _, crd := range applied {
		kinds[crd.Name] = crd.Spec.Names.Kind
	}
	var changes []*change
	byPair := map[[2]string]*change{}
	for _, conflict := range conflicts {
		wanted, holder := conflict.Wanted, conflict.Holder
		if conflict.Stale || next[wanted.CRD] == nil || slices.ContainsFunc(before, func(b kube.NameConflict) bool { return b.Wanted == wanted }) {
			continue
		}
		// A renamed CRD clashes with its old self in every name, which is one cause.
		if earlier := byPair[[2]string{wanted.CRD, holder.CRD}]; earlier != nil {
			earlier.cause += " " + wanted.Name
			continue
		}
		source := ".spec.names." + string(wanted.Field)
		if wanted.Field == kube.ShortName {
			source += fmt.Sprintf("[%d]", wanted.Index)
		}
		why := "The CRD gets NamesAccepted=False, and is not served."
		if conflict.Served {
			why = "The CRD gets NamesAccepted=False. It is still served under its old names, so stored objects are forgiven."
		}
		if next[holder.CRD] == nil {
			why += " That lasts until " + holder.CRD + " is deleted."
		}
		if conflict.Racy {
			why += " Whether it happens depends on the order in which the CRDs are written."
		}
		changes = append(changes, &change{
			rule: UpgradeRefused, subject: kinds[wanted.CRD] + " CRD " + wanted.CRD, cause: wanted.CRD + " " + wanted.Name,
			what:      phrase(`cannot get the name "%s", which %s holds in %s`, wanted.Name, holder.CRD, string(holder.Field)),
			judgement: breaking(finding.Forgiven, why),
			origin:    next[wanted.CRD].Origin, source: source, crd: wanted.CRD, kind: kinds[wanted.CRD],
		})
		byPair[[2]string{wanted.CRD, holder.CRD}] = changes[len(changes)-1]
	}
	return changes
}
