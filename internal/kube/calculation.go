package kube

import (
	"fmt"
	"strings"
	"sync"

	celgo "github.com/google/cel-go/cel"
	"github.com/google/cel-go/common/types"
	"github.com/google/cel-go/common/types/ref"
	celconfig "k8s.io/apiserver/pkg/apis/cel"
	apiservercel "k8s.io/apiserver/pkg/cel"
	"k8s.io/apiserver/pkg/cel/environment"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
)

// HasFormat reports whether the server takes text for a string of this format.
func HasFormat(format, text string) bool { return strfmt.Default.Validates(format, text) }

// MaxOperands is how many operands a Calculation can have.
const MaxOperands = 8

// Calculation is a CEL expression over plain values, with the functions that the server gives to rules.
// Operand N is sN, iN, dN, bN or xN, for a string, an int, a double, a bool or a value of any type.
// With a capital letter it is a list of those.
type Calculation struct {
	// Type is the CEL type of the result, such as "bool" or "google.protobuf.Duration".
	Type    string
	program celgo.Program
}

var calculationEnv = sync.OnceValues(func() (*celgo.Env, error) {
	var operands []celgo.EnvOption
	for prefix, t := range map[string]*celgo.Type{"s": celgo.StringType, "i": celgo.IntType, "d": celgo.DoubleType, "b": celgo.BoolType, "x": celgo.DynType} {
		for i := range MaxOperands {
			operands = append(operands, celgo.Variable(fmt.Sprint(prefix, i), t), celgo.Variable(fmt.Sprint(strings.ToUpper(prefix), i), celgo.ListType(t)))
		}
	}
	return environment.MustBaseEnvSet(environment.DefaultCompatibilityVersion()).StoredExpressionsEnv().Extend(operands...)
})

// NewCalculation compiles an expression.
func NewCalculation(expression string) (*Calculation, error) {
	env, err := calculationEnv()
	if err != nil {
		return nil, err
	}
	checked, issues := env.Compile(expression)
	if err := issues.Err(); err != nil {
		return nil, err
	}
	// A hundredth of what a rule may spend, because callers run a calculation many times.
	program, err := env.Program(checked, celgo.CostLimit(celconfig.PerCallLimit/100))
	return &Calculation{Type: checked.OutputType().String(), program: program}, err
}

// Run returns the result for operands given by name. Numbers, durations and times (in seconds) and
// quantities are float64. A result that is none of these, nor a string or a bool, is a ref.Val.
func (c *Calculation) Run(operands map[string]any) (any, error) {
	result, _, err := c.program.Eval(operands)
	if err != nil {
		return nil, err
	}
	return plainValue(result), nil
}

func plainValue(result ref.Val) any {
	switch v := result.(type) {
	case types.Bool, types.String, types.Double:
		return v.Value()
	case types.Int:
		return float64(v)
	case types.Uint:
		return float64(v)
	case types.Duration:
		return v.Seconds()
	case types.Timestamp:
		return float64(v.UnixMicro()) / 1e6
	case apiservercel.Quantity:
		return v.AsApproximateFloat64()
	}
	return result
}
