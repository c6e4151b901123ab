package kube

import (
	"fmt"

	"k8s.io/apimachinery/pkg/util/version"
)

// Version is the minor version of a Kubernetes 1.x API server: 34 stands for 1.34. Versions compare as numbers.
type Version int

// The servers whose behaviour this package knows.
const (
	// Oldest is the oldest server that can be checked against.
	Oldest Version = 29
	// Baseline is the oldest server that generated constraints work on: they need optionalOldSelf.
	Baseline Version = 30
	// Newest is the server whose libraries are compiled in.
	Newest Version = 37
)

// ParseVersion reads "1.34", and the longer forms that clusters report, such as "v1.34.3-gke.1".
func ParseVersion(s string) (Version, error) {
	parsed, err := version.ParseGeneric(s)
	if err != nil || parsed.Major() != 1 {
		return 0, fmt.Errorf("%q is not a Kubernetes version, such as %s", s, Newest)
	}
	if minor := parsed.Minor(); minor < uint(Oldest) || minor > uint(Newest) {
		return 0, fmt.Errorf("unknown Kubernetes version %s: this build knows %s to %s", s, Oldest, Newest)
	}
	return Version(parsed.Minor()), nil
}

// String returns the version as "1.34".
func (v Version) String() string { return fmt.Sprintf("1.%d", int(v)) }

// Ratchets reports whether the server forgives a stored object the values that an update leaves unchanged.
func (v Version) Ratchets() bool { return v >= ratchets }

// compatibility is the release whose features the server lets new CRDs use: the one before its own,
// so that it can be rolled back.
func (v Version) compatibility() *version.Version { return version.MajorMinor(1, uint(v-1)) }

func (v Version) release() *version.Version { return version.MajorMinor(1, uint(v)) }

// The first server to have each behaviour, with default feature gates.
const (
	ratchets              Version = 30
	keepsOptionalOldSelf  Version = 30
	knowsSelectableFields Version = 30
	keepsSelectableFields Version = 31
	// Earlier servers ignore the maxLength of an int-or-string when they price a rule.
	boundsIntOrString Version = 34
	// Earlier servers take a default of any size for format: int32.
	checksInt32 Version = 35
	// Earlier servers price metadata.name as a string of any length, unless the schema declares it.
	boundsObjectName Version = 37
)
