package kube

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	"k8s.io/apiextensions-apiserver/pkg/apis/apiextensions"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	crdvalidation "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/validation"
	schemacel "k8s.io/apiextensions-apiserver/pkg/apiserver/schema/cel"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	apiservercel "k8s.io/apiserver/pkg/cel"
)

// compiledRule is what validation needs from the compiler. The costs are those of one run.
type compiledRule struct {
	cost, messageCost       uint64
	failure, messageFailure string
}

// compiled holds a compiledRule under the digest of each signature. Large sets of CRDs repeat a few rules
// thousands of times, on types that differ only in fields which those rules do not read.
var compiled sync.Map

// compileRules calls the server's compiler for the node's rules that it has not seen.
func compileRules(info *crdvalidation.CELTypeInfo, server Version, stored storedExpressions) ([]compiledRule, error) {
	results := make([]compiledRule, len(info.Schema.XValidations))
	keys := make([][sha256.Size]byte, len(results))
	unseen := *info.Schema
	unseen.XValidations = nil
	var places []int
	words := map[string]bool{}
	for i, rule := range info.Schema.XValidations {
		self := narrowed(info.DeclType, wordsIn(rule.Rule+" "+rule.MessageExpression))
		keys[i] = sha256.Sum256(signature(rule, self, server, stored))
		if known, ok := compiled.Load(keys[i]); ok {
			results[i] = known.(compiledRule)
		} else {
			unseen.XValidations, places = append(unseen.XValidations, rule), append(places, i)
			maps.Copy(words, wordsIn(rule.Rule+" "+rule.MessageExpression))
		}
	}
	if len(places) == 0 {
		return results, nil
	}
	fresh, err := schemacel.Compile(&unseen, narrowed(info.DeclType, words), celconfig.PerCallLimit, server.celEnvironment(), stored)
	if err != nil {
		return nil, err
	}
	for j, i := range places {
		r := fresh[j]
		results[i] = compiledRule{r.MaxCost, r.MessageExpressionMaxCost, failure(r.Error), failure(r.MessageExpressionError)}
		compiled.Store(keys[i], results[i])
	}
	return results, nil
}

func failure(err *apiservercel.Error) string {
	if err == nil {
		return ""
	}
	return withoutTypeNumbers(err.Detail)
}

var typeNumber = regexp.MustCompile(`selfType\d+`)

// withoutTypeNumbers takes the clock out of a compiler's message: the server names the type of self after it.
func withoutTypeNumbers(message string) string {
	return typeNumber.ReplaceAllString(message, "selfType")
}

// narrowed returns t with only the fields that words name, since a rule can select no others. The compiler
// would otherwise copy the whole type, four times.
func narrowed(t *apiservercel.DeclType, words map[string]bool) *apiservercel.DeclType {
	switch {
	case t.IsList():
		return apiservercel.NewListType(narrowed(t.ElemType, words), t.MaxElements)
	case t.IsMap():
		return apiservercel.NewMapType(t.KeyType, narrowed(t.ElemType, words), t.MaxElements)
	case !t.IsObject():
		return t
	}
	fields := map[string]*apiservercel.DeclField{}
	for word := range words {
		// A reserved word selects the field of its escaped name.
		for _, name := range []string{word, "__" + word + "__"} {
			if f, ok := t.Fields[name]; ok {
				field := *f
				field.Type = narrowed(f.Type, words)
				fields[name] = &field
			}
		}
	}
	return apiservercel.NewObjectType(t.TypeName(), fields)
}

// signature spells all that the outcome of compiling depends on.
func signature(rule apiextensionsv1.ValidationRule, self *apiservercel.DeclType, server Version, stored storedExpressions) []byte {
	out := fmt.Appendf(nil, "%d %q %q %t %t %t ", server, rule.Rule, rule.MessageExpression,
		rule.OptionalOldSelf != nil && *rule.OptionalOldSelf, stored[rule.Rule], stored[rule.MessageExpression])
	var spell func(*apiservercel.DeclType)
	spell = func(t *apiservercel.DeclType) {
		out = fmt.Appendf(out, "%s %d(", t.TypeName(), t.MaxElements)
		if t.ElemType != nil {
			spell(t.ElemType)
		}
		for _, name := range slices.Sorted(maps.Keys(t.Fields)) {
			out = append(append(out, name...), ':')
			spell(t.Fields[name].Type)
		}
		out = append(out, ')')
	}
	spell(self)
	return out
}

// wordsIn returns a superset of the identifiers in a CEL expression.
func wordsIn(expression string) map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsFuncSeq(expression, func(r rune) bool {
		return r != '_' && (r < '0' || r > '9') && (r < 'a' || r > 'z') && (r < 'A' || r > 'Z')
	}) {
		words[word] = true
	}
	return words
}

// withoutPlainRules returns the CRD as the library is to see it, and marks the schemas that it has changed.
//
// The library compiles every rule anew. Of a plain rule it asks only that it compile and fit the budget, and
// expressionProblems asks that of the same compiler, with a cache. So a schema whose rules are all plain goes without them.
func withoutPlainRules(crd *apiextensions.CustomResourceDefinition, schemas []versionSchema) *apiextensions.CustomResourceDefinition {
	bare := map[*apiextensions.JSONSchemaProps]*apiextensions.JSONSchemaProps{}
	for i, s := range schemas {
		if hasRules(*s.root) {
			bare[s.root] = stripPlainRules(s.root)
			schemas[i].plain = bare[s.root] != nil
		}
	}
	replace := func(v *apiextensions.CustomResourceValidation) *apiextensions.CustomResourceValidation {
		if v == nil || bare[v.OpenAPIV3Schema] == nil {
			return v
		}
		return &apiextensions.CustomResourceValidation{OpenAPIV3Schema: bare[v.OpenAPIV3Schema]}
	}
	out := *crd
	out.Spec.Validation, out.Spec.Versions = replace(crd.Spec.Validation), slices.Clone(crd.Spec.Versions)
	for i := range out.Spec.Versions {
		out.Spec.Versions[i].Schema = replace(out.Spec.Versions[i].Schema)
	}
	return &out
}

// stripPlainRules takes a schema that has rules. It returns nil if one is not plain, or must be run on a default.
func stripPlainRules(s *apiextensions.JSONSchemaProps) *apiextensions.JSONSchemaProps {
	if s.Default != nil || slices.ContainsFunc(s.XValidations, needsMoreThanCompiling) {
		return nil
	}
	out := *s
	out.XValidations, out.Properties = nil, maps.Clone(s.Properties)
	for _, step := range stepsToRules(s) {
		child := stripPlainRules(step.from(s))
		// The library limits what a resource's own fields may have.
		if child == nil || step.property == "metadata" || step.property == "apiVersion" || step.property == "kind" {
			return nil
		}
		step.set(&out, child)
	}
	return &out
}

func needsMoreThanCompiling(rule apiextensions.ValidationRule) bool {
	isLine := func(text string) bool { return strings.TrimSpace(text) != "" && !strings.ContainsAny(text, "\r\n") }
	return !isLine(rule.Rule) || rule.Message != "" && !isLine(rule.Message) || rule.MessageExpression != "" && !isLine(rule.MessageExpression) ||
		rule.Reason != nil || rule.FieldPath != "" || rule.OptionalOldSelf != nil || strings.Contains(rule.Rule, schemacel.OldScopedVarName)
}
