// Package patch brings the name constraints of existing CRD files in line with declarations.
//
// It takes out what the ledger says was added before, solves afresh, and edits the text where the
// result differs. It returns the new text of each file, and writes none.
// It also makes the admission policies of such CRDs.
package patch

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/lint/refusal"
	"github.com/namesake/namesake/internal/names/constrain"
	"github.com/namesake/namesake/internal/names/emit"
	"github.com/namesake/namesake/internal/names/ledger"
	"github.com/namesake/namesake/internal/names/policy"
	"github.com/namesake/namesake/internal/names/solve"
	"github.com/namesake/namesake/internal/yaml/manifest"
	"github.com/namesake/namesake/internal/yaml/yamltext"
)

// Options are those that the crd generator takes too.
type Options struct {
	solve.Options
	// MaxDescLen is nil where it is not given.
	MaxDescLen *int
}

// Result is the outcome of a run. If Findings holds an error, it has neither Files nor Stale.
type Result struct {
	// Checked counts the CRDs.
	Checked int
	// Files are those that hold a CRD, in the order given.
	Files    []File
	Findings []finding.Finding
	// Stale has a finding for each CRD that was changed.
	Stale []finding.Finding
}

// crd is one copy of a CRD. Its Def and Digest are those of the CRD without our constraints.
type crd struct {
	*manifest.CRD
	stored []byte
	// document is what the file should hold. It is nil for a CRD that is left alone.
	document ledger.Object
	findings []finding.Finding
}

// crdSet is the CRDs of a run, paired with their declarations.
type crdSet struct {
	// copies has every CRD in the order of the files, and distinct has one of each that repeats.
	copies, distinct []*crd
	// inputs is in the order of distinct.
	inputs   []solve.Input
	findings []finding.Finding
}

func readAll(files []*manifest.File, source Source) (crdSet, error) {
	declared := source.declared()
	copies, err := manifest.Map(files, nil, func(d *manifest.Document) (*crd, bool, error) {
		if !d.IsCRD() {
			return nil, false, nil
		}
		c, err := read(d, source, declared)
		return c, err == nil, err
	})
	distinct, copyErr := manifest.Distinct(copies, func(c *crd) manifest.Copy {
		return manifest.Copy{Origin: c.Origin, Name: c.Def.Name, Digest: c.Digest}
	})
	if err := errors.Join(err, copyErr); err != nil || len(distinct) == 0 {
		return crdSet{}, err
	}
	set := crdSet{copies: copies, distinct: distinct, findings: unmatched(declared, distinct)}
	for _, c := range distinct {
		set.inputs = append(set.inputs, c.input(source))
	}
	for _, c := range copies {
		set.findings = append(set.findings, c.findings...)
	}
	return set, nil
}

// Files patches the CRDs in files. The error is for files that cannot be read or edited.
func Files(files []*manifest.File, source Source, options Options) (*Result, error) {
	set, err := readAll(files, source)
	result := &Result{Checked: len(set.distinct), Findings: set.findings}
	if err != nil || finding.HasErrors(result.Findings) {
		return result, err
	}
	solved := constrain.Solve(set.inputs, options.Options)
	result.Findings = append(result.Findings, solved.Findings...)
	if finding.HasErrors(result.Findings) {
		return result, nil
	}
	for _, f := range policy.Unwritten(policy.Declared(set.inputs, options.Enforce), `"namesake policy" prints it, and takes the same declarations and CRDs.`) {
		f.Severity = finding.Note
		result.Findings = append(result.Findings, f)
	}

	outputs := map[[sha256.Size]byte]emit.Output{}
	for i, c := range set.distinct {
		outputs[c.Digest] = solved.Outputs[i]
	}
	for _, c := range set.copies {
		warnings, err := c.amend(outputs[c.Digest], options.MaxDescLen)
		if err != nil {
			return result, err
		}
		if slices.Contains(set.distinct, c) {
			result.Findings = append(result.Findings, warnings...)
		}
		if c.document != nil {
			f := Stale.At(c.Position(".metadata.name"), fmt.Sprintf("the name constraints of %s are out of date", c.Def.Name),
				"Run this command with --write instead of --check.")
			f.CRD = c.Def.Name
			result.Stale = append(result.Stale, f)
		}
	}
	result.Files, err = rewrite(set.copies)
	return result, err
}

func read(d *manifest.Document, source Source, declared map[schema.GroupKind]finding.Position) (*crd, error) {
	written, err := d.CRD()
	if err != nil {
		return nil, err
	}
	c := &crd{CRD: written}
	kind := constrain.KindOf(c.Def)
	_, hasDeclarations := declared[kind]
	_, hasLedger := c.Def.Annotations[ledger.Annotation]
	ledgerPath := ".metadata.annotations[" + ledger.Annotation + "]"
	switch {
	case !hasDeclarations && !hasLedger:
		return c, nil
	case !source.speaksFor(kind):
		c.report(Unmatched.At(d.KeyPosition(ledgerPath), fmt.Sprintf("%s was patched before, but its kind is not in the Go packages", c.Def.Name),
			"Its constraints stay, since there is no telling whether they are still declared. Add its package to --from."))
		return c, nil
	}

	c.stored = d.JSON
	if c.document, err = yamltext.Decode(d.JSON); err != nil {
		return nil, err
	}
	edits, err := ledger.Undo(c.document)
	if err != nil {
		return nil, &manifest.Error{Position: d.KeyPosition(ledgerPath), Err: fmt.Errorf(
			"cannot tell which constraints of %s are Namesake's, because the annotation %s cannot be read: %w; "+
				"restore it, or remove it together with the constraints that it lists", c.Def.Name, ledger.Annotation, err)}
	}
	for _, edit := range edits {
		c.reportEdit(edit)
	}
	undone := *d
	if undone.JSON, err = json.Marshal(c.document); err != nil {
		return nil, err
	}
	c.CRD, err = undone.CRD()
	return c, err
}

func (c *crd) report(f finding.Finding) {
	f.CRD = c.Def.Name
	c.findings = append(c.findings, f)
}

func (c *crd) reportEdit(d ledger.EditedEntry) {
	field := d.Field.String()
	if len(d.Field) == 0 {
		field = "the root"
	}
	message := fmt.Sprintf("what Namesake put in %s of %s (%s) has been edited", d.Keyword, field, d.Version)
	help := "There is no telling it from your own work now, so it stays, whatever becomes of the declaration."
	if d.Keyword == "" {
		message = fmt.Sprintf("%s of %s, which Namesake had constrained, is gone", field, d.Version)
		help = "If it was renamed or moved, the old constraints went with it and now count as yours: remove them by hand."
	}
	f := Edited.At(c.KeyPosition(d.Path), message, help)
	f.Version, f.Path = d.Version, d.Path
	c.report(f)
}

func (c *crd) input(source Source) solve.Input {
	if c.document == nil {
		return solve.Input{CRD: c.Def}
	}
	versions, findings := source.versions(c.Def)
	c.findings = append(c.findings, findings...)
	for i, version := range c.Def.Spec.Versions {
		if v := versions[version.Name]; v.Position.File == "" && len(v.Declarations) == 0 {
			v.Position = c.Position(fmt.Sprintf(".spec.versions[%d].name", i))
			versions[version.Name] = v
		}
	}
	return solve.Input{CRD: c.Def, Versions: versions}
}

// amend leaves document nil unless it then differs from what is stored.
func (c *crd) amend(solved emit.Output, maxDescLen *int) (warnings []finding.Finding, err error) {
	if c.document == nil {
		return nil, nil
	}
	if solved.Changed {
		if maxDescLen == nil && generatedWithoutDescriptions(c.Def) {
			maxDescLen = new(0)
		}
		before := constrain.AppliedSize(c.document)
		if err := constrain.Apply(c.document, c.Def, solved.CRD, maxDescLen); err != nil {
			return nil, err
		}
		warnings = refusal.GrownPastApply(solved.Position(), c.Def.Name, before, constrain.AppliedSize(c.document))
	}
	stored, err := yamltext.Decode(c.stored)
	if reflect.DeepEqual(stored, c.document) {
		c.document = nil
	}
	return warnings, err
}

// generatedWithoutDescriptions recognises crd:maxDescLen=0, without which controller-gen always describes apiVersion.
func generatedWithoutDescriptions(def *apiextensionsv1.CustomResourceDefinition) bool {
	_, generated := def.Annotations["controller-gen.kubebuilder.io/version"]
	for _, v := range def.Spec.Versions {
		if v.Schema == nil || v.Schema.OpenAPIV3Schema == nil {
			return false
		}
		apiVersion, ok := v.Schema.OpenAPIV3Schema.Properties["apiVersion"]
		generated = generated && ok && apiVersion.Description == ""
	}
	return generated
}
