package differential_test

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sort"
	"strconv"
	"strings"
	"testing"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"

	"github.com/namesake/namesake/internal/kube"
	"github.com/namesake/namesake/internal/schema"
)

// answers holds what a judge said to each probe.
type answers map[string]string

const refused = "refused"

// ask puts every probe to a judge. expected only shortens the search for the edge of the cost budget, and may be nil.
func ask(t *testing.T, j judge, expected answers) answers {
	got := answers{}
	askRules(t, j, expected, got)
	askSchemas(t, j, got)
	askRatchets(t, j, got)
	askWholeCRDs(t, j, got)
	askCRDUpdates(t, j, got)
	return got
}

func readLines(t *testing.T, name string) []string {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return slices.DeleteFunc(strings.Split(string(data), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
}

func parse[T any](t *testing.T, text string) (value T) {
	t.Helper()
	if err := utilyaml.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return value
}

// parseProbe reads a line of schemas.txt or ratchets.txt.
func parseProbe(t *testing.T, line string) (schema.Props, []any) {
	props, values, _ := strings.Cut(line, " => ")
	return parse[schema.Props](t, "{"+props+"}"), parse[[]any](t, "["+values+"]")
}

type fields = map[string]schema.Props

func crdWith(properties fields) *crd {
	return &crd{
		ObjectMeta: metav1.ObjectMeta{Name: "probes.example.com"},
		Spec: apiextensionsv1.CustomResourceDefinitionSpec{
			Group: "example.com", Scope: apiextensionsv1.ClusterScoped,
			Names: apiextensionsv1.CustomResourceDefinitionNames{Kind: "Probe", Plural: "probes"},
			Versions: []apiextensionsv1.CustomResourceDefinitionVersion{{
				Name: "v1", Served: true, Storage: true,
				Schema: &apiextensionsv1.CustomResourceValidation{OpenAPIV3Schema: &schema.Props{Type: "object", Properties: properties}},
			}},
		},
	}
}

func objectWith(name string, content object) object {
	content["apiVersion"], content["kind"], content["metadata"] = "example.com/v1", "Probe", object{"name": name}
	return content
}

func mark(accepted bool) string {
	if accepted {
		return "+"
	}
	return "-"
}

// askRules answers "refused", or the most items of a list on which the rule fits the budget, and then for each object
// "+" if the rule holds, "-" if it does not, and "!" if it ends in an error.
func askRules(t *testing.T, j judge, expected, got answers) {
	item := parse[struct {
		Schema  schema.Props
		Common  object
		Objects []object
	}](t, strings.Join(readLines(t, "item.yaml"), "\n"))
	all := item.Schema
	var running []string
	for _, line := range readLines(t, "rules.txt") {
		one := item.Schema
		one.XValidations = apiextensionsv1.ValidationRules{{Rule: line}}
		message, isMessage := strings.CutPrefix(line, "message: ")
		if isMessage {
			one.XValidations[0] = apiextensionsv1.ValidationRule{Rule: "self.b", MessageExpression: message}
		}
		guess, _ := strconv.Atoi(strings.TrimRight(expected[line], " +-!"))
		most := largest(guess, func(items int) bool {
			return j.acceptsCRD(t, crdWith(fields{"list": {
				Type: "array", MaxItems: new(int64(items)), XListType: new("map"), XListMapKeys: []string{"key"},
				Items: &apiextensionsv1.JSONSchemaPropsOrArray{Schema: &one},
			}}), nil)
		})
		got[line] = refused
		if most > 0 {
			got[line] = strconv.Itoa(most)
		}
		if most > 0 && !isMessage {
			got[line] += " "
			all.XValidations = append(all.XValidations, apiextensionsv1.ValidationRule{Rule: line, Message: fmt.Sprintf("<%d>", len(running))})
			running = append(running, line)
		}
	}
	var objects []object
	for _, own := range item.Objects {
		value := maps.Clone(item.Common)
		maps.Copy(value, own)
		objects = append(objects, objectWith("a", object{"item": value}))
	}
	for _, reasons := range j.creates(t, crdWith(fields{"item": all}), objects) {
		text := strings.Join(reasons, "\n")
		for i, line := range running {
			if message := all.XValidations[i].Message; strings.Contains(text, "rule: "+message) {
				got[line] += "!"
			} else {
				got[line] += mark(!strings.Contains(text, message))
			}
		}
	}
}

// largest returns the last number, from 1 to one beyond the budget, that fits. It is 0 if none does.
func largest(guess int, fits func(int) bool) int {
	const limit = kube.RuleBudget + 1
	if guess > 0 && fits(guess) && (guess == limit || !fits(guess+1)) {
		return guess
	}
	if !fits(1) {
		return 0
	}
	// Costs are whole numbers, so only a quotient of the budget can be the last to fit.
	high := 1
	for high < kube.RuleBudget && !fits(kube.RuleBudget/high) {
		high *= 4
	}
	cost := 1 + sort.Search(min(high, kube.RuleBudget)-1, func(i int) bool { return fits(kube.RuleBudget / (i + 1)) })
	if cost == 1 && fits(limit) {
		return limit
	}
	return kube.RuleBudget / cost
}

// askSchemas answers "refused", or for each value "+" if it is accepted and "-" if not.
func askSchemas(t *testing.T, j judge, got answers) {
	all := fields{}
	var objects []object
	var lineOf []string
	for i, line := range readLines(t, "schemas.txt") {
		props, values := parseProbe(t, line)
		if !j.acceptsCRD(t, crdWith(fields{"f": props}), nil) {
			got[line] = refused
			continue
		}
		// The parent keeps a default from reaching the objects of other probes.
		name := fmt.Sprint("p", i)
		all[name] = schema.Props{Type: "object", Properties: fields{"f": props}}
		for _, value := range values {
			objects, lineOf = append(objects, objectWith("a", object{name: object{"f": value}})), append(lineOf, line)
		}
	}
	for i, reasons := range j.creates(t, crdWith(all), objects) {
		got[lineOf[i]] += mark(len(reasons) == 0)
	}
}

// askRatchets answers "+" for each of four writes that is accepted, and "-" for each that is not.
func askRatchets(t *testing.T, j judge, got answers) {
	lines, all := readLines(t, "ratchets.txt"), fields{"phase": {Type: "string"}}
	var objects []object
	for i, line := range lines {
		props, values := parseProbe(t, line)
		name := fmt.Sprint("p", i)
		all[name] = props
		objects = append(objects,
			objectWith(name+"-spec", object{"spec": object{name: values[0]}, "status": object{}}),
			objectWith(name+"-status", object{"spec": object{}, "status": object{name: values[0]}}))
	}
	anything, limited := schema.Props{Type: "object", XPreserveUnknownFields: new(true)}, schema.Props{Type: "object", Properties: all}
	strict := crdWith(fields{"spec": limited, "status": limited})
	strict.Spec.Versions[0].Subresources = &apiextensionsv1.CustomResourceSubresources{Status: &apiextensionsv1.CustomResourceSubresourceStatus{}}
	for i, accepted := range j.updates(t, crdWith(fields{"spec": anything, "status": anything}), strict, objects) {
		got["stored "+lines[i/2]] += mark(accepted[0]) + mark(accepted[1])
	}
}

// askWholeCRDs has the probes that are about no single field.
func askWholeCRDs(t *testing.T, j judge, got answers) {
	selectable := crdWith(fields{"a": {Type: "string"}})
	selectable.Spec.Versions[0].SelectableFields = []apiextensionsv1.SelectableField{{JSONPath: ".a"}}
	got["a selectable field"] = mark(j.acceptsCRD(t, selectable, nil))

	// On an item, the rule "self" costs 1. So each of these lists takes a rule's whole budget.
	lists := fields{}
	for i := range kube.SchemaBudget / kube.RuleBudget {
		lists[fmt.Sprint("l", i)] = parse[schema.Props](t, fmt.Sprintf(
			"{type: array, maxItems: %d, items: {type: boolean, x-kubernetes-validations: [{rule: self}]}}", kube.RuleBudget))
	}
	const wholeBudget = "rules that cost the schema's whole budget, and one more"
	got[wholeBudget] = mark(j.acceptsCRD(t, crdWith(lists), nil))
	lists["b"] = parse[schema.Props](t, "{type: boolean, x-kubernetes-validations: [{rule: self}]}")
	got[wholeBudget] += mark(j.acceptsCRD(t, crdWith(lists), nil))

	for _, metadata := range []string{"{type: object}", "{type: object, properties: {name: {type: string, maxLength: 63}}}"} {
		named := crdWith(fields{"metadata": parse[schema.Props](t, metadata)})
		schema.OfVersion(&named.Spec.Versions[0]).XValidations = apiextensionsv1.ValidationRules{{Rule: "self.metadata.name.contains(self.metadata.name)"}}
		got["a rule that is quadratic in the name, with metadata: "+metadata] = mark(j.acceptsCRD(t, named, nil))
	}
}

func askCRDUpdates(t *testing.T, j judge, got answers) {
	withBundle := func(bundle string) *crd {
		definition := crdWith(nil)
		definition.Spec.Conversion = &apiextensionsv1.CustomResourceConversion{
			Strategy: apiextensionsv1.WebhookConverter,
			Webhook: &apiextensionsv1.WebhookConversion{
				// With one version, the server never calls it.
				ClientConfig:             &apiextensionsv1.WebhookClientConfig{URL: new("https://127.0.0.1/convert"), CABundle: []byte(bundle)},
				ConversionReviewVersions: []string{"v1"},
			},
		}
		return definition
	}
	got["a caBundle that is no certificate, on a create and on an update"] = mark(j.acceptsCRD(t, withBundle("\n"), nil)) +
		mark(j.acceptsCRD(t, withBundle("\n"), withBundle("")))
}
