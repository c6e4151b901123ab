package automata

import "encoding/binary"

// minimize returns the automaton with the fewest states and classes for the same language. States
// are numbered in the order in which a search from the start meets them, so the result is canonical.
func (d *DFA) minimize() *DFA {
	block := d.equivalentStates()
	width := len(d.alphabet.samples)

	number := map[int32]int32{block[0]: 0}
	members := []int{0}
	for i := 0; i < len(members); i++ {
		for class := range width {
			to := d.stepClass(members[i], class)
			if _, seen := number[block[to]]; !seen {
				number[block[to]] = int32(len(members))
				members = append(members, to)
			}
		}
	}
	renamed := make([]int32, len(block))
	for state, b := range block {
		renamed[state] = number[b]
	}

	columns := make([]string, width)
	for class := range columns {
		column := make([]byte, 0, 4*len(members))
		for _, state := range members {
			column = binary.LittleEndian.AppendUint32(column, uint32(renamed[d.stepClass(state, class)]))
		}
		columns[class] = string(column)
	}
	m := &DFA{dead: -1}
	m.alphabet = newAlphabet(append([]rune(nil), d.alphabet.starts...), func(r rune) string { return columns[d.alphabet.classOf(r)] })
	for i, state := range members {
		stays := true
		for _, r := range m.alphabet.samples {
			to := renamed[d.Step(state, r)]
			m.next = append(m.next, to)
			stays = stays && int(to) == i
		}
		m.accept = append(m.accept, d.accept[state])
		if stays && !d.accept[state] {
			m.dead = i
		}
	}
	return m
}

// equivalentStates gives equal numbers to the states that accept the same strings, by Hopcroft's algorithm.
func (d *DFA) equivalentStates() []int32 {
	n, width := len(d.accept), len(d.alphabet.samples)

	// The sources of the edges into (state, class) are sources[offsets[i]:offsets[i+1]], with i = state*width + class.
	offsets := make([]int32, n*width+2)
	for i, to := range d.next {
		offsets[int(to)*width+i%width+2]++
	}
	for i := 1; i < len(offsets); i++ {
		offsets[i] += offsets[i-1]
	}
	sources := make([]int32, len(d.next))
	for i, to := range d.next {
		slot := &offsets[int(to)*width+i%width+1]
		sources[*slot] = int32(i / width)
		*slot++
	}

	p := newPartition(n)
	for state, accepts := range d.accept {
		if accepts {
			p.mark(int32(state))
		}
	}
	p.split()
	// A split gives the new number to the smaller half, so each block needs to be used only once.
	var splitter []int32
	for b := 1; b < len(p.blocks); b++ {
		splitter = append(splitter[:0], p.states[p.blocks[b].start:p.blocks[b].end]...)
		for class := range width {
			for _, to := range splitter {
				i := int(to)*width + class
				for _, from := range sources[offsets[i]:offsets[i+1]] {
					p.mark(from)
				}
			}
			p.split()
		}
	}
	return p.blockOf
}

// partition divides states into blocks, each a run of states with its marked ones first.
type partition struct {
	states, index, blockOf []int32
	blocks                 []span
	touched                []int32
}

type span struct{ start, marked, end int32 }

func newPartition(n int) *partition {
	p := &partition{states: make([]int32, n), index: make([]int32, n), blockOf: make([]int32, n), blocks: []span{{end: int32(n)}}}
	for i := range p.states {
		p.states[i], p.index[i] = int32(i), int32(i)
	}
	return p
}

// mark must be called at most once for a state between splits.
func (p *partition) mark(state int32) {
	b := &p.blocks[p.blockOf[state]]
	if b.marked == 0 {
		p.touched = append(p.touched, p.blockOf[state])
	}
	i, j := p.index[state], b.start+b.marked
	other := p.states[j]
	p.states[i], p.states[j] = other, state
	p.index[other], p.index[state] = i, j
	b.marked++
}

// split parts the marked states of each block from the others.
func (p *partition) split() {
	for _, id := range p.touched {
		b := p.blocks[id]
		small, large := span{start: b.start, end: b.start + b.marked}, span{start: b.start + b.marked, end: b.end}
		if small.end-small.start > large.end-large.start {
			small, large = large, small
		}
		p.blocks[id] = large
		if small.start < small.end {
			for _, state := range p.states[small.start:small.end] {
				p.blockOf[state] = int32(len(p.blocks))
			}
			p.blocks = append(p.blocks, small)
		}
	}
	p.touched = p.touched[:0]
}
