package config

import (
	"fmt"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/namesake/namesake/internal/yaml/manifest"
)

// fieldGlob is a pattern of fields in an object, such as ".spec.pools[*].template.**", with one element for each step.
type fieldGlob []string

// anyItem is the step to an item of a list or a value of a map, whichever index or key it has.
const anyItem = "\x00"

var (
	// fieldStep matches .name, ["quoted name"], and an index or a key in brackets.
	fieldStep = regexp.MustCompile(`\.([^.\[\]]+)|\[("(?:[^"\\]|\\.)*")\]|\[[^\]]*\]`)
	// schemaRoot and schemaStep match a path into a CRD's schema, as lint reports it.
	schemaRoot = regexp.MustCompile(`^\.spec\.(versions\[\d+\]\.schema|validation)\.openAPIV3Schema`)
	schemaStep = regexp.MustCompile(`^\.(?:properties\[([^\]]*)\]|(items|additionalProperties)|(?:allOf|anyOf|oneOf)\[\d+\]|not)`)
)

func parseFieldGlob(pattern string) (fieldGlob, error) {
	whole := pattern
	if strings.HasPrefix(pattern, "**") {
		whole = "." + pattern
	}
	steps := objectSteps(whole)
	valid := len(steps) > 0 && fieldStep.ReplaceAllString(whole, "") == ""
	for _, step := range steps {
		if _, err := path.Match(step, ""); err != nil {
			valid = false
		}
	}
	if !valid {
		return nil, fmt.Errorf(`%q is not a valid glob of fields: write it like ".spec.template.**" or ".spec.pools[*].name"`, pattern)
	}
	return steps, nil
}

// matches tests the path of a finding, which leads either into an object or into the schema of its CRD.
func (g fieldGlob) matches(findingPath string) bool {
	if root := schemaRoot.FindString(findingPath); root != "" {
		return manifest.MatchSteps(g, schemaSteps(findingPath[len(root):]))
	}
	return findingPath != "" && manifest.MatchSteps(g, objectSteps(findingPath))
}

func objectSteps(objectPath string) []string {
	var steps []string
	for _, match := range fieldStep.FindAllStringSubmatch(objectPath, -1) {
		name := match[1]
		if quoted, err := strconv.Unquote(match[2]); err == nil {
			name = quoted
		} else if name == "" {
			name = anyItem
		}
		steps = append(steps, hideSlashes(name))
	}
	return steps
}

// schemaSteps returns the steps to the field that a schema describes. It stops at a keyword such as maxLength.
func schemaSteps(schemaPath string) []string {
	var steps []string
	for match := schemaStep.FindStringSubmatch(schemaPath); match != nil; match = schemaStep.FindStringSubmatch(schemaPath) {
		switch {
		case match[1] != "":
			steps = append(steps, hideSlashes(match[1]))
		case match[2] != "":
			steps = append(steps, anyItem)
		}
		schemaPath = schemaPath[len(match[0]):]
	}
	return steps
}

// hideSlashes lets "*" match a name such as example.com/key, where path.Match would stop at the slash.
func hideSlashes(name string) string { return strings.ReplaceAll(name, "/", "\x01") }
