package generator

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/loader"
	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/namesake/namesake/internal/config"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/gocrd"
	"github.com/namesake/namesake/internal/gosource/gomarkers"
	"github.com/namesake/namesake/internal/names"
	"github.com/namesake/namesake/internal/names/constrain"
	"github.com/namesake/namesake/internal/names/policy"
	"github.com/namesake/namesake/markers"
)

// Policy writes ValidatingAdmissionPolicies and their bindings for the names that are declared with
// enforce=warn or enforce=policy, in one file for each CRD.
type Policy struct {
	// These are as for crd.Generator.
	HeaderFile string `marker:",optional"`
	Year       string `marker:",optional"`

	// KubeVersion, as 1.NN, is the oldest cluster that the output must work on. Give CRD the same.
	KubeVersion string `marker:",optional"`
}

// Help implements genall.HasHelp.
func (Policy) Help() *ctmarkers.DefinitionHelp {
	crdHelp := crd.Generator{}.Help()
	return &ctmarkers.DefinitionHelp{
		DetailedHelp: ctmarkers.DetailedHelp{
			Summary: "generates ValidatingAdmissionPolicies for the names with enforce=warn or enforce=policy.",
			Details: "Each CRD that needs them gets one file. A file that no declaration needs any more is removed.",
		},
		FieldHelp: map[string]ctmarkers.DetailedHelp{
			"HeaderFile": crdHelp.FieldHelp["HeaderFile"],
			"Year":       crdHelp.FieldHelp["Year"],
			"KubeVersion": {
				Summary: "is the oldest cluster, as 1.NN, on which the policies must work.",
				Details: "Give it the value of crd:kubeVersion, whose default it shares.",
			},
		},
	}
}

// CheckFilter implements genall.NeedsTypeChecking.
func (Policy) CheckFilter() loader.NodeFilter { return crd.Generator{}.CheckFilter() }

// RegisterMarkers implements genall.Generator.
func (Policy) RegisterMarkers(into *ctmarkers.Registry) error { return markers.Register(into) }

// Generate implements genall.Generator.
func (g Policy) Generate(ctx *genall.GenerationContext) error {
	if err := checkKubeVersion("policy", g.KubeVersion); err != nil {
		return err
	}
	cfg, err := config.Find(".")
	if err != nil {
		return err
	}
	header, err := readHeader(ctx, g.HeaderFile, g.Year)
	if err != nil {
		return err
	}
	// The schemas take most of a run's time, and are made only if a declaration needs a policy.
	set := &gocrd.Set{Result: gomarkers.Collect(ctx.Checker, gomarkers.Needs(ctx.Roots))}
	if needsPolicies(set.Kinds, cfg.Defaults.Enforce) {
		set, err = gocrd.BuildLeniently(ctx.Checker, ctx.Roots, new(0))
	}
	switch {
	case errors.Is(err, gocrd.ErrPackages):
		// The packages' errors are for the program to print, as with every generator.
		return nil
	case err != nil:
		return err
	case finding.HasErrors(set.Findings):
		return deliver(ctx, set.Findings)
	}

	options, err := solveOptions(cfg, g.KubeVersion)
	if err != nil && len(set.CRDs) > 0 {
		return err
	}
	result := policy.Write(set.Inputs(), options)
	if finding.HasErrors(result.Findings) {
		return deliver(ctx, result.Findings)
	}
	var files []file
	for i, policies := range result.Policies {
		if len(policies) == 0 {
			continue
		}
		text, err := constrain.PolicyFile(policies)
		if err != nil {
			return err
		}
		files = append(files, file{name: constrain.PolicyFileName(set.CRDs[i]), data: append([]byte(header), text...)})
	}
	stale, err := stalePolicies(ctx.OutputRule, set.Kinds, files)
	if err != nil {
		return err
	}
	if err := writeFiles(ctx, files, stale...); err != nil {
		return err
	}
	return deliver(ctx, cfg.Filter(result.Findings, nil))
}

// unwrittenPolicies warns of declarations that need a policy, if the program says that this run writes none.
func unwrittenPolicies(ctx *genall.GenerationContext, set *gocrd.Set, cfg *config.Config) []finding.Finding {
	run, tells := ctx.OutputRule.(interface{ WritesPolicies() bool })
	if !tells || run.WritesPolicies() {
		return nil
	}
	return policy.Unwritten(policy.Declared(set.Inputs(), cfg.Defaults.Enforce),
		"Add \"policy output:policy:dir=config/policy\" to this command, and install that directory with the CRDs.")
}

func needsPolicies(kinds []gomarkers.Kind, projectDefault names.Enforce) bool {
	return slices.ContainsFunc(kinds, func(k gomarkers.Kind) bool {
		return slices.ContainsFunc(k.Declarations, func(d names.Declaration) bool { return d.NeedsPolicy(projectDefault) })
	})
}

// stalePolicies returns the files that an earlier run wrote for a group of this run, and that this run does not write.
// Those of other groups may belong to a run on other packages.
func stalePolicies(rule genall.OutputRule, kinds []gomarkers.Kind, written []file) ([]string, error) {
	var dir string
	switch rule := destination(rule).(type) {
	case genall.OutputArtifacts:
		dir = string(rule.Config)
	case genall.OutputToDirectory:
		dir = string(rule)
	default:
		return nil, nil
	}
	entries, err := os.ReadDir(filepath.Clean(dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var stale []string
	for _, entry := range entries {
		name := entry.Name()
		inRun := slices.ContainsFunc(kinds, func(k gomarkers.Kind) bool { return strings.HasPrefix(name, k.Group+"_") })
		if !inRun || !strings.HasSuffix(name, constrain.PolicySuffix) || slices.ContainsFunc(written, func(f file) bool { return f.name == name }) {
			continue
		}
		path := filepath.Join(dir, name)
		text, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		if constrain.IsPolicyFile(text) {
			stale = append(stale, path)
		}
	}
	return stale, nil
}
