package prove

import (
	"maps"
	"slices"
	"sync"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
	"github.com/namesake/namesake/internal/schema"
)

// The solver and the server both take time for every field of an object. Where many fields of one object have changed,
// that would make a comparison quadratic. So a claim about one of them is settled on schemas that are narrowed to it,
// and to the fields that some check ties to others. The required fields that were left out are filled in afterwards.

// minChangedFields is how many fields of an object must have changed for its claims to be narrowed.
const minChangedFields = 32

// wideObject is an object with many changed fields.
type wideObject struct {
	whole *Comparison
	path  schema.Path
	// tied are the fields that every narrowed schema keeps.
	tied []string
	// oldChecks and newChecks are the object's own, with those that require a field by its name, and the others under "".
	oldChecks, newChecks map[string][]*canonical.Check
	filler               func() filler
}

// filler has values for the required fields that are not tied.
type filler struct {
	values map[string]any
	// passesOld and passesNew say whether each whole CRD has accepted an object with these values.
	passesOld, passesNew bool
}

// narrow returns the comparison that settles a claim: a narrowed one with its wide object, or c itself and nil.
func (c *Comparison) narrow(claim Claim) (*Comparison, *wideObject) {
	path := claim.At
	if claim.Check != nil && claim.Check.Keyword == canonical.Required {
		path = path.Field(claim.Check.Text)
	}
	for depth, step := range slices.Backward(path) {
		find, _ := c.wideObjects.LoadOrStore(path[:depth].String(), sync.OnceValue(func() *wideObject { return c.wideObjectAt(path[:depth]) }))
		if wide := find.(func() *wideObject)(); wide != nil && !step.IsEach() {
			return wide.narrowedTo(step.Name), wide
		}
	}
	return c, nil
}

// wideObjectAt returns nil unless many fields of the object at path have changed, and they can be judged apart.
func (c *Comparison) wideObjectAt(path schema.Path) *wideObject {
	old, next := c.Old.At(path), c.New.At(path)
	if old == nil || next == nil || old.Type != "object" || next.Type != "object" || len(old.Names)+len(next.Names) < minChangedFields || c.OldEndpoint.Storage != nil {
		return nil
	}
	w := &wideObject{whole: c, path: path, oldChecks: checksByField(old), newChecks: checksByField(next)}
	names := slices.Compact(slices.Sorted(slices.Values(slices.Concat(old.Names, next.Names))))
	changed := 0
	for _, name := range names {
		before, after := old.Fields[name], next.Fields[name]
		if before == nil || after == nil || before.Digest != after.Digest || len(w.oldChecks[name]) != len(w.newChecks[name]) {
			changed++
		}
	}
	if changed < minChangedFields {
		return nil
	}
	w.tied = []string{"apiVersion", "kind", "metadata", "status"}
	if !w.tie(c.OldEndpoint, c.Old, names) || !w.tie(c.NewEndpoint, c.New, names) {
		return nil
	}
	w.filler = sync.OnceValue(w.findFiller)
	return w
}

func checksByField(n *canonical.Node) map[string][]*canonical.Check {
	byField := map[string][]*canonical.Check{}
	for _, check := range n.Checks {
		name := ""
		if check.Keyword == canonical.Required && n.Fields[check.Text] != nil {
			name = check.Text
		}
		byField[name] = append(byField[name], check)
	}
	return byField
}

// tie adds the fields that the checks of the object and of its ancestors read. It returns false if a check may read them all.
func (w *wideObject) tie(endpoint *Endpoint, root *canonical.Node, names []string) bool {
	for depth := range len(w.path) + 1 {
		written := schema.Root(schema.OfVersion(endpoint.Version)).At(w.path[:depth])
		if written == nil || len(written.AllOf) > 0 {
			return false
		}
		for _, check := range root.At(w.path[:depth]).Checks {
			switch check.Keyword {
			case canonical.Type, canonical.Required, canonical.MinItems, canonical.MaxItems:
			case canonical.Rule:
				rule, err := celexpr.Parse(check.Text)
				if err != nil {
					return false
				}
				w.tied = append(w.tied, slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !rule.DependsOn(w.path[depth:].Field(name)) })...)
			case canonical.Unique:
				if len(check.Keys) == 0 {
					return false
				}
				w.tied = append(w.tied, check.Keys...)
			default:
				return false
			}
		}
	}
	w.tied = slices.Compact(slices.Sorted(slices.Values(w.tied)))
	return len(w.tied) < len(names)/2
}

// narrowedTo returns the comparison in which the object has only its tied fields, and this one.
func (w *wideObject) narrowedTo(name string) *Comparison {
	kept := slices.Compact(slices.Sorted(slices.Values(append([]string{name}, w.tied...))))
	old, next := narrowNode(w.whole.Old, w.path, kept, w.oldChecks), narrowNode(w.whole.New, w.path, kept, w.newChecks)
	return Compare(w.narrowEndpoint(w.whole.OldEndpoint, old), w.narrowEndpoint(w.whole.NewEndpoint, next), old, next)
}

// narrowNode returns a copy of n in which the object at path has only the kept fields.
func narrowNode(n *canonical.Node, path schema.Path, kept []string, checks map[string][]*canonical.Check) *canonical.Node {
	narrowed := *n
	switch {
	case len(path) == 0:
		narrowed.Fields, narrowed.Names, narrowed.Checks = map[string]*canonical.Node{}, nil, slices.Clone(checks[""])
		for _, name := range kept {
			if n.Fields[name] != nil {
				narrowed.Fields[name], narrowed.Names = n.Fields[name], append(narrowed.Names, name)
				narrowed.Checks = append(narrowed.Checks, checks[name]...)
			}
		}
	case path[0].IsEach():
		narrowed.Element = narrowNode(n.Element, path[1:], kept, checks)
	default:
		narrowed.Fields = maps.Clone(n.Fields)
		narrowed.Fields[path[0].Name] = narrowNode(n.Fields[path[0].Name], path[1:], kept, checks)
	}
	return &narrowed
}

// narrowEndpoint returns a copy of an endpoint whose object has the fields that it has below the narrowed root.
func (w *wideObject) narrowEndpoint(e *Endpoint, root *canonical.Node) *Endpoint {
	object := root.At(w.path)
	crd, version := *e.CRD, *e.Version
	validation := *version.Schema
	validation.OpenAPIV3Schema = schema.Edited(validation.OpenAPIV3Schema, w.path, func(props *schema.Props) {
		all := props.Properties
		props.Properties, props.Required = map[string]schema.Props{}, nil
		for _, name := range object.Names {
			if property, declared := all[name]; declared {
				props.Properties[name] = property
			}
		}
		for _, check := range object.Checks {
			if check.Keyword == canonical.Required && !check.Implied {
				props.Required = append(props.Required, check.Text)
			}
		}
	})
	version.Schema = &validation
	crd.Spec.Versions = append(crd.Spec.Versions[:0:0], version)
	return &Endpoint{CRD: &crd, Version: &crd.Spec.Versions[0], Server: e.Server}
}

// findFiller finds a value for each required field by itself, and then sends them all through the whole CRDs once.
func (w *wideObject) findFiller() filler {
	f := filler{values: map[string]any{}}
	for _, name := range w.whole.Old.At(w.path).Names {
		if len(w.oldChecks[name]) == 0 || slices.Contains(w.tied, name) {
			continue
		}
		if values := w.path.Field(name).Values(w.narrowedTo(name).anyObjectWith(w.path)); len(values) > 0 {
			f.values[name] = values[0]
		}
	}
	if object := w.narrowedTo("").anyObjectWith(w.path); object != nil {
		object = f.fill(w.path, object)
		f.passesOld = (&History{endpoint: w.whole.OldEndpoint}).Write(object).Accepted()
		f.passesNew = (&History{endpoint: w.whole.NewEndpoint}).Write(object).Accepted()
	}
	return f
}

// anyObjectWith returns an object with a value at path that the old CRD accepts and, if it finds one, the new CRD too.
func (c *Comparison) anyObjectWith(path schema.Path) (found map[string]any) {
	// Where a field has only been tightened, what the new schema allows passes both.
	for _, source := range []*Comparison{c, Compare(c.NewEndpoint, c.OldEndpoint, c.New, c.Old)} {
		for example := range source.Examples(encode.At(path)) {
			object := c.OldEndpoint.named(encode.Example{Object: example.Object}, "").Object
			if !(&History{endpoint: c.OldEndpoint}).Write(object).Accepted() {
				continue
			}
			if (&History{endpoint: c.NewEndpoint}).Write(object).Accepted() {
				return object
			}
			if found != nil {
				break
			}
			found = object
		}
	}
	return found
}

// fill returns a copy of a resource in which the objects at path have the values that they lack.
func (f filler) fill(path schema.Path, resource map[string]any) map[string]any {
	if resource == nil || len(f.values) == 0 {
		return resource
	}
	resource = copyOf(encode.Example{Object: resource}).Object
	for _, value := range path.Values(resource) {
		if object, ok := value.(map[string]any); ok {
			own := maps.Clone(object)
			maps.Copy(object, f.values)
			maps.Copy(object, own)
		}
	}
	return resource
}

// widen turns a witness for narrowed schemas into one for the whole CRDs. It returns nil if that fails.
func (w *wideObject) widen(claim Claim, found *Difference) *Difference {
	f := w.filler()
	example := encode.Example{Object: f.fill(w.path, found.Object), Before: f.fill(w.path, found.Before)}
	// Other errors hide no refusal by a keyword, but they keep rules from running and later steps from being reached.
	isRefusedAnyway := len(found.Steps) == 1 && !found.Steps[0].Accepted && (claim.Check == nil || claim.Check.Keyword != canonical.Rule)
	if !f.passesOld || !f.passesNew && !isRefusedAnyway {
		confirmed := w.whole.confirm(claim, example)
		if confirmed != nil {
			confirmed.Stranded = found.Stranded
			w.whole.completeSteps(claim, confirmed)
		}
		return confirmed
	}
	found.Example, found.Stored = example, f.fill(w.path, found.Stored)
	for i := range found.Steps {
		found.Steps[i].Object = f.fill(w.path, found.Steps[i].Object)
	}
	return found
}
