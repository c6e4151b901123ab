package crdtest

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/schema"
	"github.com/namesake/namesake/internal/validate"
	"github.com/namesake/namesake/internal/yaml/manifest"
)

// UntestedRule is a CEL rule that no test case breaks.
var UntestedRule = finding.Rule{
	ID: "untested-rule", Severity: finding.Note,
	Summary: "No test case makes this CEL rule fail.",
	Doc: "It is reported with --coverage. A rule that has never refused anything may not do what its author meant.\n\n" +
		"Write a case that breaks it, or let \"namesake test --generate\" write one, and read what it wrote. " +
		"To require a case for every rule, set this rule's severity to error in .namesake.yaml.",
}

// Coverage knows which of the CEL rules of the served versions have refused a write. It is safe for concurrent use.
//
// The server's errors do not say which rule they come from, and two rules may have one message. So a refused write is
// sent once more, to a copy of the CRD in which each rule's message is its number.
type Coverage struct {
	server   kube.Version
	rules    []*rule
	versions map[[2]string]*numberedVersion
}

// rule is a CEL rule, with all the places to which a shared type has brought it.
type rule struct {
	apiextensionsv1.ValidationRule
	number int
	places []place
	tested atomic.Bool
}

type place struct {
	version *numberedVersion
	node    *schema.Node
	// index is the rule's in the node's x-kubernetes-validations.
	index int
}

// numberedVersion is a served version, in a copy of its CRD whose rules have numbers for messages.
type numberedVersion struct {
	crd *apiextensionsv1.CustomResourceDefinition
	*apiextensionsv1.CustomResourceDefinitionVersion
	origin manifest.Origin
	// source leads to the version's schema in the manifest.
	source   string
	admitter func() (*admission.Admitter, error)
}

// ruleKey is equal for the copies of a rule in a shared type. A schema has no names of types, so its fields stand for one.
type ruleKey struct{ rule, message, messageExpression, nodeType, fields string }

// NewCoverage returns the coverage before any test has run.
func NewCoverage(crds *validate.Catalog, server kube.Version) (*Coverage, error) {
	definitions, err := crds.Definitions()
	c := &Coverage{server: server, versions: map[[2]string]*numberedVersion{}}
	known := map[ruleKey]*rule{}
	for _, definition := range definitions {
		crd := *definition.Def
		crd.Spec.Versions = slices.Clone(crd.Spec.Versions)
		for i := range crd.Spec.Versions {
			version := &numberedVersion{
				crd: &crd, CustomResourceDefinitionVersion: &crd.Spec.Versions[i],
				origin: definition.Origin, source: fmt.Sprintf(".spec.versions[%d].schema.openAPIV3Schema", i),
			}
			version.admitter = sync.OnceValues(func() (*admission.Admitter, error) { return admission.New(&crd, version.Name, server) })
			if version.Served {
				c.versions[[2]string{crd.Name, version.Name}] = version
				c.number(version, known)
			}
		}
	}
	return c, err
}

// number lists the rules of a version, and replaces its schema with one in which their messages are their numbers.
func (c *Coverage) number(version *numberedVersion, known map[ruleKey]*rule) {
	numbered := schema.OfVersion(version.CustomResourceDefinitionVersion)
	for node := range schema.Root(numbered).WithRules() {
		validations := slices.Clone(node.XValidations)
		for i, v := range validations {
			key := ruleKey{v.Rule, v.Message, v.MessageExpression, node.Type, strings.Join(slices.Sorted(maps.Keys(node.Properties)), " ")}
			if known[key] == nil {
				known[key] = &rule{ValidationRule: v, number: len(c.rules)}
				c.rules = append(c.rules, known[key])
			}
			known[key].places = append(known[key].places, place{version, node, i})
			// With the reason FieldValueDuplicate, the server would leave the message out.
			validations[i].Message, validations[i].MessageExpression, validations[i].Reason = fmt.Sprintf("<rule %d>", known[key].number), "", nil
		}
		numbered = schema.Edited(numbered, node.Path, func(props *schema.Props) { props.XValidations = validations })
	}
	version.Schema = &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: numbered}
}

var ruleNumber = regexp.MustCompile(`<rule (\d+)>$`)

// record marks the rules that refuse a request.
func (c *Coverage) record(endpoint *validate.Endpoint, req request) error {
	admitter, err := c.versions[[2]string{endpoint.CRD.Name, endpoint.Version.Name}].admitter()
	if err != nil {
		return err
	}
	for _, refusal := range req.sendTo(admitter).Errors {
		if match := ruleNumber.FindStringSubmatch(refusal.Detail); match != nil {
			if number, err := strconv.Atoi(match[1]); err == nil && number < len(c.rules) {
				c.rules[number].tested.Store(true)
			}
		}
	}
	return nil
}

func (c *Coverage) untested() []*rule {
	return slices.DeleteFunc(slices.Clone(c.rules), func(r *rule) bool { return r.tested.Load() })
}

// Counts returns the number of rules, and of those that have refused a write.
func (c *Coverage) Counts() (rules, tested int) {
	return len(c.rules), len(c.rules) - len(c.untested())
}

// Findings returns one for each rule that has refused no write.
func (c *Coverage) Findings() []finding.Finding {
	var findings []finding.Finding
	for _, r := range c.untested() {
		findings = append(findings, r.finding("no test case breaks", ""))
	}
	return findings
}

func (r *rule) finding(what, help string) finding.Finding {
	first := r.places[0]
	path := fmt.Sprintf("%s%s.x-kubernetes-validations[%d].rule", first.version.source, first.node.Source(), first.index)
	f := UntestedRule.At(first.version.origin.Position(path), fmt.Sprintf("%s the rule on %s: %s", what, first.subject(), r.summary()), help)
	f.CRD, f.Version, f.Path = first.version.crd.Name, first.version.Name, path
	f.Fingerprint = finding.Fingerprint(f.Rule, f.CRD, first.node.Path.String(), r.Rule)
	return f
}

// subject names the kind and the field, as in "Widget spec.size".
func (p place) subject() string {
	return strings.TrimSpace(p.version.crd.Spec.Names.Kind + " " + p.node.Path.Dotless())
}

// summary is the rule's message or, without one, its text, on one line.
func (r *rule) summary() string { return strings.Join(strings.Fields(cmp.Or(r.Message, r.Rule)), " ") }
