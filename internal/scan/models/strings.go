package models

import (
	"regexp"
	"slices"
	"strings"

	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/interp"
	"github.com/namesake/namesake/internal/scan/loss"
)

func (models registry) addStrings() {
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value { return sprintf(m, in.Args[0], in.Args[1]) }, "fmt.Sprintf")
	models.add(sprint, "fmt.Sprint")
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		if base, ok := interp.Sole[interp.Number](in.Args[len(in.Args)-1]); len(in.Args) == 2 && (!ok || base != 10) {
			return nil
		}
		return m.EachText(in.Args[0], func(t *interp.Text) *interp.Text { return t })
	}, "strconv.Itoa", "strconv.FormatInt", "strconv.FormatUint", "strconv.FormatBool")
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		return joinStrings(m, in.Args[0], in.Args[1])
	}, "strings.Join")
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		return joinStrings(m, in.Args[0], interp.Only(interp.ConstText("/")))
	}, "path.Join")
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		return m.EachText(in.Args[0], (*interp.Text).Lower)
	}, "strings.ToLower")
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		from, fromKnown := interp.ConstString(in.Args[1])
		if len(in.Args) == 4 {
			whole, constant := interp.ConstString(in.Args[0])
			if n, ok := interp.Sole[interp.Number](in.Args[3]); !ok || n >= 0 && (!constant || strings.Count(whole, from) > int(n)) {
				return nil
			}
		}
		if !fromKnown {
			return nil
		}
		return substitute(m, in.Args[0], from, in.Args[2])
	}, "strings.ReplaceAll", "strings.Replace")
	for name, s := range map[string]interp.Side{"strings.Trim": interp.Left | interp.Right, "strings.TrimLeft": interp.Left, "strings.TrimRight": interp.Right} {
		models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
			set, ok := interp.ConstString(in.Args[1])
			if !ok {
				return nil
			}
			return m.EachText(in.Args[0], func(t *interp.Text) *interp.Text { return m.Trim(t, set, s) })
		}, name)
	}
	for name, s := range map[string]interp.Side{"strings.TrimPrefix": interp.Left, "strings.TrimSuffix": interp.Right} {
		models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
			return m.Each(in.Args[1], func(affix interp.Term) interp.Value {
				return m.EachText(in.Args[0], func(t *interp.Text) *interp.Text {
					trimmed := m.TrimAffix(t, m.AsText(affix), s)
					if lost := trimmed.FirstLost(); lost != nil {
						return m.LostIfDerived(t, lost.Loss)
					}
					return trimmed
				})
			})
		}, name)
	}
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		if s, ok := interp.ConstString(in.Args[0]); ok {
			return interp.Only(interp.ConstText(strings.ToUpper(s)))
		}
		return nil
	}, "strings.ToUpper")
	models.add(split, "strings.Split", "strings.SplitN")
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		number := m.Counter().DependingOn(m.DependenceOf(in.Args[0]))
		return interp.Only(&interp.Tuple{Values: []interp.Value{interp.Only(number), nil}})
	}, "strconv.Atoi", "strconv.ParseInt")
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value { return m.Builtin("len", in.Args) }, "unicode/utf8.RuneCountInString")

	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		if source, ok := interp.ConstString(in.Args[0]); ok {
			if re, err := regexp.Compile(source); err == nil {
				return interp.Only(&interp.Symbol{Typ: in.Result, Pattern: re})
			}
		}
		return nil
	}, "regexp.MustCompile")
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		re, known := interp.Sole[*interp.Symbol](in.Args[0])
		to, constant := interp.ConstString(in.Args[2])
		if !known || re.Pattern == nil || !constant || !interp.Derived(in.Args[1]) {
			return nil
		}
		return m.EachText(in.Args[1], func(t *interp.Text) *interp.Text { return m.ReplacePattern(t, re.Pattern, to) })
	}, "regexp.Regexp.ReplaceAllString", "regexp.Regexp.ReplaceAllLiteralString")

	// A Replacer is held as the list of its pairs.
	models.add(firstArgument, "strings.NewReplacer")
	models.add(replacer, "strings.Replacer.Replace")

	for _, buffer := range []string{"strings.Builder.", "bytes.Buffer."} {
		models.add(func(m *interp.Machine, in interp.Invocation) interp.Value { return writeString(m, in, in.Args[1]) }, buffer+"WriteString")
		models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
			if c, ok := interp.Sole[interp.Number](in.Args[1]); ok {
				return writeString(m, in, interp.Only(interp.ConstText(string(rune(c)))))
			}
			return writeString(m, in, m.Opaque(gotypes.StringType, m.InLoop(), in.Args[1]))
		}, buffer+"WriteByte", buffer+"WriteRune")
		models.add(func(m *interp.Machine, in interp.Invocation) interp.Value { return buffered(m, in.Args[0]) }, buffer+"String")
		models.add((*interp.Machine).Nothing, buffer+"Grow", buffer+"Len")
	}
	models.add(func(m *interp.Machine, in interp.Invocation) interp.Value {
		if p, ok := interp.Sole[interp.Pointer](in.Args[0]); ok && (gotypes.IsNamed(p.ElemType(), "strings", "Builder") || gotypes.IsNamed(p.ElemType(), "bytes", "Buffer")) {
			return writeString(m, in, sprintf(m, in.Args[1], in.Args[2]))
		}
		return nil
	}, "fmt.Fprintf")
}

// split knows that there is a first piece, and what it is for a constant or a UID.
func split(m *interp.Machine, in interp.Invocation) interp.Value {
	separator, _ := interp.ConstString(in.Args[1])
	pieces := &interp.List{}
	if s, ok := interp.ConstString(in.Args[0]); ok && separator != "" && len(in.Args) == 2 && len(s) < interp.MaxItems {
		for piece := range strings.SplitSeq(s, separator) {
			pieces.Items = append(pieces.Items, interp.Item{At: m.NewCell(gotypes.StringType, interp.Only(interp.ConstText(piece)))})
		}
		return interp.Only(pieces)
	}
	some := func(t *interp.Text) *interp.Text { return m.LostIfDerived(t, loss.ResultOfCall.About(in.Name)) }
	first := m.EachText(in.Args[0], func(t *interp.Text) *interp.Text {
		if field := interp.SoleField(t); field != nil && field.IsField("metadata", "uid") && separator == "-" {
			return t.Cut(len("01234567"))
		}
		return some(t)
	})
	return interp.Only(&interp.List{Items: []interp.Item{{At: m.NewCell(gotypes.StringType, first)}, {Guard: interp.Guard{m.Repetition()}, At: m.NewCell(gotypes.StringType, m.EachText(in.Args[0], some))}}})
}

// buffered returns what has been written to a strings.Builder or bytes.Buffer, which is held as a text.
func buffered(m *interp.Machine, buffer interp.Value) interp.Value {
	return m.Each(m.Load(buffer), func(t interp.Term) interp.Value {
		if r, ok := t.(*interp.Record); ok && r.Base == nil {
			return interp.Only(interp.ConstText(""))
		}
		if _, ok := t.(*interp.Text); ok {
			return interp.Only(t)
		}
		return interp.Only(m.LostText(loss.Reason{Cause: loss.FromBuffer}))
	})
}

func writeString(m *interp.Machine, in interp.Invocation, s interp.Value) interp.Value {
	m.Visit(in.Args[0], func(t interp.Term) {
		p, ok := m.AsPointer(t)
		switch {
		case !ok:
		case m.Path.Minus(p.Object.Guard).Repeats():
			m.ReplaceAt(p, interp.Only(m.LostText(m.InLoop())))
		default:
			m.Write(p, m.Concat(buffered(m, interp.Only(p)), s))
		}
	})
	return m.Nothing(in)
}

func replacer(m *interp.Machine, in interp.Invocation) interp.Value {
	args, ok := m.Arguments(in.Args[0])
	if _, isList := interp.Sole[*interp.List](in.Args[0]); !ok || !isList {
		return nil
	}
	v, replaced := in.Args[1], ""
	for pair := range slices.Chunk(args, 2) {
		from, fromKnown := interp.ConstString(pair[0])
		to, _ := interp.ConstString(pair[len(pair)-1])
		// A Replacer makes one pass, so filters only match it while none sees another's output.
		if !fromKnown || strings.Contains(replaced, from) {
			return nil
		}
		replaced += to
		v = substitute(m, v, from, pair[len(pair)-1])
	}
	return v
}

// substitute replaces every from. Where that fills in a placeholder, such as {name}, to can be any string.
func substitute(m *interp.Machine, v interp.Value, from string, to interp.Value) interp.Value {
	return m.Each(v, func(x interp.Term) interp.Value {
		t := m.AsText(x)
		word, constant := interp.ConstString(to)
		fills := from != "" && (interp.IsConstant(t) || len(from) > 1 && strings.ContainsAny(from, "{}$%<>") &&
			!slices.ContainsFunc(t.Symbols(), func(s *interp.Symbol) bool { return s.Kind == nil }))
		if !fills && constant {
			return interp.Only(m.Replace(t, from, word))
		}
		if !fills {
			return m.Opaque(gotypes.StringType, loss.Reason{Cause: loss.VariablePattern}, interp.Only(t), to)
		}
		var pieces []interp.Value
		for _, p := range t.Parts {
			if p.Kind != interp.LiteralPart {
				pieces = append(pieces, interp.Only(t.WithParts(p)))
				continue
			}
			for i, piece := range strings.Split(p.Literal, from) {
				if i > 0 {
					pieces = append(pieces, to)
				}
				pieces = append(pieces, interp.Only(interp.ConstText(piece)))
			}
		}
		return m.Concat(pieces...)
	})
}

func joinStrings(m *interp.Machine, items, separator interp.Value) interp.Value {
	l := m.ListOf(items)
	if slices.ContainsFunc(l.Items, func(i interp.Item) bool { return i.Guard.Repeats() }) {
		return m.Opaque(gotypes.StringType, loss.JoinedList.About(gotypes.DisplayName(m.Frame.Fn)), interp.Only(l))
	}
	// absent stands for "no item yet".
	joined := interp.Only(interp.Absent{})
	for _, i := range l.Items {
		joined = m.Each(joined, func(sofar interp.Term) interp.Value {
			var longer interp.Value
			m.Within(i.Guard, func() {
				if longer = m.Read(i.At); sofar != (interp.Absent{}) {
					longer = m.Concat(interp.Only(sofar), separator, longer)
				}
			})
			if longer == nil {
				return interp.Only(sofar)
			}
			return m.Overlay(interp.Only(sofar), i.Guard.Minus(m.Path), longer)
		})
	}
	return m.Each(joined, func(t interp.Term) interp.Value {
		if t == (interp.Absent{}) {
			return interp.Only(interp.ConstText(""))
		}
		return interp.Only(t)
	})
}
