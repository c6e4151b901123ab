package derive

import "strings"

// ownHelper models the support code in zz_generated.names.go, so that a generated method reads as its template.
func (m *machine) ownHelper(in invocation) value {
	switch {
	case in.method == "namesakeLower":
		return m.eachText(in.args[0], (*text).lower)
	case in.method == "namesakeCut":
		return m.each(in.args[0], func(t term) value { return m.substring(m.asText(t), nil, in.args[1]) })
	case !strings.HasSuffix(in.name, ".namesakeName."+in.method):
		return nil
	case isString(in.result):
		// The method checks one part, which follows its description, and hands it back.
		return m.eachText(in.args[2], func(t *text) *text { return t })
	case in.method == "check":
		return only(&tuple{[]value{in.args[1], nil}})
	case strings.HasPrefix(in.method, "fit"):
		return only(&tuple{[]value{m.eachText(in.args[1], (*text).asShortened), nil}})
	}
	return m.nothing(in)
}
