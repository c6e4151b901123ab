package crdtest

import (
	"errors"
	"fmt"
	"maps"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/validate"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// cluster holds the objects that one file has stored.
type cluster struct {
	crds     *validate.Catalog
	coverage *Coverage
	objects  map[validate.Identity]map[string]any
}

// answer is what a client hears of a write. It is accepted if there are no refusals.
type answer struct {
	endpoint           *validate.Endpoint
	refusals, warnings []string
	// path is that of the first field that was refused.
	path string
	// hasUnknownField is set if that is why the write was refused.
	hasUnknownField bool
}

// finding returns a finding about the step that got this answer. The message continues the object's name.
func (a answer) finding(rule finding.Rule, s *step, position finding.Position, message, help string) finding.Finding {
	f := rule.At(position, fmt.Sprintf("%s %q %s", s.doc.Kind, s.doc.Name, message), help)
	f.CRD, f.Version = a.endpoint.CRD.Name, a.endpoint.Version.Name
	f.Fingerprint = finding.Fingerprint(f.Rule, f.CRD, string(s.doc.JSON))
	return f
}

// request is one write, as admission takes it. old is nil for a create.
type request struct {
	old, object map[string]any
	viaStatus   bool
}

func (r request) sendTo(admitter *admission.Admitter) admission.Result {
	switch {
	case r.old == nil:
		return admitter.Create(r.object)
	case r.viaStatus:
		return admitter.UpdateStatus(r.old, r.object)
	}
	return admitter.Update(r.old, r.object)
}

func (c *cluster) write(s *step) (answer, error) {
	endpoint, err := c.crds.EndpointOf(s.doc)
	if err != nil {
		return answer{}, err
	}
	object, err := s.doc.Object()
	if err != nil {
		return answer{}, err
	}
	object["apiVersion"], object["kind"] = s.doc.APIVersion, s.doc.Kind // The items of a typed list lack them.
	switch {
	case s.stored:
		c.objects[endpoint.Object] = object
		return answer{}, nil
	case s.create || s.doc.Name == "":
		delete(c.objects, endpoint.Object)
	}
	req := request{old: maps.Clone(c.objects[endpoint.Object]), object: object, viaStatus: s.viaStatus}
	if err := checkRequest(req, endpoint); err != nil {
		return answer{}, &manifest.Error{Position: s.doc.Position(".metadata.name"), Err: err}
	}
	if req.old != nil {
		req.old["apiVersion"] = s.doc.APIVersion
	}

	result := req.sendTo(endpoint.Admitter)
	a := answer{endpoint: endpoint, warnings: result.Warnings}
	switch {
	case len(result.Pruned) > 0:
		// kubectl asks for strict decoding, which ends the request before any validation.
		a.path, a.hasUnknownField = result.Pruned[0], true
		for _, field := range result.Pruned {
			a.refusals = append(a.refusals, fmt.Sprintf("unknown field %q", field))
		}
	case len(result.Errors) > 0:
		a.path = kube.FieldOf(result.Errors[0])
		for _, err := range result.Errors {
			a.refusals = append(a.refusals, err.Error())
		}
		if c.coverage != nil {
			err = c.coverage.record(endpoint, req)
		}
	case !s.viaStatus:
		for _, failure := range endpoint.PolicyFailures(req.old, result.Object) {
			if failure.Denies {
				a.refusals = append(a.refusals, failure.Message)
			} else {
				a.warnings = append(a.warnings, failure.Message)
			}
		}
	}
	if len(a.refusals) == 0 {
		c.objects[endpoint.Object] = result.Object
	}
	return a, err
}

// checkRequest finds the writes that a server would refuse whatever their content, so that a "want" would test nothing.
func checkRequest(req request, endpoint *validate.Endpoint) error {
	subresources := endpoint.Version.Subresources
	switch {
	case req.viaStatus && (subresources == nil || subresources.Status == nil):
		return fmt.Errorf(`%s has no status subresource: remove "# via: status"`, endpoint.CRD.Name)
	case req.viaStatus && req.old == nil:
		return errors.New("a write to /status needs a stored object: create this one in an earlier document")
	case req.old != nil && req.old["apiVersion"] != req.object["apiVersion"] && endpoint.ConvertsByWebhook:
		return fmt.Errorf("only the conversion webhook can turn the stored object into %s: write it at one version", req.object["apiVersion"])
	}
	return nil
}
