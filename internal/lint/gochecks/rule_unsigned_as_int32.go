package gochecks

import (
	"fmt"
	"math"

	"github.com/namesake/namesake/internal/finding"
)

// UnsignedAsInt32 is a uint32 whose schema has the range of an int32.
var UnsignedAsInt32 = finding.Rule{
	ID: "uint32-as-int32", Severity: finding.Warning,
	Summary: "A uint32 field has format int32, so newer servers refuse the upper half of its values.",
	Doc: "controller-gen gives a uint32 the format int32. From Kubernetes 1.36 on, the server enforces that format, and refuses " +
		"a value above 2147483647 that older servers accept.\n\n" +
		"If the field needs such values, give it +kubebuilder:validation:Format=int64 and a maximum. If not, say so with " +
		"a maximum or an enum, and the finding goes away. This rule needs the Go types: use --from.",
}

func checkUnsigned(f field) (finding.Finding, bool) {
	isBounded := len(f.Enum) > 0 || f.Maximum != nil && *f.Maximum <= math.MaxInt32
	if f.Format != "int32" || isBounded || !f.hasGoType("uint32") {
		return finding.Finding{}, false
	}
	message := fmt.Sprintf("%s is a uint32 with format int32, so Kubernetes 1.36 and later refuse its values above %d", f.Path.Dotless(), math.MaxInt32)
	help := "If it needs no such values, give it a Maximum. To allow every uint32, add these markers:\n" +
		f.markers("Format=int64", "Minimum=0", fmt.Sprint("Maximum=", uint32(math.MaxUint32)))
	return UnsignedAsInt32.At(f.declaration.Position, message, help), true
}
