package models

import (
	"go/types"

	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/interp"
)

// This file models the making of errors, and the questions that code asks of them.

const (
	pkgErrorsPackage = "github.com/pkg/errors"
	apiErrorsPackage = "k8s.io/apimachinery/pkg/api/errors"
)

func (models registry) addErrors() {
	models.add(func(m *interp.Machine, _ interp.Invocation) interp.Value { return interp.Only(m.NewError()) },
		"errors.New", pkgErrorsPackage+".New", pkgErrorsPackage+".Errorf")
	models.add(func(_ *interp.Machine, in interp.Invocation) interp.Value { return in.Args[0] },
		pkgErrorsPackage+".Wrap", pkgErrorsPackage+".Wrapf", pkgErrorsPackage+".WithMessage", pkgErrorsPackage+".WithStack", pkgErrorsPackage+".Cause")
	models.add(errorf, "fmt.Errorf")
	models.add(errorIs, "errors.Is", pkgErrorsPackage+".Is")
	models.add(errorAs, "errors.As", pkgErrorsPackage+".As")
	models.add(errorAsType, "errors.AsType")
	models.add(isNotFound, apiErrorsPackage+".IsNotFound")
}

// errorf returns the error that it wraps, since all questions about the result have that one's answer.
func errorf(m *interp.Machine, in interp.Invocation) interp.Value {
	args, _ := m.Arguments(in.Args[1])
	for _, arg := range args {
		for _, o := range arg {
			b, isBoxed := o.Term.(interp.Boxed)
			if s, ok := o.Term.(*interp.Symbol); ok && gotypes.IsError(s.Typ) || isBoxed && m.IsOwnError(b.Typ) {
				return arg
			}
		}
	}
	return interp.Only(m.NewError())
}

func errorIs(m *interp.Machine, in interp.Invocation) interp.Value {
	sentinel, ok := interp.Sole[*interp.Symbol](in.Args[1])
	if !ok || !interp.IsMadeError(sentinel) {
		return nil
	}
	return m.Each(in.Args[0], func(err interp.Term) interp.Value {
		if _, hasOwnType := err.(interp.Boxed); hasOwnType {
			// Its methods decide.
			return m.Nothing(in)
		}
		return interp.Only(m.Equal(err, sentinel))
	})
}

func errorAs(m *interp.Machine, in interp.Invocation) interp.Value {
	target, ok := interp.Sole[interp.Pointer](in.Args[1])
	if !ok || !m.IsOwnError(target.ElemType()) {
		return nil
	}
	m.Havoc(target, func(t types.Type) *interp.Symbol { return m.Outside(t, interp.Unnamed).DependingOn(interp.OnProgress) })
	return m.HasErrorType(in.Args[0], target.ElemType())
}

func errorAsType(m *interp.Machine, in interp.Invocation) interp.Value {
	typ := in.Signature.Results().At(0).Type()
	if !m.IsOwnError(typ) {
		return nil
	}
	found := interp.Only(m.Outside(typ, interp.Unnamed).DependingOn(interp.OnProgress))
	return interp.Only(&interp.Tuple{Values: []interp.Value{found, m.HasErrorType(in.Args[0], typ)}})
}

func isNotFound(m *interp.Machine, in interp.Invocation) interp.Value {
	return m.Each(in.Args[0], func(err interp.Term) interp.Value {
		if s, ok := err.(*interp.Symbol); ok && s.Lookup != nil {
			return interp.Only(m.IsNotFound(s))
		}
		return m.Nothing(in)
	})
}
