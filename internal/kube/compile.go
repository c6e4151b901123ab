package kube

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	celgo "github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/ast"
	"github.com/google/cel-go/common/operators"
	"k8s.io/apimachinery/pkg/util/version"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"

	"github.com/namesake/namesake/internal/celexpr"
)

// CompileError is why a server cannot compile an expression.
type CompileError struct {
	// Reason is the compiler's first complaint.
	Reason string
	// Line and Column are its place in the expression. They count from 1, and are 0 if it has no place.
	Line, Column int
	// detail is all that the server says.
	detail string
}

func failure(reason string) *CompileError { return &CompileError{Reason: reason, detail: reason} }

// compilation is one expression, with all that the outcome of compiling it depends on.
type compilation struct {
	text                       string
	isMessage, optionalOldSelf bool
	self                       *apiservercel.DeclType
	server                     Version
	// stored says that the cluster holds the expression already, so that it may use all of the server's functions.
	stored bool
}

// compiled is the outcome of a compilation. The cost is that of one run.
type compiled struct {
	cost    uint64
	failure *CompileError
}

// compilations holds each outcome under a digest. Large sets of CRDs repeat a few rules thousands of times,
// on types that differ only in fields which those rules do not name.
var compilations sync.Map

func (c compilation) result() compiled {
	c.self = narrowed(c.self, selectedFields(c.text))
	key := sha256.Sum256(appendType(fmt.Appendf(nil, "%d %q %t %t %t ", c.server, c.text, c.isMessage, c.optionalOldSelf, c.stored), c.self))
	outcome, known := compilations.Load(key)
	if !known {
		outcome = c.run()
		compilations.Store(key, outcome)
	}
	return outcome.(compiled)
}

// run takes the steps of the server's schemacel.Compile, which has no way to price a rule as another version does.
func (c compilation) run() compiled {
	env, err := c.environment()
	if err != nil {
		return compiled{failure: failure(err.Error())}
	}
	subject, wrongType, wantType := "", "cel expression must evaluate to a bool", celgo.BoolType
	if c.isMessage {
		subject, wrongType, wantType = "messageExpression ", "messageExpression must evaluate to a string", celgo.StringType
	}
	checked, issues := env.Compile(c.text)
	if issues.Err() != nil {
		detail := subject + "compilation failed: " + issues.String()
		first := slices.MinFunc(issues.Errors(), func(a, b *celgo.Error) int {
			return cmp.Or(cmp.Compare(a.Location.Line(), b.Location.Line()), cmp.Compare(a.Location.Column(), b.Location.Column()))
		})
		reason, _, _ := strings.Cut(first.Message, "\n")
		return compiled{failure: &CompileError{
			Reason: strings.TrimSuffix(reason, " (in container '')"),
			Line:   max(first.Location.Line(), 0), Column: first.Location.Column() + 1, detail: detail,
		}}
	}
	if lacking := c.server.lacks(c.text); lacking != nil {
		lacking.detail = subject + "compilation failed: " + lacking.Reason
		return compiled{failure: lacking}
	}
	if checked.OutputType() != wantType {
		return compiled{failure: failure(wrongType)}
	}
	if _, err := env.Program(checked); err != nil {
		return compiled{failure: failure(cmp.Or(subject, "program ") + "instantiation failed: " + err.Error())}
	}
	cost, err := c.server.estimateCost(env, checked, c.self)
	if err != nil {
		return compiled{failure: failure("cost estimation failed: " + err.Error())}
	}
	return compiled{cost: cost}
}

func (c compilation) environment() (*celgo.Env, error) {
	self := c.self.MaybeAssignTypeName("selfType")
	oldSelf := self.CelType()
	if c.optionalOldSelf {
		oldSelf = celgo.OptionalType(oldSelf)
	}
	functions := c.server.compatibility()
	if c.stored {
		functions = c.server.release()
	}
	set, err := environment.MustBaseEnvSet(functions).Extend(environment.VersionedOptions{
		IntroducedVersion: version.MajorMinor(1, 0),
		EnvOptions:        []celgo.EnvOption{celgo.Variable(celexpr.Self, self.CelType()), celgo.Variable(celexpr.OldSelf, oldSelf)},
		DeclTypes:         []*apiservercel.DeclType{self},
	})
	if err != nil {
		return nil, err
	}
	return set.NewExpressionsEnv(), nil
}

// selectedFields returns each name that a rule selects, of whatever value. That is more than it reads of self,
// because the server looks up the size of a computed value's field among the fields of self.
func selectedFields(text string) []string {
	rule, err := celexpr.Parse(text)
	if err != nil {
		return nil
	}
	var fields []string
	ast.PreOrderVisit(rule.AST.Expr(), ast.NewExprVisitor(func(x ast.Expr) {
		if x.Kind() == ast.SelectKind {
			fields = append(fields, x.AsSelect().FieldName())
		} else if call := x.AsCall(); call.FunctionName() == operators.OptSelect {
			name, _ := call.Args()[1].AsLiteral().Value().(string)
			fields = append(fields, name)
		}
	}))
	return fields
}

// narrowed returns t with only the named fields, at any depth. The compiler would otherwise copy the whole type.
func narrowed(t *apiservercel.DeclType, names []string) *apiservercel.DeclType {
	switch {
	case t.IsList():
		return apiservercel.NewListType(narrowed(t.ElemType, names), t.MaxElements)
	case t.IsMap():
		return apiservercel.NewMapType(t.KeyType, narrowed(t.ElemType, names), t.MaxElements)
	case !t.IsObject():
		return t
	}
	fields := map[string]*apiservercel.DeclField{}
	for _, selected := range names {
		// A reserved word selects the field of its escaped name.
		for _, name := range []string{selected, "__" + selected + "__"} {
			if f, ok := t.Fields[name]; ok && fields[name] == nil {
				fields[name] = new(*f)
				fields[name].Type = narrowed(f.Type, names)
			}
		}
	}
	return apiservercel.NewObjectType(t.TypeName(), fields)
}

func appendType(out []byte, t *apiservercel.DeclType) []byte {
	out = fmt.Appendf(out, "%s %d(", t.TypeName(), t.MaxElements)
	if t.ElemType != nil {
		out = appendType(out, t.ElemType)
	}
	for _, name := range slices.Sorted(maps.Keys(t.Fields)) {
		out = appendType(append(append(out, name...), ':'), t.Fields[name].Type)
	}
	return append(out, ')')
}
