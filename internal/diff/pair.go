package diff

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"strings"
	"sync"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// pair is the two sides of a CRD that has changed. Either may be nil.
type pair struct {
	old, next *side
	Options
	changes   []*change
	canonical map[*version]*canonical.Node
	// compileError is slow, and is asked for only to explain why a search has failed.
	compileError func() error
}

// side is one side of a CRD. Its definition has the server's defaults.
type side struct {
	*manifest.CRD
	// faults are the parts of the document that decoding has dropped.
	faults []manifest.Fault
	// hasWebhook is set if a webhook converts between its versions, by its own spec or by a patch.
	hasWebhook bool
	// storedVersions is as written. Only a CRD that was read from a cluster has it.
	storedVersions []string
}

// newPair returns nil if the spec has not changed. Labels and annotations mean nothing to the users of a CRD.
func newPair(name string, oldSet, newSet *Set, opts Options) (*pair, error) {
	old, next := oldSet.crds[name], newSet.crds[name]
	if old != nil && next != nil && old.APIVersion == next.APIVersion && bytes.Equal(old.Member("spec"), next.Member("spec")) &&
		oldSet.patchedWebhooks[name] == newSet.patchedWebhooks[name] {
		return nil, nil
	}
	oldSide, oldErr := oldSet.decode(name, opts.ReleaseNotes)
	newSide, newErr := newSet.decode(name, opts.ReleaseNotes)
	if err := errors.Join(oldErr, newErr); err != nil {
		return nil, err
	}
	p := &pair{old: oldSide, next: newSide, Options: opts, canonical: map[*version]*canonical.Node{}}
	p.compileError = sync.OnceValue(func() error {
		return cmp.Or(oldSide.compileError("old", opts.Server), newSide.compileError("new", opts.Server))
	})
	return p, nil
}

// compileError returns the first CEL rule that the server cannot compile, or nil. Such a rule refuses every object that reaches it.
func (s *side) compileError(label string, server kube.Version) error {
	for _, problem := range kube.ValidateCRD(s.Def, server) {
		if problem.Kind == kube.DoesNotCompile {
			headline, _, _ := strings.Cut(problem.Message, "\n")
			return fmt.Errorf("in the %s CRD, at %s: %s", label, s.Position(problem.Path), headline)
		}
	}
	return nil
}

// decode returns nil if the set has no such CRD. Without descriptions, each long one is only a digest, which is much faster.
func (s *Set) decode(name string, withDescriptions bool) (*side, error) {
	if !s.Has(name) {
		return nil, nil
	}
	document, faults := s.crds[name].Outline()
	if withDescriptions {
		document = s.crds[name]
	}
	crd, err := document.CRD()
	if err != nil {
		return nil, err
	}
	conversion := crd.Def.Spec.Conversion
	decoded := &side{
		CRD: crd, faults: faults, storedVersions: crd.Def.Status.StoredVersions,
		hasWebhook: s.patchedWebhooks[name] || conversion != nil && conversion.Strategy == apiextensionsv1.WebhookConverter,
	}
	crd.Def = kube.DefaultedCRD(crd.Def)
	return decoded, nil
}
