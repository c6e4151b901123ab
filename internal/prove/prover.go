package prove

import (
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/prove/logic"
	"github.com/namesake/namesake/internal/schema"
)

// Prover answers questions about the writes to one version of a CRD. It is safe for concurrent use.
type Prover struct {
	*Endpoint
	// Schema is the version's schema in normal form. Questions name its checks.
	Schema  *canonical.Node
	schemas *encode.Schemas
}

// New returns the prover of a version that has a schema. The server's validation is compiled when it is first needed.
func New(crd *apiextensionsv1.CustomResourceDefinition, version *apiextensionsv1.CustomResourceDefinitionVersion, server kube.Version) *Prover {
	endpoint, root := &Endpoint{CRD: crd, Version: version, Server: server}, canonical.New(schema.OfVersion(version))
	return &Prover{Endpoint: endpoint, Schema: root, schemas: Compare(endpoint, endpoint, root, root).Schemas}
}

// WithSchema returns the prover of a CRD that has only this version, with another schema.
func (p *Prover) WithSchema(props *schema.Props) *Prover {
	crd, version := *p.CRD, *p.Version
	version.Storage, version.Schema = true, &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: props}
	crd.Spec.Versions, crd.Status = []apiextensionsv1.CustomResourceDefinitionVersion{version}, apiextensionsv1.CustomResourceDefinitionStatus{}
	return New(&crd, &crd.Spec.Versions[0], p.Server)
}

// NewHistory starts a sequence of writes to an object that does not exist yet.
func (p *Prover) NewHistory() *History { return &History{endpoint: p.Endpoint} }

// Question asks for a create or an update.
type Question struct {
	// Goal tells the solver what to look for, among the writes that the schema accepts.
	Goal encode.Goal
	// Confirm has the server's code judge a candidate, which it must not change. It returns the steps that show
	// what is asked for, or nil. It alone decides what a smaller witness must still do.
	Confirm func(encode.Example) []finding.Step
	// SkipShrinking is for callers that will not show the witness.
	SkipShrinking bool
}

// Answer is what is known about a Question. If it is Confirmed, it has a witness and the steps that confirm it.
type Answer struct {
	Outcome Outcome
	encode.Example
	Steps []finding.Step
}

// Impossible reports whether it is proved that no write reaches the goal. It runs none of the server's validation.
func (p *Prover) Impossible(goal encode.Goal) bool { return p.schemas.Unreachable(goal) }

// Ask returns a proof, a confirmed witness, or Unknown.
func (p *Prover) Ask(q Question) Answer {
	if p.Impossible(q.Goal) {
		return Answer{Outcome: Impossible}
	}
	for example := range p.schemas.Examples(q.Goal) {
		for _, name := range exampleNames {
			var best Answer
			accept := func(candidate encode.Example) bool {
				steps := q.Confirm(candidate)
				if steps != nil {
					best = Answer{Outcome: Confirmed, Example: candidate, Steps: steps}
				}
				return steps != nil
			}
			if !accept(p.named(example, name)) {
				continue
			}
			if !q.SkipShrinking {
				shrink(best.Example, accept)
			}
			return best
		}
	}
	return Answer{}
}

// Submit makes the writes of an example, and returns the errors of the last one.
// ok is false if the server did not accept an earlier one, or dropped a field.
func (h *History) Submit(example encode.Example) (errs field.ErrorList, ok bool) {
	if example.Before != nil && !h.Write(example.Before).Accepted() {
		return nil, false
	}
	result := h.Write(example.Object)
	return result.Errors, len(result.Pruned) == 0
}

// Accepted returns the steps of an example if the server accepts them all, and otherwise nil.
func (p *Prover) Accepted(example encode.Example) []finding.Step {
	h := p.NewHistory()
	if errs, ok := h.Submit(example); !ok || len(errs) > 0 {
		return nil
	}
	return h.steps
}

// Value is the schema of one value, taken by itself. Questions about it are cheap, and what is impossible for it is
// impossible in any object. Values with equal digests get equal answers.
type Value struct {
	*canonical.Node
	schemas *encode.Schemas
}

// ValueOf returns the Value with this schema.
func ValueOf(n *canonical.Node) Value { return Value{n, &encode.Schemas{Old: n, New: n}} }

// ValueAt returns the Value at a path of the schema.
func (p *Prover) ValueAt(path schema.Path) Value {
	if len(path) == 0 {
		return Value{p.Schema, p.schemas}
	}
	value := ValueOf(p.Schema.At(path))
	value.schemas.Server = p.Server
	return value
}

// Admits says for each condition whether a value that passes all checks but the waived ones can meet it. It is never Confirmed.
func (v Value) Admits(conditions []encode.Condition, waived ...*canonical.Check) []Outcome {
	outcomes := make([]Outcome, len(conditions))
	for i, decided := range v.schemas.Decide(conditions, waived) {
		outcomes[i] = map[logic.Outcome]Outcome{logic.Impossible: Impossible, logic.Possible: Plausible, logic.Unknown: Unknown}[decided]
	}
	return outcomes
}
