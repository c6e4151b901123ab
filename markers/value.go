package markers

import (
	"strings"

	ctmarkers "sigs.k8s.io/controller-tools/pkg/markers"
)

// Value is all the arguments of +namesake:as or +namesake:keysAs, of which As and KeysAs hold only the targets:
//
//	// +namesake:as=Subdomain;LabelValue,enforce=warn,message="must be a valid Secret name"
type Value struct {
	As      []string
	Enforce string `marker:",optional"`
	Message string `marker:",optional"`
}

// controller-tools has no marker with both an unnamed argument and named ones, so the targets are given a name.
var valueDefinition = ctmarkers.Must(ctmarkers.MakeDefinition("value", ctmarkers.DescribesField, Value{}))

// ParseValue reads a +namesake:as or +namesake:keysAs marker, from its plus on.
func ParseValue(marker string) (Value, error) {
	_, arguments, _ := strings.Cut(marker, "=")
	return parseValueArguments(arguments)
}

func parseValueArguments(arguments string) (Value, error) {
	parsed, err := valueDefinition.Parse("+value:as=" + arguments)
	return parsed.(Value), err
}

// ParseMarker lets controller-tools read the marker with its further arguments.
func (a *As) ParseMarker(_, _, arguments string) error {
	value, err := parseValueArguments(arguments)
	*a = value.As
	return err
}

// ParseMarker lets controller-tools read the marker with its further arguments.
func (k *KeysAs) ParseMarker(_, _, arguments string) error {
	value, err := parseValueArguments(arguments)
	*k = value.As
	return err
}
