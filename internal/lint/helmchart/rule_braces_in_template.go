package helmchart

import (
	"bytes"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"text/template/parse"

	"github.com/namesake/namesake/internal/finding"
)

// BracesInTemplate is text in a CRD that Helm takes for a template action.
var BracesInTemplate = finding.Rule{
	ID: "helm-braces", Severity: finding.Warning,
	Summary: `A CRD under a chart's templates/ has "{{" that is not meant for Helm.`,
	Doc: `Helm renders every file under templates/, descriptions and defaults included. Where a field's documentation shows a ` +
		`placeholder such as {{item.title}}, the chart fails to render, or the placeholder silently disappears.` + "\n\n" +
		`Write {{ "{{" }} for each "{{", in the step that copies the CRD into the chart. Or keep the CRD under crds/, which Helm does not render.`,
}

const bracesAdvice = `Write {{ "{{" }} for each "{{" that is not meant for Helm, or move the CRD to crds/.`

var (
	// helmObjects are the fields that Helm gives a template.
	helmObjects = []string{"Values", "Release", "Chart", "Capabilities", "Files", "Template", "Subcharts"}
	// functionsWithoutArguments are those of Helm that make sense as a bare word.
	functionsWithoutArguments = []string{"now", "uuidv4", "list", "tuple", "dict"}

	// errorLine reads the only form in which Go's template parser gives a position.
	errorLine = regexp.MustCompile(`^template: crd:(\d+): `)
)

func checkBraces(f chartFile, text []byte) []finding.Finding {
	if f.rendered || !bytes.Contains(text, []byte("{{")) {
		return nil
	}
	tree := parse.New("crd")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(string(text), "", "", map[string]*parse.Tree{}); err != nil {
		return []finding.Finding{f.finding(BracesInTemplate, text, offsetOfError(text, err), `Helm cannot render the "{{" in this CRD`,
			finding.Lines(`"helm install" fails: `+errorLine.ReplaceAllString(err.Error(), "")+".", bracesAdvice))}
	}
	strays := strayActions(tree.Root)
	if len(strays) == 0 {
		return nil
	}
	more := ""
	if len(strays) > 1 {
		more = fmt.Sprintf("The file has %d such places.", len(strays))
	}
	start := max(bytes.LastIndex(text[:strays[0].Pos], []byte("{{")), 0)
	action, _, _ := bytes.Cut(text[start:], []byte("}}"))
	return []finding.Finding{f.finding(BracesInTemplate, text, start, fmt.Sprintf("Helm takes %s}} in this CRD for a template action", bytes.Join(bytes.Fields(action), []byte(" "))),
		finding.Lines(`Nothing of that name exists in a chart, so "helm install" fails, or the text disappears from the CRD.`, more, bracesAdvice))}
}

func offsetOfError(text []byte, err error) int {
	match := errorLine.FindStringSubmatch(err.Error())
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1])
	offset, _ := bracesInLine(text, number)
	return offset
}

// strayActions returns the pipelines of the actions that name something which a chart does not have. It leaves out the bodies of
// "with" and "range", where a name is that of another value's field.
func strayActions(list *parse.ListNode) []*parse.PipeNode {
	if list == nil {
		return nil
	}
	var strays []*parse.PipeNode
	for _, node := range list.Nodes {
		var pipe *parse.PipeNode
		var inside []*parse.PipeNode
		switch node := node.(type) {
		case *parse.IfNode:
			pipe, inside = node.Pipe, slices.Concat(strayActions(node.List), strayActions(node.ElseList))
		case *parse.RangeNode:
			pipe = node.Pipe
		case *parse.WithNode:
			pipe = node.Pipe
		case *parse.ActionNode:
			pipe = node.Pipe
		}
		if pipe != nil && isUnknown(pipe) {
			strays = append(strays, pipe)
		}
		strays = append(strays, inside...)
	}
	return strays
}

func isUnknown(word parse.Node) bool {
	switch word := word.(type) {
	case *parse.PipeNode:
		words := word.Cmds[0].Args
		if _, isCall := words[0].(*parse.IdentifierNode); isCall && len(words) > 1 {
			words = words[1:]
		}
		return slices.ContainsFunc(words, isUnknown)
	case *parse.FieldNode:
		return !slices.Contains(helmObjects, word.Ident[0])
	case *parse.IdentifierNode:
		return !slices.Contains(functionsWithoutArguments, word.Ident)
	case *parse.ChainNode:
		return isUnknown(word.Node)
	}
	return false
}
