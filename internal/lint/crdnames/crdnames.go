// Package crdnames holds lint's rules on the names of CRDs: plurals, short names, kinds and categories.
//
// It is apart from package lint because the generator runs these rules too, and must not link the rest.
package crdnames

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
)

// Check compares the names of the CRDs that are being applied with each other, with those that the cluster
// has installed, and with Kubernetes' own. The findings are sorted.
func Check(applied, installed []*CRD) []finding.Finding {
	set := newNameSet(applied, installed)
	findings := slices.Concat(checkConflicts(set), checkOwnShortNames(set), checkKubectlNames(set))
	finding.Sort(findings)
	return findings
}

// nameSet is the CRDs of the input and of the cluster.
type nameSet struct {
	applied, installed             []*CRD
	appliedByName, installedByName map[string]*CRD
	conflicts                      []kube.NameConflict
}

func newNameSet(applied, installed []*CRD) *nameSet {
	set := &nameSet{applied: slices.DeleteFunc(applied, func(m *CRD) bool { return m.Name == "" }), installed: installed}
	var before, after []*apiextensionsv1.CustomResourceDefinition
	set.installedByName, before = index(set.installed)
	set.appliedByName, after = index(set.applied)
	set.conflicts = kube.PredictNames(before, after)
	return set
}

func index(members []*CRD) (byName map[string]*CRD, crds []*apiextensionsv1.CustomResourceDefinition) {
	byName = make(map[string]*CRD, len(members))
	for _, m := range members {
		byName[m.Name], crds = m, append(crds, m.CustomResourceDefinition)
	}
	return byName, crds
}
