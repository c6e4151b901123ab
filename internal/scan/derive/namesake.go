package derive

import "github.com/namesake/namesake/internal/gosource/helpergen/helpercall"

// generatedHelper models the support code in zz_generated.names.go, so that a generated method reads as its template.
func (m *machine) generatedHelper(in invocation) value {
	name := in.method
	if in.receiver != nil {
		_, typ := nameOf(in.receiver)
		name = typ + "." + name
	}
	call, ok := helpercall.Lookup(name)
	if !ok {
		return nil
	}
	args := in.args[len(in.args)-in.signature.Params().Len()+call.Text:]
	switch call.Effect {
	case helpercall.Lowers:
		return m.eachText(args[0], (*text).lower)
	case helpercall.Cuts:
		return m.each(args[0], func(t term) value { return m.substring(m.asText(t), nil, args[1]) })
	case helpercall.ChecksPart:
		return m.eachText(args[0], func(t *text) *text { return t })
	case helpercall.ChecksName:
		return only(&tuple{[]value{args[0], nil}})
	case helpercall.Shortens:
		return only(&tuple{[]value{m.eachText(args[0], (*text).asShortened), nil}})
	}
	return nil
}
