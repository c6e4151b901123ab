package automata

import (
	"encoding/binary"
	"slices"
)

// StateSet is a set of state numbers that can be compared and be a map's key. The zero value is empty.
type StateSet string

// NewStateSet returns the set of the states, which it reorders.
func NewStateSet(states []int) StateSet {
	slices.Sort(states)
	packed := make([]byte, 0, 4*len(states))
	for _, state := range slices.Compact(states) {
		packed = binary.LittleEndian.AppendUint32(packed, uint32(state))
	}
	return StateSet(packed)
}

// States returns the members in ascending order.
func (s StateSet) States() []int {
	states := make([]int, len(s)/4, len(s)/4+1)
	for i := range states {
		states[i] = int(binary.LittleEndian.Uint32([]byte(s[4*i : 4*i+4])))
	}
	return states
}

// Map returns the set of the images of the members.
func (s StateSet) Map(image func(state int) int) StateSet {
	states := s.States()
	for i, state := range states {
		states[i] = image(state)
	}
	return NewStateSet(states)
}
