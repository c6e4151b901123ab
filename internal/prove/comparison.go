package prove

import (
	"cmp"
	"reflect"
	"slices"
	"sync"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

// Comparison asks for writes that one CRD accepts, and that another treats differently. It is safe for concurrent use.
type Comparison struct {
	*encode.Schemas
	OldEndpoint, NewEndpoint *Endpoint
	// wideObjects holds, by path, a function that returns the *wideObject there.
	wideObjects sync.Map
}

// Compare returns the comparison of two endpoints, whose schemas have these normal forms.
func Compare(old, next *Endpoint, oldSchema, newSchema *canonical.Node) *Comparison {
	return &Comparison{OldEndpoint: old, NewEndpoint: next, Schemas: &encode.Schemas{
		Old: oldSchema, New: newSchema,
		APIVersion: old.CRD.Spec.Group + "/" + old.Version.Name, Kind: old.CRD.Spec.Names.Kind, StatusApart: old.hasStatusSubresource(), Server: old.Server,
	}}
}

// Effect is a set of ways in which the new CRD can treat a write differently.
type Effect int

// The effects.
const (
	// Refused means that the new CRD refuses the write.
	Refused Effect = 1 << iota
	// Altered means that it stores another value.
	Altered
)

// Claim says that some write, which the old CRD accepts, fares differently under the new one.
type Claim struct {
	// Goal describes the object.
	Goal encode.Goal
	// Edit, if set, turns an object that reaches the goal into the request to send.
	Edit func(object map[string]any)
	// At is where the object fares differently, and Effect is how. Any one of the effects will do.
	At     schema.Path
	Effect Effect
	// Check is what must refuse the object. If it is nil, any error at or below At will do.
	Check *canonical.Check
	// SkipStatus keeps a status from being written through its subresource.
	SkipStatus bool
}

// Difference is the witness of a Claim.
type Difference struct {
	// Example is the write: a create of Object, or an update from Before.
	encode.Example
	// Steps are the requests that make the write, with the new CRD's answers.
	Steps []finding.Step
	// Refusal is the new CRD's error. Masked is set if other errors keep the server from getting to it.
	Refusal *field.Error
	Masked  bool
	// Stranded is set if the new CRD refuses in the same way a write that changes only the stored object's metadata.
	Stranded bool
	// Without a Refusal, Was and Is hold what is read back at the claim's place. Pruned is a field there that is dropped, or "".
	Was, Is []any
	Pruned  string
	// Stored is the object as the old CRD holds it before an update, or after a create.
	Stored map[string]any
}

// Replaced returns the object that the last of the steps replaces, or nil if that is a create.
func (d *Difference) Replaced() map[string]any {
	if d.Before != nil || len(d.Steps) < 2 {
		return d.Before
	}
	return d.Steps[len(d.Steps)-2].Object
}

// Impossible reports whether it is proved that no write bears out the claim. It runs none of the server's validation.
func (c *Comparison) Impossible(claim Claim) bool {
	narrowed, _ := c.narrow(claim)
	return narrowed.Unreachable(claim.Goal)
}

// InStatus reports whether a claim is about a value that is written through the status subresource.
func (c *Comparison) InStatus(claim Claim) bool {
	return c.StatusApart && claim.At.HasPrefix(schema.Properties("status"))
}

// Witness returns nil if the search finds none. The error says why a server could not work with one of the CRDs.
func (c *Comparison) Witness(claim Claim) (*Difference, error) {
	if err := cmp.Or(c.OldEndpoint.compile(), c.NewEndpoint.compile()); err != nil {
		return nil, err
	}
	if narrowed, wide := c.narrow(claim); wide != nil && cmp.Or(narrowed.OldEndpoint.compile(), narrowed.NewEndpoint.compile()) == nil {
		found := narrowed.completeWitness(claim)
		if found == nil {
			return nil, nil
		}
		if widened := wide.widen(claim, found); widened != nil {
			return widened, nil
		}
	}
	return c.completeWitness(claim), nil
}

// completeWitness searches for a witness, and adds what becomes of it once it is stored.
func (c *Comparison) completeWitness(claim Claim) *Difference {
	found := c.search(claim)
	if found == nil {
		return nil
	}
	if found.Refusal != nil {
		touched := c.NewEndpoint.served.Update(found.Stored, Relabelled(found.Stored))
		found.Stranded = claim.refusalAmong(touched.Errors) != nil
	}
	c.completeSteps(claim, found)
	return found
}

// completeSteps makes the steps of a witness such that they can be sent as they are.
func (c *Comparison) completeSteps(claim Claim, found *Difference) {
	last := found.Steps[len(found.Steps)-1]
	if c.InStatus(claim) && !claim.SkipStatus && last.Subresource == "" && found.Object["status"] != nil && !last.Accepted {
		// The new CRD refuses the object before its status is written, so it must have been stored under the old one.
		stored := found.Before
		if stored == nil {
			stored = withoutStatus(found.Object)
		}
		afterUpgrade := History{endpoint: c.NewEndpoint, steps: []finding.Step{{Object: stored, Accepted: true, Stored: true}}}
		afterUpgrade.record(found.Object, "status", c.NewEndpoint.served.UpdateStatus(stored, found.Object))
		found.Steps = afterUpgrade.steps
	} else if found.Before != nil {
		// Where the new CRD takes the first object too, the steps need no upgrade in their middle.
		fresh := History{endpoint: c.NewEndpoint}
		if fresh.Write(found.Before).Accepted() && reflect.DeepEqual(fresh.stored, found.Stored) {
			found.Steps = append(fresh.steps, found.Steps[1:]...)
		}
	}
	if last := &found.Steps[len(found.Steps)-1]; found.Refusal != nil && !found.Masked {
		last.Message = cmp.Or(found.Refusal.Detail, found.Refusal.Type.String())
	}
}

// RefusesUpdate reports whether the old CRD accepts an update of a witness, and the new one refuses it as claimed.
func (c *Comparison) RefusesUpdate(claim Claim, stored, updated map[string]any) bool {
	return c.OldEndpoint.served.Update(stored, updated).Accepted() && claim.refusalAmong(c.NewEndpoint.served.Update(stored, updated).Errors) != nil
}

// search prefers a witness that is not masked, but settles for the first masked one once it has seen two.
func (c *Comparison) search(claim Claim) *Difference {
	var masked *Difference
	for example := range c.Examples(claim.Goal) {
		found := c.confirmAndShrink(claim, example)
		switch {
		case found == nil:
		case !found.Masked:
			return found
		case masked != nil:
			return masked
		default:
			masked = found
		}
	}
	return masked
}

func (c *Comparison) confirmAndShrink(claim Claim, example encode.Example) *Difference {
	if claim.Edit != nil {
		claim.Edit(example.Object)
	}
	for _, name := range exampleNames {
		best := c.confirm(claim, c.OldEndpoint.named(example, name))
		if best == nil {
			continue
		}
		shrink(best.Example, func(smaller encode.Example) bool {
			found := c.confirm(claim, smaller)
			if !best.isMatchedBy(found) {
				return false
			}
			best = found
			return true
		})
		return best
	}
	return nil
}

// isMatchedBy reports whether other is a witness of the same thing, and no less direct.
func (d *Difference) isMatchedBy(other *Difference) bool {
	switch {
	case other == nil || (d.Refusal == nil) != (other.Refusal == nil):
		return false
	case d.Masked != other.Masked:
		return d.Masked
	}
	return d.Refusal == nil || d.Refusal.Type == other.Refusal.Type && d.Refusal.Detail == other.Refusal.Detail
}

// confirm returns nil unless the old CRD accepts the example and the new one treats it as claimed.
func (c *Comparison) confirm(claim Claim, example encode.Example) *Difference {
	old := History{endpoint: c.OldEndpoint}
	if example.Before != nil && !old.Write(example.Before).Accepted() {
		return nil
	}
	before := old.stored
	old.skipStatus = claim.SkipStatus
	if !old.Write(example.Object).Accepted() {
		return nil
	}
	found := &Difference{Example: example, Stored: old.stored}
	next := History{endpoint: c.NewEndpoint, stored: before, skipStatus: claim.SkipStatus}
	if before != nil {
		found.Stored = before
		next.steps = []finding.Step{{Object: before, Accepted: true, Stored: true}}
	}
	result := next.Write(example.Object)
	found.Steps = next.steps
	if claim.Effect&Refused != 0 {
		found.Refusal, found.Masked = c.refusal(claim, before, example.Object, result.Errors)
	}
	if found.Refusal != nil || claim.Effect&Altered != 0 && c.recordAlteration(found, claim, old.stored, result) {
		return found
	}
	return nil
}

// refusal returns the error that the claim is about. If it is not among errs, the server's answer to the write,
// it looks for the error in the validation that the server skipped because of them, and calls it masked.
func (c *Comparison) refusal(claim Claim, before, object map[string]any, errs field.ErrorList) (err *field.Error, masked bool) {
	if err := claim.refusalAmong(errs); err != nil || len(errs) == 0 {
		return err, false
	}
	server := c.NewEndpoint.served
	if claim.Check != nil && claim.Check.Keyword == canonical.Rule && slices.ContainsFunc(errs, kube.RulesSkipped) {
		err = claim.refusalAmong(server.RuleErrors(before, server.Read(object).Object))
	}
	if err == nil && c.InStatus(claim) {
		// The new CRD would not have created the object, but finds it stored.
		if before == nil {
			before = withoutStatus(object)
		}
		err = claim.refusalAmong(server.UpdateStatus(before, object).Errors)
	}
	return err, err != nil
}

// recordAlteration reports whether the new CRD's result holds other values at the claim's place than the old CRD stored.
func (c *Comparison) recordAlteration(found *Difference, claim Claim, oldStored map[string]any, result admission.Result) bool {
	newStored := result.Object
	if newStored == nil {
		return false
	}
	if len(result.Errors) > 0 && c.InStatus(claim) && !claim.SkipStatus {
		// The refusal kept the status from being written.
		newStored = c.NewEndpoint.served.Read(found.Object).Object
	}
	found.Was, found.Is = claim.At.Values(oldStored), claim.At.Values(newStored)
	if i := slices.IndexFunc(result.Pruned, pathMatcher(claim.At)); i >= 0 {
		found.Pruned = result.Pruned[i]
	}
	if c.OldEndpoint.CRD.Spec.PreserveUnknownFields {
		return !reflect.DeepEqual(found.Was, found.Is)
	}
	// A default for a field that is new is no alteration.
	return !reflect.DeepEqual(claim.At.Values(c.Old.Kept(oldStored)), claim.At.Values(c.Old.Kept(newStored)))
}
