package derive

import (
	"regexp"
	"slices"
	"strings"
)

func init() {
	register(func(m *machine, in invocation) value { return m.sprintf(in.args[0], in.args[1]) }, "fmt.Sprintf")
	register((*machine).sprint, "fmt.Sprint")
	register(func(m *machine, in invocation) value {
		if base, ok := sole[number](in.args[len(in.args)-1]); len(in.args) == 2 && (!ok || base != 10) {
			return nil
		}
		return m.eachText(in.args[0], func(t *text) *text { return t })
	}, "strconv.Itoa", "strconv.FormatInt", "strconv.FormatUint", "strconv.FormatBool")
	register(func(m *machine, in invocation) value { return m.joinStrings(in.args[0], in.args[1]) }, "strings.Join")
	register(func(m *machine, in invocation) value { return m.joinStrings(in.args[0], only(constText("/"))) }, "path.Join")
	register(func(m *machine, in invocation) value { return m.eachText(in.args[0], (*text).lower) }, "strings.ToLower")
	register(func(m *machine, in invocation) value {
		from, fromKnown := constString(in.args[1])
		if len(in.args) == 4 {
			whole, constant := constString(in.args[0])
			if n, ok := sole[number](in.args[3]); !ok || n >= 0 && (!constant || strings.Count(whole, from) > int(n)) {
				return nil
			}
		}
		if !fromKnown {
			return nil
		}
		return m.substitute(in.args[0], from, in.args[2])
	}, "strings.ReplaceAll", "strings.Replace")
	for name, s := range map[string]side{"strings.Trim": left | right, "strings.TrimLeft": left, "strings.TrimRight": right} {
		register(func(m *machine, in invocation) value {
			set, ok := constString(in.args[1])
			if !ok {
				return nil
			}
			return m.eachText(in.args[0], func(t *text) *text { return m.trim(t, set, s) })
		}, name)
	}
	for name, s := range map[string]side{"strings.TrimPrefix": left, "strings.TrimSuffix": right} {
		register(func(m *machine, in invocation) value {
			return m.each(in.args[1], func(affix term) value {
				return m.eachText(in.args[0], func(t *text) *text {
					trimmed := m.trimAffix(t, m.asText(affix), s)
					if lost := trimmed.firstLost(); lost != nil {
						return m.lostIfDerived(t, lost.loss)
					}
					return trimmed
				})
			})
		}, name)
	}
	register(func(m *machine, in invocation) value {
		if s, ok := constString(in.args[0]); ok {
			return only(constText(strings.ToUpper(s)))
		}
		return nil
	}, "strings.ToUpper")
	register((*machine).split, "strings.Split", "strings.SplitN")
	register(func(m *machine, _ invocation) value { return only(&tuple{[]value{only(m.counter()), nil}}) }, "strconv.Atoi", "strconv.ParseInt")
	register(func(m *machine, in invocation) value { return m.builtin("len", in.args) }, "unicode/utf8.RuneCountInString")

	register(func(m *machine, in invocation) value {
		if source, ok := constString(in.args[0]); ok {
			if re, err := regexp.Compile(source); err == nil {
				return only(&symbol{typ: in.result, pattern: re})
			}
		}
		return nil
	}, "regexp.MustCompile")
	register(func(m *machine, in invocation) value {
		re, known := sole[*symbol](in.args[0])
		to, constant := constString(in.args[2])
		if !known || re.pattern == nil || !constant || !derived(in.args[1]) {
			return nil
		}
		return m.eachText(in.args[1], func(t *text) *text { return m.replacePattern(t, re.pattern, to) })
	}, "regexp.Regexp.ReplaceAllString", "regexp.Regexp.ReplaceAllLiteralString")

	// A Replacer is held as the list of its pairs.
	register(firstArgument, "strings.NewReplacer")
	register((*machine).replacer, "strings.Replacer.Replace")

	for _, buffer := range []string{"strings.Builder.", "bytes.Buffer."} {
		register(func(m *machine, in invocation) value { return m.writeString(in, in.args[1]) }, buffer+"WriteString")
		register(func(m *machine, in invocation) value {
			if c, ok := sole[number](in.args[1]); ok {
				return m.writeString(in, only(constText(string(rune(c)))))
			}
			return m.writeString(in, m.opaque(stringType, m.inLoop(), in.args[1]))
		}, buffer+"WriteByte", buffer+"WriteRune")
		register(func(m *machine, in invocation) value { return m.buffered(in.args[0]) }, buffer+"String")
		register((*machine).nothing, buffer+"Grow", buffer+"Len")
	}
	register(func(m *machine, in invocation) value {
		if p, ok := sole[pointer](in.args[0]); ok && (isNamed(p.elemType(), "strings", "Builder") || isNamed(p.elemType(), "bytes", "Buffer")) {
			return m.writeString(in, m.sprintf(in.args[1], in.args[2]))
		}
		return nil
	}, "fmt.Fprintf")
}

// split knows that there is a first piece, and what it is for a constant or a UID.
func (m *machine) split(in invocation) value {
	separator, _ := constString(in.args[1])
	pieces := &list{}
	if s, ok := constString(in.args[0]); ok && separator != "" && len(in.args) == 2 && len(s) < maxItems {
		for piece := range strings.SplitSeq(s, separator) {
			pieces.items = append(pieces.items, item{at: m.newCell(stringType, only(constText(piece)))})
		}
		return only(pieces)
	}
	some := func(t *text) *text { return m.lostIfDerived(t, ResultOfCall.About(in.name)) }
	first := m.eachText(in.args[0], func(t *text) *text {
		if field := soleField(t); field != nil && field.isField("metadata", "uid") && separator == "-" {
			return t.cut(len("01234567"))
		}
		return some(t)
	})
	return only(&list{[]item{{at: m.newCell(stringType, first)}, {guard{m.repetition()}, m.newCell(stringType, m.eachText(in.args[0], some))}}})
}

// buffered returns what has been written to a strings.Builder or bytes.Buffer, which is held as a text.
func (m *machine) buffered(buffer value) value {
	return m.each(m.load(buffer), func(t term) value {
		if r, ok := t.(*record); ok && r.base == nil {
			return only(constText(""))
		}
		if _, ok := t.(*text); ok {
			return only(t)
		}
		return only(m.lostText(Reason{Cause: FromBuffer}))
	})
}

func (m *machine) writeString(in invocation, s value) value {
	m.visit(in.args[0], func(t term) {
		p, ok := m.asPointer(t)
		switch {
		case !ok:
		case m.path.minus(p.object.guard).repeats():
			m.replaceAt(p, only(m.lostText(m.inLoop())))
		default:
			m.write(p, m.concat(m.buffered(only(p)), s))
		}
	})
	return m.nothing(in)
}

func (m *machine) replacer(in invocation) value {
	args, ok := m.arguments(in.args[0])
	if _, isList := sole[*list](in.args[0]); !ok || !isList {
		return nil
	}
	v, replaced := in.args[1], ""
	for pair := range slices.Chunk(args, 2) {
		from, fromKnown := constString(pair[0])
		to, _ := constString(pair[len(pair)-1])
		// A Replacer makes one pass, so filters only match it while none sees another's output.
		if !fromKnown || strings.Contains(replaced, from) {
			return nil
		}
		replaced += to
		v = m.substitute(v, from, pair[len(pair)-1])
	}
	return v
}

// substitute replaces every from. Where that fills in a placeholder, such as {name}, to can be any string.
func (m *machine) substitute(v value, from string, to value) value {
	return m.each(v, func(x term) value {
		t := m.asText(x)
		word, constant := constString(to)
		fills := from != "" && (isConstant(t) || len(from) > 1 && strings.ContainsAny(from, "{}$%<>") &&
			!slices.ContainsFunc(t.symbols(), func(s *symbol) bool { return s.kind == nil }))
		if !fills && constant {
			return only(m.replace(t, from, word))
		}
		if !fills {
			return m.opaque(stringType, Reason{Cause: VariablePattern}, only(t), to)
		}
		var pieces []value
		for _, p := range t.parts {
			if p.kind != literalPart {
				pieces = append(pieces, only(t.withParts(p)))
				continue
			}
			for i, piece := range strings.Split(p.literal, from) {
				if i > 0 {
					pieces = append(pieces, to)
				}
				pieces = append(pieces, only(constText(piece)))
			}
		}
		return m.concat(pieces...)
	})
}

func (m *machine) joinStrings(items, separator value) value {
	l := m.listOf(items)
	if slices.ContainsFunc(l.items, func(i item) bool { return i.guard.repeats() }) {
		return m.opaque(stringType, JoinedList.About(displayName(m.frame.fn)), only(l))
	}
	// absent stands for "no item yet".
	joined := only(absent{})
	for _, i := range l.items {
		joined = m.each(joined, func(sofar term) value {
			var longer value
			m.within(i.guard, func() {
				if longer = m.read(i.at); sofar != (absent{}) {
					longer = m.concat(only(sofar), separator, longer)
				}
			})
			if longer == nil {
				return only(sofar)
			}
			return m.overlay(only(sofar), i.guard.minus(m.path), longer)
		})
	}
	return m.each(joined, func(t term) value {
		if t == (absent{}) {
			return only(constText(""))
		}
		return only(t)
	})
}
