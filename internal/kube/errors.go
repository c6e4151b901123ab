package kube

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"
)

// RulesSkipped reports whether err is only the server's remark that other errors kept it from running CEL rules.
func RulesSkipped(err *field.Error) bool {
	return strings.HasPrefix(err.Detail, "some validation rules were not checked")
}

// SortErrors sorts errors by field and drops repeats. The server's order follows Go's map iteration.
func SortErrors(errs field.ErrorList) field.ErrorList {
	last := func(err *field.Error) int {
		if RulesSkipped(err) {
			return 1
		}
		return 0
	}
	compare := func(a, b *field.Error) int {
		if c := cmp.Or(cmp.Compare(last(a), last(b)), cmp.Compare(a.Field, b.Field)); c != 0 {
			return c
		}
		return cmp.Compare(a.ErrorBody(), b.ErrorBody())
	}
	slices.SortFunc(errs, compare)
	return slices.CompactFunc(errs, func(a, b *field.Error) bool { return compare(a, b) == 0 })
}

// keywordMessages recognises the errors whose type does not tell their keyword. The library drops that knowledge
// when it turns them into field errors, so their English is all that is left. TestKeywordOf holds this to it.
var keywordMessages = []struct {
	keyword string
	message *regexp.Regexp
}{
	{"pattern", regexp.MustCompile(`(?s) in body should match '.*'$`)},
	{"minimum", regexp.MustCompile(` in body should be greater than (or equal to )?\S+$`)},
	{"maximum", regexp.MustCompile(` in body should be less than (or equal to )?\S+$`)},
	{"multipleOf", regexp.MustCompile(` in body should be a multiple of \S+$|^factor MultipleOf declared |^MultipleOf value must be `)},
	{"minLength", regexp.MustCompile(` in body should be at least \d+ chars long$`)},
	{"minItems", regexp.MustCompile(` in body should have at least \d+ items$`)},
	{"minProperties", regexp.MustCompile(` in body should have at least \d+ properties$`)},
	{"format", regexp.MustCompile(`^(Checked|M..imum boundary) value must be of type `)},
	{"allOf", regexp.MustCompile(`" must validate all the schemas \(allOf\)`)},
	{"anyOf", regexp.MustCompile(`" must validate at least one schema \(anyOf\)$`)},
	{"oneOf", regexp.MustCompile(`" must validate one and only one schema \(oneOf\)`)},
	{"not", regexp.MustCompile(`" must not validate the schema \(not\)$`)},
}

var (
	wrongType    = regexp.MustCompile(` in body must be of type (string|integer|number|boolean|array|object)\b`)
	pathInDetail = regexp.MustCompile(`(?s)^"(.*?)" must (?:not )?validate|value must be of type .*? in (.*)$`)
)

// KeywordOf returns the schema keyword that refused a value, such as "pattern". It is "" for a CEL rule, and for the
// server's own checks of metadata. The server words two pairs alike: "maxItems" also stands for maxProperties,
// and "x-kubernetes-list-type" for a rule with the reason FieldValueDuplicate.
func KeywordOf(err *field.Error) string {
	switch {
	case err.Type == field.ErrorTypeRequired && err.Detail == "":
		return "required"
	case err.Type == field.ErrorTypeNotSupported:
		return "enum"
	case err.Type == field.ErrorTypeTooLong:
		return "maxLength"
	case err.Type == field.ErrorTypeTooMany:
		return "maxItems"
	case err.Type == field.ErrorTypeDuplicate:
		return "x-kubernetes-list-type"
	case err.Type == field.ErrorTypeTypeInvalid && wrongType.MatchString(err.Detail):
		return "type"
	case err.Type == field.ErrorTypeTypeInvalid:
		return "format"
	}
	for _, known := range keywordMessages {
		if known.message.MatchString(err.Detail) {
			return known.keyword
		}
	}
	return ""
}

// FieldOf returns the path of the value that an error is about, as in "spec.pools[0].size". Errors from anyOf
// and its like, and from a number's format, have it only in their text.
func FieldOf(err *field.Error) string {
	match := pathInDetail.FindStringSubmatch(err.Detail)
	switch {
	case match != nil && err.Field == "<nil>":
		return strings.TrimPrefix(match[1]+match[2], ".")
	case match != nil && err.Field == "status":
		// In a write to /status, the path in the text starts there.
		return strings.TrimSuffix("status."+strings.TrimPrefix(match[1]+match[2], "."), ".")
	}
	return strings.TrimPrefix(err.Field, ".")
}
