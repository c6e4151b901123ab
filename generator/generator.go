// Package generator has Namesake's generators, for a program of your own that is built on
// controller-tools. Put CRD in the place of crd.Generator, and Object in that of deepcopy.Generator.
// Add Policy if any name has enforce=warn or enforce=policy.
//
// Where no +namesake: marker applies, they write the same bytes as the generators that they replace.
// One that finds fault with a marker writes nothing. Warnings go to standard error, and
// .namesake.yaml is looked for from the working directory upward.
//
// The package knows the order of the steps. It must not know where the output goes.
package generator

import (
	"bytes"
	"errors"
	"io"
	"os"
	"strings"

	"sigs.k8s.io/controller-tools/pkg/genall"
	"sigs.k8s.io/controller-tools/pkg/loader"

	"github.com/namesake/namesake/internal/atomicfile"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/report"
)

// reporter is an output rule that takes findings too, as that of namesake-gen does.
type reporter interface{ Report([]finding.Finding) }

// deliver hands findings to the program. One that does not ask for them gets text.
func deliver(ctx *genall.GenerationContext, findings []finding.Finding) error {
	if to, ok := ctx.OutputRule.(reporter); ok {
		to.Report(findings)
		return nil
	}
	var text bytes.Buffer
	if err := report.Write(&text, report.Report{Findings: findings}, report.Options{Source: os.ReadFile}); err != nil {
		return err
	}
	if finding.HasErrors(findings) {
		return errors.New(strings.TrimSpace(text.String()))
	}
	_, err := text.WriteTo(os.Stderr)
	return err
}

// file is one output. Its package is nil unless it is Go code.
type file struct {
	pkg  *loader.Package
	name string
	data []byte
}

// stagedOutput is an output rule that stands for another, and changes files only if the run succeeds, as that of namesake-gen does.
type stagedOutput interface {
	Unwrap() genall.OutputRule
	Remove(path string)
}

// destination returns the rule that says where the output goes.
func destination(rule genall.OutputRule) genall.OutputRule {
	if staged, ok := rule.(stagedOutput); ok {
		return staged.Unwrap()
	}
	return rule
}

// writeFiles hands files to the program's output rule, and removes the stale ones that an earlier run wrote.
func writeFiles(ctx *genall.GenerationContext, files []file, stale ...string) error {
	for _, f := range files {
		out, err := ctx.Open(f.pkg, f.name)
		if err != nil {
			return err
		}
		_, err = out.Write(f.data)
		if err := errors.Join(err, out.Close()); err != nil {
			return err
		}
	}
	var removals []atomicfile.File
	for _, path := range stale {
		if staged, ok := ctx.OutputRule.(stagedOutput); ok {
			staged.Remove(path)
		} else {
			removals = append(removals, atomicfile.File{Path: path, Remove: true})
		}
	}
	return atomicfile.WriteAll(removals)
}

// recording is an output rule that keeps what another generator writes.
type recording struct{ files []file }

func (r *recording) Open(pkg *loader.Package, name string) (io.WriteCloser, error) {
	r.files = append(r.files, file{pkg: pkg, name: name})
	return r, nil
}

func (r *recording) Write(data []byte) (int, error) {
	last := &r.files[len(r.files)-1]
	last.data = append(last.data, data...)
	return len(data), nil
}

func (*recording) Close() error { return nil }

func readHeader(ctx *genall.GenerationContext, path, year string) (string, error) {
	if path == "" {
		return "", nil
	}
	text, err := ctx.ReadFile(path)
	return strings.ReplaceAll(string(text), " YEAR", " "+year), err
}
