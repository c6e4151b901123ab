// Package celexpr is the one place that parses and prints CEL, and that says what a rule reads.
//
// It knows CEL's syntax, and how the API server escapes field names. It must not know types or costs,
// which are the server's to judge (package kube), or what any rule is for.
package celexpr

import (
	"fmt"
	"sync"

	"github.com/google/cel-go/common"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/parser"
	apiservercel "k8s.io/apiserver/pkg/cel"
)

// The variables of a CRD rule.
const (
	Self    = "self"
	OldSelf = "oldSelf"
)

// Rule is a parsed expression. Macros stay the calls that they look like, so that the tree is the text's own.
type Rule struct {
	Text string
	// AST is shared by all who parse the same text, and must not be changed.
	AST *ast.AST
	// Reads lists what the rule reads of self and oldSelf, in the order of the text.
	Reads []Read
}

// SyntaxError says where an expression stops making sense.
type SyntaxError struct {
	// Line and Column count from 1.
	Line, Column int
	Message      string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("at character %d: %s", e.Column, e.Message) }

// parsed holds a function that returns the result for each text. Shared types repeat a rule hundreds of times in one CRD.
var parsed sync.Map

// Parse returns the rule with this text, or a *SyntaxError.
func Parse(text string) (*Rule, error) {
	result, known := parsed.Load(text)
	if !known {
		result, _ = parsed.LoadOrStore(text, sync.OnceValues(func() (*Rule, error) { return parse(text) }))
	}
	return result.(func() (*Rule, error))()
}

func parse(text string) (*Rule, error) {
	p, err := parser.NewParser(parser.EnableOptionalSyntax(true), parser.EnableIdentEscapeSyntax(true))
	if err != nil {
		return nil, err
	}
	tree, issues := p.Parse(common.NewTextSource(text))
	if errs := issues.GetErrors(); len(errs) > 0 {
		return nil, &SyntaxError{Line: errs[0].Location.Line(), Column: errs[0].Location.Column() + 1, Message: errs[0].Message}
	}
	return &Rule{Text: text, AST: tree, Reads: readsOf(tree.Expr())}, nil
}

// FieldName returns how a CRD rule spells a property, such as a__dash__b for "a-b". ok is false if no rule can reach it.
func FieldName(property string) (field string, ok bool) { return apiservercel.Escape(property) }

// PropertyName returns the property that a field in a CRD rule stands for.
func PropertyName(field string) string {
	if name, ok := apiservercel.Unescape(field); ok {
		return name
	}
	return field
}
