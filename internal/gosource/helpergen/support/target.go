package support

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
)

// namesakeTarget is a place where a name can go, with what it accepts.
type namesakeTarget struct {
	name      string
	max       int // 0 for no limit
	empty     bool
	qualified bool           // at most 253 characters before a "/", and 63 after it
	pattern   *regexp.Regexp // nil for any characters
	must      string
}

// upTo returns the target with another length limit.
func (t namesakeTarget) upTo(limit int) namesakeTarget {
	t.max = limit
	return t
}

// fault says why the target refuses value. It is empty if the target does not.
func (t namesakeTarget) fault(value string) string {
	length, slash := utf8.RuneCountInString(value), strings.IndexByte(value, '/')
	switch {
	case value == "" && t.empty:
		return ""
	case value == "":
		return "it is empty"
	case t.max > 0 && length > t.max:
		return fmt.Sprintf("it has %d characters, and the limit is %d", length, t.max)
	case t.qualified && slash > 253:
		return "it has more than 253 characters before the '/'"
	case t.pattern != nil && !t.pattern.MatchString(value), t.qualified && len(value)-slash-1 > 63:
		return "it must be " + t.must
	}
	return ""
}

// namesakeFault says why one of the targets refuses name. It is empty if none does.
func namesakeFault(name string, targets []namesakeTarget) string {
	for _, t := range targets {
		if fault := t.fault(name); fault != "" {
			return fmt.Sprintf("%q does not suit %s: %s", name, t.name, fault)
		}
	}
	return ""
}

// namesakeLimit returns the lowest of the targets' length limits, or 253 if none has one.
func namesakeLimit(targets []namesakeTarget) int {
	limit := 0
	for _, t := range targets {
		if t.max > 0 && (limit == 0 || t.max < limit) {
			limit = t.max
		}
	}
	if limit == 0 {
		return 253
	}
	return limit
}
