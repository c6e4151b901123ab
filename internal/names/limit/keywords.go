package limit

import (
	"encoding/json"
	"math"
	"strconv"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"

	"github.com/namesake/namesake/internal/automata"
	"github.com/namesake/namesake/internal/names/target"
	"github.com/namesake/namesake/internal/schema"
)

// NaturalPattern matches the numbers from 0 on, in decimal.
const NaturalPattern = `^(0|[1-9][0-9]*)$`

const integerPattern = `^(0|-?[1-9][0-9]*)$`

// DomainOf returns what the keywords of a string or integer schema admit. A keyword that is too
// intricate is left out: a larger domain can only make a constraint redundant, never wrong.
func DomainOf(s *schema.Props) Domain {
	d := AnyString()
	narrow := func(chars *automata.DFA, err error) {
		if err == nil {
			chars, err = d.Chars.Intersect(chars)
		}
		if err == nil && chars.States() <= target.MaxPrefix*4 {
			d = Domain{chars, d.MaxLength}.And(AnyString())
		}
	}
	if s.Type == "integer" {
		d = integerDomain(s)
	}
	if len(s.Enum) > 0 {
		narrow(automata.Words(EnumOf(s)...))
	}
	if s.Pattern != "" {
		narrow(automata.Compile(s.Pattern))
	}
	if s.MinLength != nil {
		narrow(automata.Length(int(min(*s.MinLength, Unbounded)), automata.Unbounded))
	}
	if s.MaxLength != nil {
		d.MaxLength = min(d.MaxLength, int(min(*s.MaxLength, Unbounded)))
	}
	for i := range s.AllOf {
		part := DomainOf(&s.AllOf[i])
		d.MaxLength = min(d.MaxLength, part.MaxLength)
		narrow(part.Chars, nil)
	}
	return d
}

func integerDomain(s *schema.Props) Domain {
	lo, hi := IntegerRange(s)
	d := Domain{Language(integerPattern), max(Digits(lo), Digits(hi))}
	if lo >= 0 {
		d.Chars = Language(NaturalPattern)
	}
	return d
}

// IntegerRange returns the least and greatest value of an integer. It counts the format as a bound: a controller cannot decode anything larger.
func IntegerRange(s *schema.Props) (lo, hi int64) {
	lo, hi = math.MinInt64, math.MaxInt64
	if s.Format == "int32" {
		lo, hi = math.MinInt32, math.MaxInt32
	}
	if m := s.Minimum; m != nil && *m > float64(lo) && *m < float64(hi) {
		lo = int64(math.Ceil(*m))
		if s.ExclusiveMinimum && float64(lo) == *m {
			lo++
		}
	}
	if m := s.Maximum; m != nil && *m < float64(hi) && *m >= float64(lo) {
		hi = int64(math.Floor(*m))
		if s.ExclusiveMaximum && float64(hi) == *m {
			hi--
		}
	}
	return lo, hi
}

// Digits returns the length of a number in decimal, with its sign.
func Digits(n int64) int { return len(strconv.FormatInt(n, 10)) }

// EnumOf returns the values of an enum as text.
func EnumOf(s *schema.Props) []string {
	values := make([]string, len(s.Enum))
	for i, value := range s.Enum {
		values[i] = TextOf(value)
	}
	return values
}

// TextOf returns a JSON string's content, or a number as it is written.
func TextOf(value apiextensionsv1.JSON) string {
	var text string
	if json.Unmarshal(value.Raw, &text) != nil {
		return string(value.Raw)
	}
	return text
}
