package generator

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-tools/pkg/crd"
	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/loader"
	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/namesake/namesake/internal/config"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/gocrd"
	"github.com/namesake/namesake/internal/gosource/gomarkers"
	"github.com/namesake/namesake/internal/lint/refusal"
	"github.com/namesake/namesake/internal/names/constrain"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/version"
	"github.com/namesake/namesake/internal/yaml/yamltext"
	"github.com/namesake/namesake/markers"
)

// CRD writes CustomResourceDefinitions with the constraints that their declared names need, and
// then checks the names of each group's CRDs against each other.
type CRD struct {
	// These are the options of crd.Generator. Embedding it would hide them from the command line.
	IgnoreUnexportedFields                              *bool    `marker:",optional"`
	AllowDangerousTypes                                 *bool    `marker:",optional"`
	MaxDescLen                                          *int     `marker:",optional"`
	CRDVersions                                         []string `marker:"crdVersions,optional"`
	GenerateEmbeddedObjectMeta                          *bool    `marker:",optional"`
	HeaderFile                                          string   `marker:",optional"`
	Year                                                string   `marker:",optional"`
	DeprecatedV1beta1CompatibilityPreserveUnknownFields *bool    `marker:",optional"`
	OmitToolVersion                                     *bool    `marker:",optional"`

	// KubeVersion, as 1.NN, is the oldest cluster that the output must work on.
	KubeVersion string `marker:",optional"`
	// NameSchema puts the limits of metadata.name in the schema, instead of in CEL rules.
	NameSchema *bool `marker:",optional"`
}

// Help implements genall.HasHelp.
func (CRD) Help() *ctmarkers.DefinitionHelp {
	help := crd.Generator{}.Help()
	help.Details += "\nNames that +namesake: markers declare become constraints, and a conflict between the names of a group's CRDs is an error."
	help.FieldHelp["KubeVersion"] = ctmarkers.DetailedHelp{
		Summary: "is the oldest cluster, as 1.NN, on which the name constraints must work.",
		Details: "The default is defaults.kubeVersion of " + config.FileName + ", or else 1.30, which is also the minimum.",
	}
	help.FieldHelp["NameSchema"] = ctmarkers.DetailedHelp{
		Summary: "puts the limits of metadata.name in the schema, instead of in CEL rules.",
		Details: "Editors can then show them, but kubeconform refuses labels on a resource whose schema declares the name.",
	}
	return help
}

// CheckFilter implements genall.NeedsTypeChecking.
func (CRD) CheckFilter() loader.NodeFilter { return crd.Generator{}.CheckFilter() }

// RegisterMarkers implements genall.Generator.
func (CRD) RegisterMarkers(into *ctmarkers.Registry) error {
	return errors.Join(crd.Generator{}.RegisterMarkers(into), markers.Register(into))
}

// Generate implements genall.Generator. A conflict of names does not keep it from writing.
func (g CRD) Generate(ctx *genall.GenerationContext) error {
	if i := slices.IndexFunc(g.CRDVersions, func(v string) bool { return v != "v1" }); i >= 0 {
		return fmt.Errorf("apiVersion %q is not supported", apiextensionsv1.GroupName+"/"+g.CRDVersions[i])
	}
	if err := checkKubeVersion("crd", g.KubeVersion); err != nil {
		return err
	}
	cfg, err := config.Find(".")
	if err != nil {
		return err
	}
	set, err := gocrd.Build(&crd.Parser{
		Collector:                  ctx.Collector,
		Checker:                    ctx.Checker,
		IgnoreUnexportedFields:     ptr.Deref(g.IgnoreUnexportedFields, false),
		AllowDangerousTypes:        ptr.Deref(g.AllowDangerousTypes, false),
		GenerateEmbeddedObjectMeta: ptr.Deref(g.GenerateEmbeddedObjectMeta, false),
	}, ctx.Roots, g.MaxDescLen)
	switch {
	case errors.Is(err, gocrd.ErrPackages):
		// The packages' errors are for the program to print, as with every generator.
		return nil
	case err != nil:
		return err
	case finding.HasErrors(set.Findings) || len(set.CRDs) == 0:
		return deliver(ctx, set.Findings)
	}

	solved, err := g.solve(set, cfg)
	if err != nil {
		return err
	}
	findings := slices.Concat(set.Findings, solved.Findings)
	if finding.HasErrors(findings) {
		// These cannot be accepted in the configuration: there is nothing right to write.
		return deliver(ctx, findings)
	}
	tooLarge, err := g.write(ctx, set, solved)
	if err != nil {
		return err
	}
	warnings, err := sourceWarnings(set, ctx.Collector.Registry, cmp.Or(g.KubeVersion, cfg.Defaults.KubeVersion))
	if err != nil {
		return err
	}
	findings = slices.Concat(findings, tooLarge, unwrittenPolicies(ctx, set, cfg), checkGroups(set), warnings)
	return deliver(ctx, cfg.Filter(findings, nil))
}

func (g CRD) solve(set *gocrd.Set, cfg *config.Config) (emit.Result, error) {
	if !slices.ContainsFunc(set.Kinds, func(k gomarkers.Kind) bool { return len(k.Declarations) > 0 }) {
		return emit.Result{Outputs: make([]emit.Output, len(set.CRDs))}, nil
	}
	options, err := solveOptions(cfg, g.KubeVersion)
	if err != nil {
		return emit.Result{}, err
	}
	options.NameSchema = ptr.Deref(g.NameSchema, false)
	return constrain.Solve(set.Inputs(), options), nil
}

// write returns a warning for each CRD that its limits make too large.
func (g CRD) write(ctx *genall.GenerationContext, set *gocrd.Set, solved emit.Result) ([]finding.Finding, error) {
	header, err := readHeader(ctx, g.HeaderFile, g.Year)
	if err != nil {
		return nil, err
	}
	texts, warnings := make([][]byte, len(set.CRDs)), make([][]finding.Finding, len(set.CRDs))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, def := range set.CRDs {
		group.Go(func() (err error) {
			texts[i], warnings[i], err = g.render(*def, solved.Outputs[i])
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	var files []file
	for i, def := range set.CRDs {
		name, data := def.Spec.Group+"_"+def.Spec.Names.Plural, append([]byte(header+"---\n"), texts[i]...)
		files = append(files, file{name: name + ".yaml", data: data})
		if len(g.CRDVersions) > 1 {
			files = append(files, file{name: name + ".v1.yaml", data: data})
		}
	}
	return slices.Concat(warnings...), writeFiles(ctx, files)
}

func (g CRD) render(def apiextensionsv1.CustomResourceDefinition, solved emit.Output) (text []byte, warnings []finding.Finding, err error) {
	if !ptr.Deref(g.OmitToolVersion, false) {
		annotations := map[string]string{}
		maps.Copy(annotations, def.Annotations)
		annotations["controller-gen.kubebuilder.io/version"] = version.ControllerTools()
		def.Annotations = annotations
	}
	document, err := constrain.Document(&def)
	if err != nil {
		return nil, nil, err
	}
	delete(document, "status")
	if preserve := g.DeprecatedV1beta1CompatibilityPreserveUnknownFields; preserve != nil {
		document["spec"].(map[string]any)["preserveUnknownFields"] = *preserve
	}
	if solved.Changed {
		before := constrain.AppliedSize(document)
		if err := constrain.Apply(document, &def, solved.CRD, g.MaxDescLen); err != nil {
			return nil, nil, err
		}
		warnings = refusal.GrownPastApply(solved.Position(), def.Name, before, constrain.AppliedSize(document))
	}
	text, err = yamltext.Marshal(document)
	return text, warnings, err
}
