package scan

import (
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/gocrd"
	"github.com/namesake/namesake/internal/gosource/goload"
	"github.com/namesake/namesake/internal/gosource/gomarkers"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/scan/derive"
	"github.com/namesake/namesake/internal/scan/resource"
)

// An api is the project's kinds, as controller-gen and the markers describe them.
type api struct {
	options Options
	// warnsFirst is set while the project only warns of what its markers would refuse.
	warnsFirst bool
	versions   []*version
	keys       []gomarkers.Key
	// findings are the faults of the markers that are there.
	findings []finding.Finding
}

// A version is one Go type that is a kind.
type version struct {
	kind  *resource.Kind
	names []derive.Name

	// crd has this version alone. It is nil where no CRD can be made, for the reason in noSchema.
	crd *apiextensionsv1.CustomResourceDefinition
	// whole is the CRD with all its versions and fields.
	whole    *apiextensionsv1.CustomResourceDefinition
	schema   *apiextensionsv1.JSONSchemaProps
	noSchema string
	declared []names.Declaration
	skipped  bool

	proposals []*proposal
	// chosen are the markers to add.
	chosen []*marker
}

func loadAPI(found *derive.Result, options Options) *api {
	a := &api{options: options, warnsFirst: options.Solve.Enforce == names.EnforceWarn}
	// The markers must still work on the day that the project drops its default.
	a.options.Solve.Enforce = ""
	var packages []string
	for _, kind := range found.Kinds {
		a.versions = append(a.versions, &version{
			kind: kind, names: namesOf(found.Names, kind),
			noSchema: "Its package has no +groupName marker, so controller-gen makes no CRD of it.",
		})
		if !slices.Contains(packages, kind.Package) {
			packages = append(packages, kind.Package)
		}
	}
	if len(packages) == 0 || a.read(packages) == nil {
		return a
	}
	// One package that controller-gen cannot read, such as a copy of another project's types, must not cost the rest.
	for _, pkg := range packages {
		if err := a.read([]string{pkg}); err != nil {
			if declared, err := gomarkers.Load(a.loadOptions(), pkg); err == nil {
				a.take(&gocrd.Set{Result: declared})
			}
			cause, _, _ := strings.Cut(err.Error(), "\n")
			for _, v := range a.versions {
				if v.kind.Package == pkg {
					v.noSchema = "controller-gen cannot make a CRD of it: " + cause
				}
			}
		}
	}
	return a
}

func (a *api) loadOptions() goload.Options {
	return goload.Options{Tags: append([]string{goload.DefaultTag}, a.options.Tags...)}
}

func (a *api) read(packages []string) error {
	// Descriptions are most of a schema's size, and say nothing about what it admits.
	set, err := gocrd.Load(a.loadOptions(), packages, new(0))
	if err == nil {
		a.take(set)
	}
	return err
}

func (a *api) take(set *gocrd.Set) {
	a.keys, a.findings = append(a.keys, set.Keys...), append(a.findings, set.Findings...)
	for _, k := range set.Kinds {
		i := slices.IndexFunc(a.versions, func(v *version) bool { return v.kind.Package == k.Package.PkgPath && v.kind.Name == k.Name })
		if i < 0 {
			continue
		}
		v := a.versions[i]
		v.declared, v.skipped, v.noSchema = k.Declarations, k.Skip, "The CRD does not have this version."
		for _, def := range set.CRDs {
			j := slices.IndexFunc(def.Spec.Versions, func(dv apiextensionsv1.CustomResourceDefinitionVersion) bool { return dv.Name == k.Version })
			if def.Spec.Group != k.Group || def.Spec.Names.Kind != k.Name || j < 0 || def.Spec.Versions[j].Schema == nil {
				continue
			}
			// Alone, a version can be solved before the others have their markers.
			alone, only := *def, def.Spec.Versions[j]
			only.Storage = true
			alone.Spec.Versions, alone.Spec.Conversion = []apiextensionsv1.CustomResourceDefinitionVersion{only}, nil
			v.crd, v.whole, v.schema = &alone, def, only.Schema.OpenAPIV3Schema
		}
	}
}

// about ties a finding to this version. The parts tell it from the rule's other findings there.
func (v *version) about(f finding.Finding, parts ...string) finding.Finding {
	if v.crd != nil {
		f.CRD = v.crd.Name
	}
	f.Version = v.kind.Version
	f.Fingerprint = finding.Fingerprint(append([]string{f.Rule, v.kind.Group, v.kind.Name, v.kind.Version}, parts...)...)
	return f
}
