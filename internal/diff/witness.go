package diff

import (
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/prove/canonical"
	"github.com/namesake/namesake/internal/prove/encode"
)

// witness is a write that the server's code has taken through both CRDs, with different results.
type witness struct {
	encode.Example
	// stored is the object as the old CRD holds it before an update, or after a create.
	stored map[string]any
	// refusal is the new CRD's error. masked is set if other errors keep the server from getting to it.
	refusal *field.Error
	masked  bool
	// Without a refusal, was and is hold what is read back at the claim's place, and pruned what is dropped.
	was, is []any
	pruned  []string
}

// search returns nil if it finds no witness.
func (c *claim) search() *witness {
	if c.old.compile() != nil || c.next.compile() != nil {
		return nil
	}
	var masked *witness
	for example := range c.Examples(c.goal) {
		if c.edit != nil {
			c.edit(example.Object)
		}
		w := c.try(c.presentable(example, "example"))
		if w == nil {
			w = c.try(c.presentable(example, ""))
		}
		if w == nil {
			continue
		}
		if w = c.shrink(w); !w.masked {
			return w
		}
		if masked != nil {
			break
		}
		masked = w
	}
	return masked
}

// try returns nil unless the old CRD accepts the example and the new one treats it as claimed.
func (c *claim) try(example encode.Example) *witness {
	w := &witness{Example: example}
	if example.Before != nil {
		created := c.old.write(nil, example.Before, false)
		if !created.Accepted() {
			return nil
		}
		w.stored = created.Object
	}
	before := w.stored
	old := c.old.write(before, example.Object, c.createOnly)
	if !old.Accepted() {
		return nil
	}
	if w.stored == nil {
		w.stored = old.Object
	}
	next := c.next.write(before, example.Object, c.createOnly)
	if c.refused {
		if w.refusal = c.refusalAmong(next.Errors); w.refusal != nil {
			return w
		}
		if c.check != nil && c.check.Keyword == canonical.Rule && slices.ContainsFunc(next.Errors, kube.RulesSkipped) {
			// The errors that came first may also have kept the status from being written.
			w.refusal, w.masked = c.refusalAmong(c.next.served.RuleErrors(before, c.next.served.Read(example.Object).Object)), true
			if w.refusal != nil {
				return w
			}
		}
		if w.refusal = c.statusRefusal(next, before, example.Object); w.refusal != nil {
			w.masked = true
			return w
		}
	}
	if !c.altered || next.Object == nil {
		return nil
	}
	if len(next.Errors) > 0 && c.inStatus() && !c.createOnly {
		next.Object = c.next.served.Read(example.Object).Object
	}
	w.was, w.is, w.pruned = c.at.Values(old.Object), c.at.Values(c.Old.Kept(next.Object)), next.Pruned
	if reflect.DeepEqual(w.was, w.is) {
		return nil
	}
	w.is = c.at.Values(next.Object)
	return w
}

func (c *claim) inStatus() bool { return c.StatusApart && len(c.at) > 0 && c.at[0].Name == "status" }

// statusRefusal writes the status of an object that the new CRD would not have created, but finds stored.
func (c *claim) statusRefusal(next admission.Result, before, object map[string]any) *field.Error {
	if len(next.Errors) == 0 || !c.inStatus() {
		return nil
	}
	if before == nil {
		before = withoutStatus(object)
	}
	return c.refusalAmong(c.next.served.UpdateStatus(before, object).Errors)
}

func withoutStatus(object map[string]any) map[string]any {
	out := maps.Clone(object)
	delete(out, "status")
	return out
}

// refusalAmong returns the error that the claim is about, or nil.
func (c *claim) refusalAmong(errs field.ErrorList) *field.Error {
	if len(errs) == 0 {
		return nil
	}
	at := c.at
	if c.check != nil && c.check.Keyword == canonical.Required {
		at = at.Field(c.check.Text)
	}
	place := placePattern(at)
	var second *field.Error
	for _, err := range errs {
		here := place.MatchString("." + fieldOf(err))
		switch {
		case kube.RulesSkipped(err):
		case c.check == nil:
			if here || second == nil && c.edit != nil {
				second = err
			}
		case c.check.Keyword == canonical.Rule:
			if here && isRuleError(err, c.check) {
				return err
			}
		case here && strings.Contains(err.ErrorBody(), errorWords[c.check.Keyword]):
			return err
		case here && second == nil && slices.Contains([]canonical.Keyword{canonical.Pattern, canonical.MinLength, canonical.AllOf}, c.check.Keyword):
			// The server stops at the first of a string's faults.
			second = err
		}
	}
	return second
}

var pathInDetail = regexp.MustCompile(`(?s)^"(.*?)" must (?:not )?validate|value must be of type .*? in (.*)$`)

// fieldOf returns the path of an error. Those about anyOf and its like, and about a number's format, have it only in their text.
func fieldOf(err *field.Error) string {
	if match := pathInDetail.FindStringSubmatch(err.Detail); match != nil && err.Field == "<nil>" {
		return strings.TrimPrefix(match[1]+match[2], ".")
	}
	return strings.TrimPrefix(err.Field, ".")
}

// errorWords are what tells the server's message for a keyword from those for others on the same field.
// multipleOf has several messages, so any will do for it.
var errorWords = map[canonical.Keyword]string{
	canonical.Enum: "Unsupported value", canonical.Required: "Required value", canonical.Pattern: "should match", canonical.Unique: "Duplicate value",
	canonical.Minimum: "greater than", canonical.Maximum: "less than",
	canonical.MaxLength: "Too long", canonical.MinLength: "at least", canonical.MaxItems: "Too many", canonical.MinItems: "at least",
	canonical.MaxProperties: "Too many", canonical.MinProperties: "at least", canonical.Type: " type ", canonical.Format: " type ",
	canonical.AnyOf: "(anyOf)", canonical.OneOf: "(oneOf)", canonical.Not: "(not)", canonical.AllOf: "(allOf)",
}

func isRuleError(err *field.Error, rule *canonical.Check) bool {
	if rule.Message == "" {
		return !strings.Contains(err.Detail, " in body ")
	}
	// With the reason FieldValueDuplicate, the server drops the message.
	return strings.HasSuffix(err.Detail, rule.Message) || err.Type == field.ErrorTypeDuplicate
}

// placePattern matches the server's spellings of a path, and of what is below it.
func placePattern(path canonical.Path) *regexp.Regexp {
	pattern := `(?s)^`
	for _, step := range path {
		name := regexp.QuoteMeta(step.Name)
		if step.Each {
			name = ".*"
		}
		pattern += `(\.` + name + `|\.?\[` + name + `\])`
	}
	return regexp.MustCompile(pattern + `($|[.\[])`)
}

// presentable returns a copy of an example with a namespace and, unless that is "", this name.
func (c *claim) presentable(example encode.Example, name string) encode.Example {
	example = copyOf(example)
	for _, object := range []map[string]any{example.Object, example.Before} {
		metadata, ok := object["metadata"].(map[string]any)
		if ok && name != "" {
			metadata["name"] = name
		}
		if ok && c.old.crd.Spec.Scope == apiextensionsv1.NamespaceScoped {
			metadata["namespace"] = "default"
		}
	}
	return example
}
