package derive

import (
	"go/types"
	"slices"
	"strings"
)

// A model stands in for a function of another module, whose body is not loaded. It returns nil to decline.
type model func(m *machine, in invocation) value

// models is filled by init, because the models call back into the code that consults it.
var models = map[string]model{}

func register(do model, names ...string) {
	for _, name := range names {
		models[name] = do
	}
}

// external calls a function of another module.
func (m *machine) external(in invocation) value {
	for _, do := range []model{models[in.name], (*machine).deepCopy, (*machine).accessor, (*machine).applyConfiguration, (*machine).client, (*machine).checksum, (*machine).byShape} {
		if do == nil {
			continue
		}
		if v := do(m, in); v != nil {
			return v
		}
	}
	return m.unknownCall(in)
}

// nothing is the result of a model of a function that returns nothing of interest.
func (m *machine) nothing(in invocation) value {
	return m.unknownResult(in.result, func(t types.Type) *symbol { return m.outside(t, unnamed) })
}

func firstArgument(_ *machine, in invocation) value { return in.args[0] }

func init() {
	register(firstArgument,
		"strings.Clone", "strings.TrimSpace", "slices.Clone", "slices.Clip", "slices.Grow", "slices.Compact", "slices.CompactFunc",
		"slices.Values", "slices.Collect", "slices.Sorted", "slices.SortedFunc", "slices.DeleteFunc", "github.com/samber/lo.Uniq")
	register((*machine).nothing,
		"sort.Slice", "sort.SliceStable", "sort.Strings", "slices.Sort", "slices.SortFunc", "slices.SortStableFunc",
		"slices.ContainsFunc", "slices.IndexFunc", "reflect.DeepEqual")
	register(func(m *machine, in invocation) value {
		if lists, ok := m.arguments(in.args[0]); ok {
			return m.appendLists(lists...)
		}
		return nil
	}, "slices.Concat")
	register(firstArgument, "reflect.ValueOf")
	register(func(m *machine, in invocation) value {
		return m.each(in.args[0], func(t term) value {
			if b, ok := t.(boxed); ok {
				return only(m.equal(b.inner, zero(b.typ)))
			}
			return only(m.fresh())
		})
	}, "reflect.Value.IsZero")
	register(func(m *machine, in invocation) value { return m.appendLists(in.args[0], in.args[2]) }, "slices.Insert")
	register(func(m *machine, in invocation) value {
		m.eachMap(in.args[0], func(t *table) { m.copyMap(t, in.args[1]) })
		return m.nothing(in)
	}, "maps.Copy", "golang.org/x/exp/maps.Copy")
	register(func(m *machine, in invocation) value {
		t := m.newMap(in.result)
		m.copyMap(t, in.args[0])
		return only(t)
	}, "maps.Clone", "golang.org/x/exp/maps.Clone")
	register((*machine).mapItems, "maps.Keys", "maps.Values", "golang.org/x/exp/maps.Keys", "golang.org/x/exp/maps.Values",
		"github.com/samber/lo.Keys", "github.com/samber/lo.Values")
	register(func(m *machine, in invocation) value {
		m.visit(in.args[0], func(dst term) {
			if p, ok := m.asPointer(dst); ok && isStringMap(p.elemType()) {
				t := m.newMap(p.elemType())
				m.copyMap(t, m.read(p))
				m.copyMap(t, in.args[1])
				m.eachMap(m.read(p), func(old *table) { m.useMap(only(t), old.use) })
				m.write(p, only(t))
			}
		})
		return nil
	}, "dario.cat/mergo.Merge", "github.com/imdario/mergo.Merge")
	register(func(m *machine, in invocation) value {
		values, ok := m.arguments(in.args[0])
		if !ok || len(values) == 0 || !isString(in.result) {
			return nil
		}
		result := values[len(values)-1]
		for _, v := range slices.Backward(values[:len(values)-1]) {
			fallback := result
			result = m.each(v, func(t term) value { return m.choose(m.nonEmpty(t), only(t), fallback) })
		}
		return result
	}, "cmp.Or", "github.com/samber/lo.CoalesceOrEmpty")
	register(func(m *machine, in invocation) value {
		return m.each(in.args[0], func(t term) value { return m.choose(t, in.args[1], in.args[2]) })
	}, "github.com/samber/lo.Ternary")
}

// choose returns yes while the condition holds, and no otherwise.
func (m *machine) choose(condition term, yes, no value) value {
	l, holds := m.truth(condition)
	switch {
	case l == 0 && holds, m.path.has(l):
		return yes
	case l == 0, m.path.has(-l):
		return no
	}
	return m.join(slices.Concat(yes.under(m.assume(nil, l)), no.under(m.assume(nil, -l))))
}

func (m *machine) mapItems(in invocation) value {
	container := in.signature.Params().At(0).Type()
	if _, variadic := container.Underlying().(*types.Slice); variadic {
		in.args[0], container = m.load(m.itemAt(m.listOf(in.args[0]), nil)), elemType(container)
	}
	mapType, ok := container.Underlying().(*types.Map)
	if !ok {
		return nil
	}
	l := &list{}
	for _, p := range m.pairs(in.args[0]) {
		// The order of a map is not known, so no position in the list is.
		cell := m.newCell(mapType.Key(), p.key)
		if in.method == "Values" {
			cell = m.newCell(mapType.Elem(), p.value)
		}
		l.items = append(l.items, item{p.guard.and(m.repetition()), cell})
	}
	return only(l)
}

var pointerPackages = []string{"k8s.io/utils/ptr.", "k8s.io/utils/pointer.", "knative.dev/pkg/ptr.", "github.com/samber/lo.ToPtr", "github.com/samber/lo.FromPtr", "github.com/aws/aws-sdk-go"}

// byShape models the families of small helpers whose signature says what they do.
func (m *machine) byShape(in invocation) value {
	params := in.signature.Params()
	if in.receiver != nil || params.Len() == 0 {
		return nil
	}
	first := params.At(0).Type()
	if slices.ContainsFunc(pointerPackages, func(prefix string) bool { return strings.HasPrefix(in.name, prefix) }) {
		switch elem := pointee(first); {
		case params.Len() == 1 && pointee(in.result) != nil && types.Identical(pointee(in.result), first):
			return only(m.newCell(first, in.args[0]))
		case elem != nil && types.Identical(elem, in.result):
			fallback := only(zero(elem))
			if params.Len() == 2 {
				fallback = in.args[1]
			}
			return m.deref(in.args[0], fallback)
		}
	}
	if isStringMap(in.result) && (isStringMap(first) || in.signature.Variadic() && isStringMap(elemType(first))) {
		// Every library has its own function to merge labels.
		merged := m.newMap(in.result)
		merged.open = true
		for i, arg := range in.args {
			if isStringMap(params.At(i).Type()) {
				m.copyMap(merged, arg)
			} else if isStringMap(elemType(params.At(i).Type())) {
				for _, item := range m.listOf(arg).items {
					m.copyMap(merged, m.read(item.at))
				}
			}
		}
		return only(merged)
	}
	return nil
}

func (m *machine) deref(address, fallback value) value {
	return m.each(address, func(t term) value {
		v := m.load(only(t))
		if r, ok := sole[*record](fallback); ok && isConstant(r) && v != nil {
			// The fields of an empty struct are as unset as those of an absent one.
			return v
		}
		return m.choose(m.negate(m.equal(t, null{})), v, fallback)
	})
}

func (m *machine) deepCopy(in invocation) value {
	if in.receiver == nil || !strings.HasPrefix(in.method, "DeepCopy") {
		return nil
	}
	if in.method == "DeepCopyInto" && len(in.args) == 2 {
		m.visit(in.args[1], func(t term) {
			if p, ok := m.asPointer(t); ok && pointee(in.receiver) != nil {
				m.write(p, m.load(in.args[0]))
			}
		})
		return m.nothing(in)
	}
	elem := pointee(in.receiver)
	if elem == nil {
		return in.args[0]
	}
	v := m.each(in.args[0], func(t term) value {
		if p, ok := m.asPointer(t); ok {
			clone := m.newCell(elem, m.read(p))
			clone.object.lookedUp = p.object.lookedUp
			return only(clone)
		}
		return only(t)
	})
	if types.IsInterface(in.result) {
		return box(v, in.receiver)
	}
	return v
}
