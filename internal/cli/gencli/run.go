package gencli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/applyconfiguration"
	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/loader"
	"sigs.k8s.io/controller-tools/pkg/markers"

	"github.com/namesake/namesake/generator"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/goload"
	"github.com/namesake/namesake/internal/gosource/gomarkers"
	"github.com/namesake/namesake/internal/report"
)

// run takes the place of genall.Runtime.Run, whose generators write as they go and even after an error.
func (p *plan) run(tags []string, stdout, stderr io.Writer) error {
	registry, err := p.markerRegistry()
	if err != nil {
		return err
	}
	program, err := goload.Load(goload.Options{Tags: append([]string{}, tags...)}, p.paths...)
	if err != nil {
		return err
	}
	ctx := genall.GenerationContext{
		Collector: &markers.Collector{Registry: registry},
		Checker:   &loader.TypeChecker{NodeFilters: p.generators().CheckFilters()},
		Roots:     program.Roots,
		InputRule: genall.InputFromFileSystem,
	}

	var findings []finding.Finding
	var errs []error
	if goload.Errors(ctx.Roots) == nil {
		p.prepare(program, ctx)
		for _, j := range p.jobs {
			out := &stage{rule: j.output, hasPolicyJob: p.runs("policy")}
			err := j.run(ctx, out)
			if err == nil && goload.Errors(ctx.Roots) == nil {
				err = out.commit(stdout)
			}
			findings, errs = addNew(findings, out.findings), append(errs, err)
		}
	}
	return conclude(stderr, findings, errors.Join(append(errs, goload.Errors(ctx.Roots))...))
}

// markerRegistry leaves our own markers out. Package collect reads them, and says more about a
// faulty one than the shared collector, which would also give up on the whole package.
func (p *plan) markerRegistry() (*markers.Registry, error) {
	var all, others markers.Registry
	if err := p.generators().RegisterMarkers(&all); err != nil {
		return nil, err
	}
	return &others, markers.RegisterAll(&others, slices.DeleteFunc(all.AllDefinitions(), func(def *markers.Definition) bool {
		return strings.HasPrefix(def.Name, "namesake:")
	})...)
}

// prepare does on all cores what the generators would each do on one.
func (p *plan) prepare(program *goload.Program, ctx genall.GenerationContext) {
	var needed []*loader.Package
	for _, j := range p.jobs {
		switch j.generator.(type) {
		case generator.CRD, generator.Policy:
			needed = append(needed, gomarkers.Needs(ctx.Roots)...)
		case generator.Object:
			needed = append(needed, gomarkers.NeedsForObject(ctx.Roots)...)
		case genall.NeedsTypeChecking:
			needed = append(needed, ctx.Roots...)
		}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		goload.Each(ctx.Roots, func(_ int, root *loader.Package) {
			_, _ = ctx.Collector.MarkersInPackage(root) // a failure is not cached, so the generators meet it again
		})
	}()
	program.TypeCheck(ctx.Checker, needed)
	<-done
}

func (j job) run(ctx genall.GenerationContext, out *stage) error {
	ctx.OutputRule = out
	if _, ok := j.generator.(applyconfiguration.Generator); ok {
		return applyConfigurations(j.generator, &ctx, out)
	}
	return j.generator.Generate(&ctx)
}

// addNew leaves out a fault that an earlier generator has reported: crd finds an unknown field
// in the schema and object in the Go types, each in its own words.
func addNew(earlier, found []finding.Finding) []finding.Finding {
	return append(earlier, slices.DeleteFunc(found, func(f finding.Finding) bool {
		return slices.ContainsFunc(earlier, func(e finding.Finding) bool { return e.Position == f.Position && e.Rule == f.Rule })
	})...)
}

// conclude prints to standard error, because standard output may be carrying the CRDs.
func conclude(stderr io.Writer, findings []finding.Finding, trouble error) error {
	finding.Sort(findings)
	findings = slices.CompactFunc(findings, func(a, b finding.Finding) bool {
		return a.Position == b.Position && a.Rule == b.Rule && a.Message == b.Message
	})
	options := report.Options{Color: report.WantsColor(stderr), Source: os.ReadFile}
	if err := report.Write(stderr, report.Report{Findings: findings}, options); err != nil {
		return err
	}
	if trouble != nil {
		if _, err := fmt.Fprintln(stderr, trouble); err != nil {
			return err
		}
	}
	if trouble != nil || finding.HasErrors(findings) {
		return errFailed
	}
	return nil
}
