package validate

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation/field"

	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/kube/admission"
	"github.com/namesake/namesake/internal/schema"
)

// A GitOps tool decrypts values and substitutes variables before the server sees an object. What the server would say
// of such a placeholder is left out, and everything else about the object is still reported.

// EncryptedObject is a custom resource that SOPS has encrypted.
var EncryptedObject = finding.Rule{
	ID: "encrypted-object", Severity: finding.Note,
	Summary: "Objects are encrypted with SOPS, so their encrypted values were not checked.",
	Doc: "The \"sops\" key and the encrypted values never reach the server, because the object is decrypted first. The rest of the " +
		"object is checked, though CEL rules may not run. All such objects are one finding.\n\n" +
		"To check one in full, pipe in the output of \"sops decrypt FILE\".",
}

// UnsubstitutedVariable is a ${VAR} that the server would refuse as it stands.
var UnsubstitutedVariable = finding.Rule{
	ID: "unsubstituted-variable", Severity: finding.Warning,
	Summary: "Objects have a ${VAR} where the server would refuse it, so those values were not checked.",
	Doc: "The object works only if Flux or envsubst replaces the variable first. The rest of the object is checked, though CEL rules " +
		"may not run. All such objects are one finding.\n\n" +
		"To check them in full, substitute first: \"kustomize build DIR | flux envsubst | namesake validate --crds PATH -\".",
}

const decryptHelp = `To check an object in full, pipe in the output of "sops decrypt FILE".`

var variable = regexp.MustCompile(`\$\{[A-Za-z_]\w*[^}]*\}`)

func isEncrypted(text string) bool { return strings.HasPrefix(text, "ENC[") }

// placeholder is a string in an object that stands for another value.
type placeholder struct {
	text string
	// path is spelled with dots alone, as dotted does.
	path string
	// readByRule says that a CEL rule of an object or list around the value depends on it.
	readByRule bool
}

// dotted makes "a[b]" and "a.b" equal. The server spells a key of a map in both ways.
var dotted = strings.NewReplacer("[", ".", "]", "").Replace

// withoutPlaceholderErrors returns the answer less what it says of placeholders, and reports those instead.
func withoutPlaceholderErrors(o *object, content map[string]any, answer admission.Result) admission.Result {
	if answer.Accepted() {
		return answer
	}
	// A CRD that declares the key, as SopsSecret does, takes its objects encrypted.
	sops, _ := content["sops"].(map[string]any)
	encrypted := sops["mac"] != nil && slices.Contains(answer.Pruned, "sops")
	if encrypted {
		o.addForKind(o.at(EncryptedObject, ".sops", "it is encrypted with SOPS, and its encrypted values were not checked", decryptHelp))
	}
	var placeholders []placeholder
	if encrypted || bytes.Contains(o.doc.JSON, []byte("${")) {
		placeholders = findPlaceholders(content, "", o.schema(), func(text string) bool { return encrypted && isEncrypted(text) || variable.MatchString(text) })
	}

	var refusedVariables []string
	answer.Pruned = slices.DeleteFunc(answer.Pruned, func(path string) bool {
		if variable.MatchString(path) {
			refusedVariables = append(refusedVariables, path)
			return true
		}
		return encrypted && path == "sops"
	})
	answer.Errors = slices.DeleteFunc(answer.Errors, func(err *field.Error) bool {
		i := slices.IndexFunc(placeholders, func(p placeholder) bool { return p.mayCause(err) })
		if i >= 0 && !isEncrypted(placeholders[i].text) {
			refusedVariables = append(refusedVariables, kube.FieldOf(err))
		}
		return i >= 0
	})
	if len(refusedVariables) > 0 {
		f := o.at(UnsubstitutedVariable, pathFromRoot(refusedVariables[0]), "a value has a ${VAR} in it, and was not checked",
			"The server refuses it as it stands. If Flux or envsubst replaces variables first, pipe in their output to check the result.")
		o.addForKind(f)
	}
	return answer
}

func (p placeholder) mayCause(err *field.Error) bool {
	at := dotted(pathFromRoot(kube.FieldOf(err)))
	switch {
	case kube.RulesSkipped(err):
		return false
	case at == p.path:
		return true
	case p.path == ".metadata.name" && (at == "" || at == ".metadata") && kube.KeywordOf(err) == "": // A root rule can read the name without a schema for it.
		return true
	case strings.HasPrefix(at, ".metadata") && err.BadValue == p.text: // An invalid label is reported at the map.
		return true
	}
	return p.readByRule && kube.KeywordOf(err) == "" && strings.HasPrefix(p.path, at+".")
}

// findPlaceholders searches a value whose schema is node, or nil where it has none.
func findPlaceholders(value any, path string, node *schema.Node, isPlaceholder func(string) bool) []placeholder {
	var found []placeholder
	switch value := value.(type) {
	case string:
		if isPlaceholder(value) {
			found = append(found, placeholder{text: value, path: dotted(path), readByRule: isReadFromAbove(node)})
		}
	case []any:
		for i, item := range value {
			found = append(found, findPlaceholders(item, fmt.Sprint(path, ".", i), node.Child(schema.Step{Kind: schema.Each}), isPlaceholder)...)
		}
	case map[string]any:
		for key, member := range value {
			found = append(found, findPlaceholders(member, path+"."+key, childByName(node, key), isPlaceholder)...)
			if isPlaceholder(key) {
				found = append(found, placeholder{text: key, path: dotted(path + "." + key)})
			}
		}
	}
	return found
}

func isReadFromAbove(node *schema.Node) bool {
	if node == nil {
		return false
	}
	for above := node.Parent; above != nil; above = above.Parent {
		for _, validation := range above.XValidations {
			if rule, err := celexpr.Parse(validation.Rule); err == nil && rule.ReadsContent(node.Path[len(above.Path):]) {
				return true
			}
		}
	}
	return false
}
