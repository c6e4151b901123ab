package models

import (
	"fmt"
	"go/types"
	"regexp"
	"strconv"
	"strings"

	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/interp"
	"github.com/namesake/namesake/internal/scan/loss"
)

// This file models the printing functions of fmt.

func sprint(m *interp.Machine, in interp.Invocation) interp.Value {
	args, ok := m.Arguments(in.Args[0])
	if !ok {
		return nil
	}
	var pieces []interp.Value
	lastWasString := true
	for _, arg := range args {
		b, _ := arg[0].Term.(interp.Boxed)
		if b.Typ == nil {
			return nil
		}
		if !lastWasString && !gotypes.IsString(b.Typ) {
			pieces = append(pieces, interp.Only(interp.ConstText(" ")))
		}
		pieces, lastWasString = append(pieces, formatArgument(m, "%v", arg)), gotypes.IsString(b.Typ)
	}
	return m.Concat(pieces...)
}

var verbPattern = regexp.MustCompile(`%(?:\[(\d+)\])?([-+# 0]*\d*(?:\.\d+)?)(?:\[(\d+)\])?([a-zA-Z%*])`)

func sprintf(m *interp.Machine, format, variadic interp.Value) interp.Value {
	args, ok := m.Arguments(variadic)
	if !ok {
		return m.Opaque(gotypes.StringType, loss.ArgumentsFromLoop.About(gotypes.DisplayName(m.Frame.Fn)), format, variadic)
	}
	return m.Each(format, func(f interp.Term) interp.Value {
		var pieces []interp.Value
		next := 0
		for _, p := range m.AsText(f).Parts {
			if p.Kind != interp.LiteralPart {
				if p.Symbol != nil && p.Symbol.Kind == nil && len(args) > 0 {
					return m.Opaque(gotypes.StringType, loss.Reason{Cause: loss.VariableFormat}, format, variadic)
				}
				pieces = append(pieces, interp.Only(interp.NewText(p)))
				continue
			}
			rest := p.Literal
			for at := verbPattern.FindStringSubmatchIndex(rest); at != nil; at = verbPattern.FindStringSubmatchIndex(rest) {
				match := verbPattern.FindStringSubmatch(rest)
				pieces, rest = append(pieces, interp.Only(interp.ConstText(rest[:at[0]]))), rest[at[1]:]
				if match[4] == "%" {
					pieces = append(pieces, interp.Only(interp.ConstText("%")))
					continue
				}
				if index, err := strconv.Atoi(match[1] + match[3]); err == nil {
					next = index - 1
				}
				if next < 0 || next >= len(args) {
					return interp.Only(m.LostText(loss.Reason{Cause: loss.MissingArguments}))
				}
				pieces = append(pieces, formatArgument(m, "%"+match[2]+match[4], args[next]))
				next++
			}
			pieces = append(pieces, interp.Only(interp.ConstText(rest)))
		}
		return m.Concat(pieces...)
	})
}

// formatArgument prints one argument with one verb.
func formatArgument(m *interp.Machine, verb string, arg interp.Value) interp.Value {
	return m.Each(arg, func(t interp.Term) interp.Value {
		letter, flags := verb[len(verb)-1], verb[1:len(verb)-1]
		if b, ok := t.(interp.Boxed); ok && (letter == 's' || letter == 'v') {
			if s := stringer(m, b); s != nil {
				return formatArgument(m, verb, s)
			}
		}
		switch x := m.Settled(interp.Unbox(t)).(type) {
		case interp.Number:
			return interp.Only(interp.ConstText(fmt.Sprintf(verb, int64(x))))
		case *interp.Symbol:
			if x.Digest > 0 && letter == 'x' {
				size := 2 * x.Digest
				if precision, err := strconv.Atoi(strings.TrimPrefix(flags, ".")); err == nil && flags[0] == '.' && !gotypes.IsInteger(x.Typ) {
					size = min(size, 2*precision)
				}
				return interp.Only(interp.NewText(interp.Part{Kind: interp.HashPart, Size: size}))
			}
		}
		s := m.AsText(t)
		width, err := strconv.Atoi(strings.TrimPrefix(flags, "."))
		switch word, constant := s.Constant(); {
		case constant && letter != 'v' && letter != 't':
			return interp.Only(interp.ConstText(fmt.Sprintf(verb, word)))
		case flags == "" && strings.IndexByte("svdt", letter) >= 0:
			return interp.Only(s)
		case err == nil && flags[0] == '.' && letter == 's':
			return interp.Only(s.Cut(width))
		case err == nil && flags[0] == '0' && letter == 'd':
			return interp.Only(interp.NewText(interp.Part{Kind: interp.DigitsPart, Size: width}))
		}
		return interp.Only(m.LostIfDerived(s, loss.FormatVerb.About(verb)))
	})
}

// stringer returns what fmt gets from the String method of b, or nil if it has none.
func stringer(m *interp.Machine, b interp.Boxed) interp.Value {
	selection := m.Program.SSA.MethodSets.MethodSet(b.Typ).Lookup(nil, "String")
	if selection == nil {
		return nil
	}
	method, ok := selection.Obj().(*types.Func)
	if !ok || method.Signature().Params().Len() != 0 || !gotypes.IsString(gotypes.ResultType(method.Signature())) {
		return nil
	}
	return m.Invoke(b, method, nil, false)
}
