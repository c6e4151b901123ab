// Package validate says whether the server would accept custom resources.
//
// The steps and their order are package kube's. This package pairs each object with its CRD and its stored
// form, and finds the line at fault. Each rule has a file.
package validate

import (
	"cmp"
	"fmt"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/lint"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// Rules lists the rules of this package.
var Rules = []finding.Rule{
	InvalidObject, UnknownField, MissingCRD, InvalidStatus, UnqualifiedFinalizer, DuplicateFinalizer, DuplicateObject,
	ServerWarning, NoStoredObject, SkippedPolicy, lint.DuplicateKey,
}

// Options describe the cluster.
type Options struct {
	CRDs *Catalog
	// Stored may be nil. An object that it holds is checked as an update, and any other as a create.
	Stored   *Store
	Progress manifest.Progress
}

// Files checks the custom resources in the files, and counts them. With an error, it still returns the findings
// in what it could check.
func Files(files []*manifest.File, opts Options) (findings []finding.Finding, checked int, err error) {
	results, err := manifest.Map(files, opts.Progress, func(doc *manifest.Document) (result, bool, error) {
		if !opts.CRDs.isCustom(doc) {
			return result{}, false, nil
		}
		o := &object{doc: doc, kind: opts.CRDs.kindOf(doc)}
		err := o.check(opts)
		return result{doc.Origin, o.identity(), o.crdName(), o.updated, o.findings}, err == nil, err
	})
	for _, r := range results {
		findings = append(findings, r.findings...)
	}
	findings = append(oncePerKind(findings), checkDuplicates(results)...)
	findings = append(findings, checkMatched(results, opts.Stored)...)
	findings = append(findings, opts.CRDs.policies.skipped...)
	finding.Sort(findings)
	return findings, len(results), err
}

// result is what is kept of an object.
type result struct {
	origin   manifest.Origin
	identity identity
	crd      string
	updated  bool
	findings []finding.Finding
}

// identity is equal for documents that are the same object in a cluster, whatever their version.
type identity struct{ group, kind, namespace, name string }

// object is one custom resource while it is being checked.
type object struct {
	doc *manifest.Document
	// kind is nil if no CRD defines it.
	kind     *kind
	updated  bool
	findings []finding.Finding
}

func (o *object) check(opts Options) error {
	for _, f := range lint.DuplicateKeys(o.doc) {
		o.add(f)
	}
	if !checkKnown(o, opts.CRDs) {
		return nil
	}
	admitter, err := o.kind.admitter(versionOf(o.doc))
	if err != nil {
		return err
	}
	content, err := o.doc.Object()
	if err != nil {
		return err
	}
	content["apiVersion"], content["kind"] = o.doc.APIVersion, o.doc.Kind // The items of a typed list lack them.
	old, err := opts.Stored.formOf(o)
	if err != nil {
		return err
	}
	var answer admission.Result
	if o.updated = old != nil; o.updated {
		answer = admitter.Update(old, content)
	} else {
		answer = admitter.Create(content)
	}
	reportUnknown(o, answer.Pruned)
	reportRefusal(o, answer.Errors)
	reportWarnings(o, content, answer.Warnings)
	opts.CRDs.policies.check(o, admitter, old, answer)
	checkStatus(o, admitter, content, answer)
	return nil
}

func (o *object) identity() identity {
	id := identity{groupOf(o.doc), o.doc.Kind, cmp.Or(o.doc.Namespace, metav1.NamespaceDefault), o.doc.Name}
	if o.kind != nil && !o.kind.namespaced {
		id.namespace = ""
	}
	return id
}

// crdName is Kind.group for a CRD that is missing, since its plural is unknown.
func (o *object) crdName() string {
	if o.kind != nil {
		return o.kind.crdName
	}
	return o.doc.Kind + "." + groupOf(o.doc)
}

// title names the object as kubectl's errors do, with its namespace if it states one.
func (o *object) title() string {
	switch {
	case o.doc.Name == "":
		return o.doc.Kind
	case o.doc.Namespace == "":
		return fmt.Sprintf("%s %q", o.doc.Kind, o.doc.Name)
	}
	return fmt.Sprintf("%s %q", o.doc.Kind, o.doc.Namespace+"/"+o.doc.Name)
}

// report adds a finding at a path of the object, and returns it until the next call.
func (o *object) report(rule finding.Rule, path, message, help string) *finding.Finding {
	// What concerns the whole object, as a root rule does, is shown at the line that says which object it is.
	f := rule.At(o.doc.Position(cmp.Or(path, ".metadata.name")), o.title()+": "+message, help)
	f.Path = path
	return o.add(f)
}

func (o *object) add(f finding.Finding) *finding.Finding {
	f.CRD, f.Version = o.crdName(), versionOf(o.doc)
	f.Fingerprint = finding.Fingerprint(f.Rule, f.CRD, o.doc.Namespace, o.doc.Name, f.Path, f.Message)
	o.findings = append(o.findings, f)
	return &o.findings[len(o.findings)-1]
}
