package models

import (
	"github.com/namesake/namesake/internal/gosource/helpergen/helpercall"
	"github.com/namesake/namesake/internal/scan/gotypes"
	"github.com/namesake/namesake/internal/scan/interp"
)

// generatedHelper models the support code in zz_generated.names.go, so that a generated method reads as its template.
func generatedHelper(m *interp.Machine, in interp.Invocation) interp.Value {
	name := in.Method
	if in.Receiver != nil {
		_, typ := gotypes.NameOf(in.Receiver)
		name = typ + "." + name
	}
	call, ok := helpercall.Lookup(name)
	if !ok {
		return nil
	}
	args := in.Args[len(in.Args)-in.Signature.Params().Len()+call.Text:]
	switch call.Effect {
	case helpercall.Lowers:
		return m.EachText(args[0], (*interp.Text).Lower)
	case helpercall.Cuts:
		return m.Each(args[0], func(t interp.Term) interp.Value { return m.Substring(m.AsText(t), nil, args[1]) })
	case helpercall.ChecksPart:
		return m.EachText(args[0], func(t *interp.Text) *interp.Text { return t })
	case helpercall.ChecksName:
		return interp.Only(&interp.Tuple{Values: []interp.Value{args[0], nil}})
	case helpercall.Shortens:
		return interp.Only(&interp.Tuple{Values: []interp.Value{m.EachText(args[0], (*interp.Text).AsShortened), nil}})
	}
	return nil
}
