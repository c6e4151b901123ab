package derive

import (
	"fmt"
	"go/types"
	"regexp"
	"strconv"
	"strings"
)

// This file models the printing functions of fmt.

func (m *machine) sprint(in invocation) value {
	args, ok := m.arguments(in.args[0])
	if !ok {
		return nil
	}
	var pieces []value
	lastWasString := true
	for _, arg := range args {
		b, _ := arg[0].term.(boxed)
		if b.typ == nil {
			return nil
		}
		if !lastWasString && !isString(b.typ) {
			pieces = append(pieces, only(constText(" ")))
		}
		pieces, lastWasString = append(pieces, m.format("%v", arg)), isString(b.typ)
	}
	return m.concat(pieces...)
}

var verbPattern = regexp.MustCompile(`%(?:\[(\d+)\])?([-+# 0]*\d*(?:\.\d+)?)(?:\[(\d+)\])?([a-zA-Z%*])`)

func (m *machine) sprintf(format, variadic value) value {
	args, ok := m.arguments(variadic)
	if !ok {
		return m.opaque(stringType, ArgumentsFromLoop.About(displayName(m.frame.fn)), format, variadic)
	}
	return m.each(format, func(f term) value {
		var pieces []value
		next := 0
		for _, p := range m.asText(f).parts {
			if p.kind != literalPart {
				if p.symbol != nil && p.symbol.kind == nil && len(args) > 0 {
					return m.opaque(stringType, Reason{Cause: VariableFormat}, format, variadic)
				}
				pieces = append(pieces, only(newText(p)))
				continue
			}
			rest := p.literal
			for at := verbPattern.FindStringSubmatchIndex(rest); at != nil; at = verbPattern.FindStringSubmatchIndex(rest) {
				match := verbPattern.FindStringSubmatch(rest)
				pieces, rest = append(pieces, only(constText(rest[:at[0]]))), rest[at[1]:]
				if match[4] == "%" {
					pieces = append(pieces, only(constText("%")))
					continue
				}
				if index, err := strconv.Atoi(match[1] + match[3]); err == nil {
					next = index - 1
				}
				if next < 0 || next >= len(args) {
					return only(m.lostText(Reason{Cause: MissingArguments}))
				}
				pieces = append(pieces, m.format("%"+match[2]+match[4], args[next]))
				next++
			}
			pieces = append(pieces, only(constText(rest)))
		}
		return m.concat(pieces...)
	})
}

// format prints one argument with one verb.
func (m *machine) format(verb string, arg value) value {
	return m.each(arg, func(t term) value {
		letter, flags := verb[len(verb)-1], verb[1:len(verb)-1]
		if b, ok := t.(boxed); ok && (letter == 's' || letter == 'v') {
			if s := m.stringer(b); s != nil {
				return m.format(verb, s)
			}
		}
		switch x := m.settled(unbox(t)).(type) {
		case number:
			return only(constText(fmt.Sprintf(verb, int64(x))))
		case *symbol:
			if x.digest > 0 && letter == 'x' {
				size := 2 * x.digest
				if precision, err := strconv.Atoi(strings.TrimPrefix(flags, ".")); err == nil && flags[0] == '.' && !isInteger(x.typ) {
					size = min(size, 2*precision)
				}
				return only(newText(part{kind: hashPart, size: size}))
			}
		}
		s := m.asText(t)
		width, err := strconv.Atoi(strings.TrimPrefix(flags, "."))
		switch word, constant := s.constant(); {
		case constant && letter != 'v' && letter != 't':
			return only(constText(fmt.Sprintf(verb, word)))
		case flags == "" && strings.IndexByte("svdt", letter) >= 0:
			return only(s)
		case err == nil && flags[0] == '.' && letter == 's':
			return only(s.cut(width))
		case err == nil && flags[0] == '0' && letter == 'd':
			return only(newText(part{kind: digitsPart, size: width}))
		}
		return only(m.lostIfDerived(s, FormatVerb.About(verb)))
	})
}

// stringer returns what fmt gets from the String method of b, or nil if it has none.
func (m *machine) stringer(b boxed) value {
	selection := m.program.SSA.MethodSets.MethodSet(b.typ).Lookup(nil, "String")
	if selection == nil {
		return nil
	}
	method, ok := selection.Obj().(*types.Func)
	if !ok || method.Signature().Params().Len() != 0 || !isString(resultType(method.Signature())) {
		return nil
	}
	return m.invoke(b, method, nil, false)
}
