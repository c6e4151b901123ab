package prove

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/schema"
)

// The server's errors do not say which check they come from, so this file tells it from their path, keyword and message.

// refusalAmong returns the error that the claim is about, or nil.
func (c Claim) refusalAmong(errs field.ErrorList) *field.Error {
	if len(errs) == 0 {
		return nil
	}
	errs = slices.DeleteFunc(slices.Clone(errs), kube.RulesSkipped)
	if c.Check != nil {
		return ErrorOf(c.Check, c.At, errs)
	}
	if here := errorsAt(c.At, errs); len(here) > 0 {
		return here[len(here)-1]
	}
	if c.Edit != nil && len(errs) > 0 {
		// What the edit did may be refused further up.
		return errs[0]
	}
	return nil
}

// ErrorOf returns the error that a check on the value at path caused, or nil.
func ErrorOf(check *canonical.Check, path schema.Path, errs field.ErrorList) *field.Error {
	if check.Keyword == canonical.Required {
		path = path.Field(check.Text)
	}
	here := errorsAt(path, errs)
	for _, err := range here {
		if isWordedAs(check, err) {
			return err
		}
	}
	// The server stops at the first of a string's faults, so these may hide behind another.
	if len(here) > 0 && slices.Contains([]canonical.Keyword{canonical.Pattern, canonical.MinLength, canonical.AllOf}, check.Keyword) {
		return here[0]
	}
	// A bound that does not fit the field's type makes every value fail, in the words of the type.
	if len(here) > 0 && (check.Keyword == canonical.Minimum || check.Keyword == canonical.Maximum) && (math.Abs(check.Number) > math.MaxInt32 || check.Number != math.Trunc(check.Number)) {
		return here[0]
	}
	return nil
}

// wordedLike maps a keyword to another whose wording its errors can have.
var wordedLike = map[canonical.Keyword]canonical.Keyword{
	canonical.MaxProperties: canonical.MaxItems, canonical.Type: canonical.Format, canonical.Format: canonical.Type,
}

func isWordedAs(check *canonical.Check, err *field.Error) bool {
	keyword := canonical.Keyword(kube.KeywordOf(err))
	switch {
	case check.Keyword != canonical.Rule:
		return keyword != "" && (keyword == check.Keyword || keyword == wordedLike[check.Keyword])
	case check.Message == "":
		// An expression makes the message, so anything will do that is not a keyword's.
		return keyword == "" || err.Type == field.ErrorTypeDuplicate
	}
	// With the reason FieldValueDuplicate, the server drops the message.
	return strings.HasSuffix(err.Detail, check.Message) || err.Type == field.ErrorTypeDuplicate
}

// EvaluationError returns the cause, such as "no such key: size", if err comes from a rule that could not be evaluated. Otherwise it returns "".
func EvaluationError(err *field.Error) string {
	if cause, _, found := strings.Cut(err.Detail, " evaluating rule: "); found {
		return cause
	}
	if cause, _, found := strings.Cut(err.Detail, ": call arguments did not match a supported operator"); found {
		return strings.Trim(cause, "'")
	}
	return ""
}

// errorsAt returns the errors about the value at path, or about something inside it.
func errorsAt(path schema.Path, errs field.ErrorList) field.ErrorList {
	isHere := pathMatcher(path)
	return slices.DeleteFunc(slices.Clone(errs), func(err *field.Error) bool { return !isHere(kube.FieldOf(err)) })
}

// pathMatcher returns a test for the server's spellings of a path, and of what is below it.
func pathMatcher(path schema.Path) func(spelled string) bool {
	pattern := `(?s)^`
	for _, step := range path {
		name := regexp.QuoteMeta(step.Name)
		if step.IsEach() {
			name = ".*"
		}
		pattern += `(\.` + name + `|\.?\[` + name + `\])`
	}
	compiled := regexp.MustCompile(pattern + `($|[.\[])`)
	return func(spelled string) bool { return compiled.MatchString("." + spelled) }
}
