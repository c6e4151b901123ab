package generator

import (
	"cmp"
	"errors"
	"fmt"
	"go/types"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/namesake/namesake/internal/config"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/goload"
	"github.com/namesake/namesake/internal/gosource/gomarkers"
	"github.com/namesake/namesake/internal/gosource/helpergen"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/names"
)

// writeWithHelpers writes files and the packages' helpers, and removes the helpers that no marker asks for any more.
func (g Object) writeWithHelpers(ctx *genall.GenerationContext, declared *gomarkers.Result, files []file) error {
	if err := checkKubeVersion("object", g.KubeVersion); err != nil {
		return err
	}
	wanted := wantedHelpers(declared)
	options, findings, err := g.helperOptions(ctx, wanted)
	if err != nil || goload.Errors(ctx.Roots) != nil {
		return err
	}
	if finding.HasErrors(findings) {
		return deliver(ctx, findings)
	}

	var stale []string
	for _, root := range ctx.Roots {
		path, generated, err := existingHelpers(ctx.OutputRule, root)
		switch {
		case err != nil:
			return err
		case wanted[root] == nil:
			if generated {
				stale = append(stale, path)
			}
			continue
		case path != "" && !generated:
			return fmt.Errorf("%s was not written by namesake-gen, so it is not replaced: rename or remove it", path)
		}
		data, faults, err := helpergen.Generate(*wanted[root], options)
		if err != nil {
			return err
		}
		findings, files = append(findings, faults...), append(files, file{root, helpergen.FileName, data})
	}
	if finding.HasErrors(findings) {
		return deliver(ctx, findings)
	}
	return writeFiles(ctx, files, stale...)
}

// wantedHelpers returns what each package asks for. One that asks for nothing has no entry.
func wantedHelpers(declared *gomarkers.Result) map[*loader.Package]*helpergen.Package {
	wanted := map[*loader.Package]*helpergen.Package{}
	of := func(pkg *loader.Package) *helpergen.Package {
		if wanted[pkg] == nil {
			wanted[pkg] = &helpergen.Package{Types: pkg.Types}
		}
		return wanted[pkg]
	}
	for _, key := range declared.Keys {
		of(key.Package).Keys = append(of(key.Package).Keys, key)
	}
	for _, kind := range declared.Kinds {
		typ, ok := kind.Package.Types.Scope().Lookup(kind.Name).(*types.TypeName)
		if ok && slices.ContainsFunc(kind.Declarations, func(d names.Declaration) bool { return d.Func != "" }) {
			of(kind.Package).Kinds = append(of(kind.Package).Kinds, helpergen.Kind{Type: typ, Declarations: kind.Declarations})
		}
	}
	for _, helper := range declared.Helpers {
		pkg := of(helper.Package)
		if !helper.IsMethod {
			pkg.Functions = append(pkg.Functions, helper)
			continue
		}
		if !slices.ContainsFunc(pkg.Kinds, func(k helpergen.Kind) bool { return k.Type == helper.Source }) {
			pkg.Kinds = append(pkg.Kinds, helpergen.Kind{Type: helper.Source})
		}
		// A type's markers follow each other, so its entry is the last.
		last := &pkg.Kinds[len(pkg.Kinds)-1]
		last.Declarations = append(last.Declarations, helper.Declaration)
	}
	return wanted
}

func (g Object) helperOptions(ctx *genall.GenerationContext, wanted map[*loader.Package]*helpergen.Package) (helpergen.Options, []finding.Finding, error) {
	var options helpergen.Options
	if len(wanted) == 0 {
		return options, nil, nil
	}
	cfg, err := config.Find(".")
	if err != nil {
		return options, nil, err
	}
	solving, err := solveOptions(cfg, g.KubeVersion)
	if err != nil {
		return options, nil, err
	}
	options.Server = solving.Server()
	options.Enforce = solving.Enforce
	options.Header, err = readHeader(ctx, g.HeaderFile, g.Year)
	if err != nil {
		return options, nil, err
	}
	servers := map[kube.Version]bool{}
	for _, pkg := range wanted {
		for _, kind := range pkg.KindTargets(options.Server) {
			servers[kind.Server] = true
		}
	}
	var findings []finding.Finding
	if len(servers) > 0 {
		options.NameLimits, findings, err = nameLimits(ctx, slices.Sorted(maps.Keys(servers)), cfg.Defaults.Enforce)
	}
	return options, findings, err
}

// existingHelpers returns the file in the package's directory, if there is one and the output goes there.
// A file anywhere else may belong to a package that is not in this run.
func existingHelpers(rule genall.OutputRule, pkg *loader.Package) (path string, generated bool, err error) {
	if len(pkg.GoFiles) == 0 {
		return "", false, nil
	}
	dir, to := filepath.Dir(pkg.GoFiles[0]), ""
	switch rule := destination(rule).(type) {
	case genall.OutputArtifacts:
		to = cmp.Or(string(rule.Code), dir)
	case genall.OutputToDirectory:
		to = string(rule)
	default:
		return "", false, nil
	}
	to, err = filepath.Abs(to)
	if err != nil || to != dir {
		return "", false, err
	}
	path = filepath.Join(dir, helpergen.FileName)
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", false, nil
	}
	return path, helpergen.IsGenerated(content), err
}
