// Package helpercall says what the private functions in a generated zz_generated.names.go do to a name, for
// programs that read such a file. It holds for the files that earlier releases wrote too.
package helpercall

// Effect is what a function does with the text that it is given.
type Effect int

// The effects.
const (
	// Lowers returns the text in lower case.
	Lowers Effect = iota + 1
	// Cuts returns as many characters of the text as the next argument says.
	Cuts
	// ChecksPart returns one part of a name as it is, or a number in decimal.
	ChecksPart
	// ChecksName returns the whole name as it is, and an error.
	ChecksName
	// Shortens returns the whole name, cut down if it is too long, and an error.
	Shortens
)

// Call describes one function.
type Call struct {
	Effect Effect
	// Text is the index of the parameter that holds the text. A receiver does not count.
	Text int
}

var calls = map[string]Call{
	"namesakeLower":               {Lowers, 0},
	"namesakeCut":                 {Cuts, 0},
	"namesakeName.field":          {ChecksPart, 1},
	"namesakeName.required":       {ChecksPart, 1},
	"namesakeName.outside":        {ChecksPart, 1},
	"namesakeName.ordinal":        {ChecksPart, 1},
	"namesakeName.ordinalFromOne": {ChecksPart, 1},
	"namesakeName.oneOf":          {ChecksPart, 1},
	"namesakeName.lowerAlnum":     {ChecksPart, 1},
	"namesakeName.digits":         {ChecksPart, 1},
	"namesakeName.check":          {ChecksName, 0},
	"namesakeName.fitHash":        {Shortens, 0},
	"namesakeName.fitExternal":    {Shortens, 0},
}

// Lookup describes the function that is written Function or Type.Method.
func Lookup(name string) (Call, bool) {
	call, ok := calls[name]
	return call, ok
}
