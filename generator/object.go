package generator

import (
	"cmp"
	"errors"

	"sigs.k8s.io/controller-tools/pkg/deepcopy"
	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/loader"
	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/goload"
	"github.com/namesake/namesake/internal/gosource/gomarkers"
	"github.com/namesake/namesake/markers"
)

// Object writes deep copy methods, and the Go helpers of packages that ask for them.
type Object struct {
	// These are the options of deepcopy.Generator.
	HeaderFile string `marker:",optional"`
	Year       string `marker:",optional"`

	// KubeVersion, as 1.NN, is the oldest cluster that the helpers' names must suit. Give CRD the same.
	KubeVersion string `marker:",optional"`
}

// Help implements genall.HasHelp.
func (Object) Help() *ctmarkers.DefinitionHelp {
	help := deepcopy.Generator{}.Help()
	help.Details += "\nPackages whose +namesake: markers ask for Go helpers also get zz_generated.names.go."
	help.FieldHelp["KubeVersion"] = ctmarkers.DetailedHelp{
		Summary: "is the oldest cluster, as 1.NN, that the names from Go helpers must suit.",
		Details: "Give it the value of crd:kubeVersion, whose default it shares.",
	}
	return help
}

// CheckFilter implements genall.NeedsTypeChecking.
func (Object) CheckFilter() loader.NodeFilter { return deepcopy.Generator{}.CheckFilter() }

// RegisterMarkers implements genall.Generator.
func (Object) RegisterMarkers(into *ctmarkers.Registry) error {
	return errors.Join(deepcopy.Generator{}.RegisterMarkers(into), markers.Register(into))
}

// Generate implements genall.Generator.
func (g Object) Generate(ctx *genall.GenerationContext) error {
	if _, err := readHeader(ctx, g.HeaderFile, g.Year); err != nil {
		return err
	}
	roots := gomarkers.NeedsForObject(ctx.Roots)
	// Check is not safe for parallel use until it has nothing left to do.
	for _, root := range roots {
		ctx.Checker.Check(root)
	}
	declared := gomarkers.Collect(ctx.Checker, roots)
	if finding.HasErrors(declared.Findings) {
		return deliver(ctx, declared.Findings)
	}
	files, err := g.deepCopies(ctx, roots)
	if err != nil || goload.Errors(ctx.Roots) != nil {
		// The packages' errors are for the program to print, as with every generator.
		return err
	}
	return g.writeWithHelpers(ctx, declared, files)
}

// deepCopies runs controller-tools' generator on all packages at once.
func (g Object) deepCopies(ctx *genall.GenerationContext, roots []*loader.Package) ([]file, error) {
	outputs := make([]recording, len(roots))
	errs := make([]error, len(roots))
	goload.Each(roots, func(i int, root *loader.Package) {
		one := *ctx
		one.Roots, one.OutputRule = []*loader.Package{root}, &outputs[i]
		errs[i] = deepcopy.Generator{HeaderFile: g.HeaderFile, Year: g.Year}.Generate(&one)
	})
	var files []file
	for _, out := range outputs {
		files = append(files, out.files...)
	}
	return files, cmp.Or(errs...)
}
