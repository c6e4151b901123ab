package support

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// namesakeName watches the parts that go into one name, so that an error can say which is at fault.
// Its methods for parts return the part's text, and keep the first error for the end.
type namesakeName struct {
	method string
	fields []string
	empty  string
	err    error
}

func (n *namesakeName) fail(format string, args ...any) error {
	if n.err == nil {
		n.err = fmt.Errorf("%s: %s", n.method, fmt.Sprintf(format, args...))
	}
	return n.err
}

// unset is the error for a field whose parent is missing.
func (n *namesakeName) unset(path, parent string) error {
	return n.fail("there is no %s, because %s is not set", path, parent)
}

// field is a part that the schema constrains. It may be anything with which the whole name is valid.
func (n *namesakeName) field(path, value string) string {
	if value == "" && n.empty == "" {
		n.empty = path
	}
	n.fields = append(n.fields, fmt.Sprintf("%s is %q", path, value))
	return value
}

// required is a field that no stored object has empty.
func (n *namesakeName) required(path, value string) string {
	if value == "" {
		_ = n.fail("%s is empty", path)
	}
	return n.field(path, value)
}

// outside is a part that admission cannot see. The schema's limits rest on its being as declared.
func (n *namesakeName) outside(what, value string, like namesakeTarget) string {
	if fault := like.fault(value); fault != "" && value != "" {
		_ = n.fail("%s is %q: %s", what, value, fault)
	}
	return n.required(what, value)
}

// ordinal is a number from 0 to bound minus one.
func (n *namesakeName) ordinal(what string, value int, boundName string, bound int64) string {
	if value < 0 || int64(value) >= bound {
		_ = n.fail("%s is %d: it must be at least 0 and less than %s (%d)", what, value, boundName, bound)
	}
	return strconv.Itoa(value)
}

// ordinalFromOne is a number from 1 to bound.
func (n *namesakeName) ordinalFromOne(what string, value int, boundName string, bound int64) string {
	if value < 1 || int64(value) > bound {
		_ = n.fail("%s is %d: it must be at least 1 and at most %s (%d)", what, value, boundName, bound)
	}
	return strconv.Itoa(value)
}

// oneOf is one of the words.
func (n *namesakeName) oneOf(what, value string, words ...string) string {
	if !slices.Contains(words, value) {
		_ = n.fail("%s is %q: it must be one of %q", what, value, words)
	}
	return value
}

// lowerAlnum is exactly length characters from a-z and 0-9.
func (n *namesakeName) lowerAlnum(what, value string, length int) string {
	if len(value) != length || strings.Trim(value, "abcdefghijklmnopqrstuvwxyz0123456789") != "" {
		_ = n.fail("%s is %q: it must be %d lower-case letters or digits", what, value, length)
	}
	return value
}

// digits is exactly length digits.
func (n *namesakeName) digits(what, value string, length int) string {
	if len(value) != length || strings.Trim(value, "0123456789") != "" {
		_ = n.fail("%s is %q: it must be %d digits", what, value, length)
	}
	return value
}

// check returns name if its parts are valid and it suits every target.
func (n *namesakeName) check(name string, targets ...namesakeTarget) (string, error) {
	fault := namesakeFault(name, targets)
	if fault != "" && len(n.fields) > 0 {
		fault += " (" + strings.Join(n.fields, ", ") + ")"
	}
	switch {
	case n.err != nil:
		return "", n.err
	case fault == "":
		return name, nil
	case n.empty != "" && len(name) <= namesakeLimit(targets):
		return "", n.fail("%s is empty, and %s", n.empty, fault)
	default:
		return "", n.fail("%s", fault)
	}
}

// fitExternal is check for what shorten makes of name.
func (n *namesakeName) fitExternal(name string, shorten func(name string, limit int) string, targets ...namesakeTarget) (string, error) {
	if n.err == nil && shorten != nil {
		name = shorten(name, namesakeLimit(targets))
	}
	return n.check(name, targets...)
}
