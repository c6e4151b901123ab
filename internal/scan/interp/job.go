package interp

import (
	"go/types"

	"github.com/namesake/namesake/internal/scan/gotypes"
)

// recordJob records the name of a Job. In indexed mode it also goes into the hostnames of the Pods, as NAME-INDEX.
func (m *Machine) recordJob(job Value, typ types.Type) {
	spec := m.Field(job, typ, "Spec")
	specType := gotypes.MemberType(typ, gotypes.FieldIndex(typ, "Spec"))
	isIndexed := m.Each(m.Field(spec, specType, "CompletionMode"), func(mode Term) Value {
		if s, ok := mode.(*Symbol); mode == Term(Null{}) || ok && s.Kind == nil {
			return Only(boolean(false))
		}
		return m.Each(m.Load(Only(mode)), func(word Term) Value { return Only(m.equalString(word, "Indexed")) })
	})
	if len(m.waysTo(isIndexed, false)) > 0 || len(isIndexed) == 0 {
		m.recordName(job, typ, "Job")
	}
	for _, way := range m.waysTo(isIndexed, true) {
		m.Within(way, func() {
			before := len(m.Uses)
			m.recordName(job, typ, "IndexedJob")
			for i := range m.Uses[before:] {
				m.Uses[before+i].PodIndex = m.AsText(m.indexBelow(m.Load(m.Field(spec, specType, "Completions"))))
			}
		})
	}
}

// indexBelow returns a counter that runs from 0 to below count.
func (m *Machine) indexBelow(count Value) *Symbol {
	if n, ok := Sole[Number](count); ok && n > 0 {
		return m.ordinal(0, offsetField{offset: int64(n)})
	}
	if end, ok := soleOffsetField(count); ok {
		return m.ordinal(0, end)
	}
	return m.Counter()
}
