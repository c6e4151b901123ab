package gochecks

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-tools/pkg/loader"
	"sigs.k8s.io/controller-tools/pkg/webhook"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/celexpr"
	"github.com/namesake/namesake/internal/finding"
	"github.com/namesake/namesake/internal/gosource/gomarkers"
	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/schema"
)

// UndecodableDuration is a metav1.Duration whose schema admits other strings.
var UndecodableDuration = finding.Rule{
	ID: "undecodable-duration", Severity: finding.Warning,
	Summary: "A metav1.Duration field admits strings that Go cannot decode.",
	Doc: "controller-gen makes a plain string of a metav1.Duration, and Format=duration admits days and weeks, which Go does not know. " +
		"The server stores \"1d\", the controller's client fails to decode the list that holds it, and the controller then sees no " +
		"object of that kind at all.\n\n" +
		"Give the field the pattern that the finding shows. Fields of the status are not reported, because the controller writes them. " +
		"Nor is a kind whose +kubebuilder:webhook marker is in the loaded packages, because the webhook refuses what it cannot decode. " +
		"This rule needs the Go types: use --from.",
}

// goDuration matches what time.ParseDuration takes, but for overflow.
const goDuration = `^[-+]?(0|(([0-9]+(\.[0-9]*)?|\.[0-9]+)(ns|us|µs|μs|ms|s|m|h))+)$`

// advisedPattern leaves out the forms that nobody writes, and negative durations.
const advisedPattern = `^(0|([0-9]+(\.[0-9]+)?(ns|us|µs|ms|s|m|h))+)$`

func checkDuration(f field) (finding.Finding, bool) {
	if f.Type != "string" || f.isDecodedOnWrite || f.Path[0].Name == "status" || !f.hasGoType("k8s.io/apimachinery/pkg/apis/meta/v1.Duration") {
		return finding.Finding{}, false
	}
	// Without the format, CEL's duration() fails on the same strings as Go does, so a rule above may be the guard.
	if f.Format != "duration" && isReadFromAbove(f.Node) {
		return finding.Finding{}, false
	}
	example, found := undecodableExample(f.Props)
	if !found {
		return finding.Finding{}, false
	}
	message := fmt.Sprintf("%s admits %q, which metav1.Duration cannot decode", f.Path.Dotless(), example)
	help := "One such object keeps the controller from listing any object of its kind. These markers admit only what Go can decode:\n" +
		f.markers("Type=string", "Pattern=`"+advisedPattern+"`")
	return UndecodableDuration.At(f.declaration.Position, message, help), true
}

// webhooksIn returns the admission webhooks that markers declare. The webhook generator reports those that do not parse.
func webhooksIn(pkgs []*loader.Package) []webhook.Config {
	var webhooks []webhook.Config
	for _, pkg := range pkgs {
		for _, comment := range gomarkers.Comments(pkg) {
			if !strings.HasPrefix(comment.Text, "+"+webhook.ConfigDefinition.Name+":") {
				continue
			}
			if parsed, err := webhook.ConfigDefinition.Parse(comment.Text); err == nil {
				webhooks = append(webhooks, parsed.(webhook.Config))
			}
		}
	}
	return webhooks
}

// decodesEachWrite reports whether no create or update of a CRD's objects succeeds without the webhook's answer.
func decodesEachWrite(w webhook.Config, def *apiextensionsv1.CustomResourceDefinition) bool {
	has := func(list []string, wanted string) bool {
		return slices.ContainsFunc(list, func(item string) bool { return item == "*" || strings.EqualFold(item, wanted) })
	}
	return strings.EqualFold(w.FailurePolicy, "fail") && has(w.Groups, def.Spec.Group) && has(w.Resources, def.Spec.Names.Plural) &&
		has(w.Verbs, "create") && has(w.Verbs, "update")
}

func isReadFromAbove(node *schema.Node) bool {
	for above := node.Parent; above != nil; above = above.Parent {
		for _, validation := range above.XValidations {
			rule, err := celexpr.Parse(validation.Rule)
			if err == nil && !rule.UsesOldSelf() && rule.ReadsContent(node.Path[len(above.Path):]) {
				return true
			}
		}
	}
	return false
}

// undecodableExample returns a string that the server's validation admits and time.ParseDuration does not.
func undecodableExample(props *schema.Props) (string, bool) {
	root := &schema.Props{Type: "object", Properties: map[string]schema.Props{"value": *props}}
	validator, err := kube.NewValidator(root, kube.Newest)
	if err != nil {
		return "", false
	}
	for _, candidate := range append([]string{"1d", "10"}, beyondGoDurations(props)...) {
		if _, err := time.ParseDuration(candidate); err != nil && len(validator.Validate(map[string]any{"value": candidate})) == 0 {
			return candidate, true
		}
	}
	return "", false
}

// beyondGoDurations returns strings that the enum or the pattern offers, and that may be no durations.
func beyondGoDurations(props *schema.Props) []string {
	var offered []string
	for _, value := range props.Enum {
		var text string
		if json.Unmarshal(value.Raw, &text) == nil {
			offered = append(offered, text)
		}
	}
	admitted, err := automata.Compile(props.Pattern)
	if err != nil || props.Pattern == "" {
		return offered
	}
	beyond, err := admitted.Minus(automata.MustCompile(goDuration))
	if err != nil {
		return offered
	}
	if example, ok, err := beyond.Example(int(ptr.Deref(props.MinLength, 0)), int(ptr.Deref(props.MaxLength, 64))); ok && err == nil {
		offered = append(offered, example)
	}
	return offered
}
