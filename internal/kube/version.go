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
	// Newest is the server whose libraries are compiled in, and the default where no version is given.
	Newest Version = 37
	// LastKnown is the last server that can be checked against. Those after Newest are known only by their differences from it.
	LastKnown Version = 38

	future = LastKnown + 1
)

// ParseVersion reads "1.34", and the longer forms that clusters report, such as "v1.34.3-gke.1".
func ParseVersion(s string) (Version, error) {
	parsed, err := version.ParseGeneric(s)
	if err != nil || parsed.Major() != 1 {
		return 0, fmt.Errorf("%q is not a Kubernetes version, such as %s", s, Newest)
	}
	if minor := parsed.Minor(); minor < uint(Oldest) || minor > uint(LastKnown) {
		return 0, fmt.Errorf("unknown Kubernetes version %s: this build knows %s to %s", s, Oldest, LastKnown)
	}
	return Version(parsed.Minor()), nil
}

// String returns the version as "1.34".
func (v Version) String() string { return fmt.Sprintf("1.%d", int(v)) }

// Ratchets reports whether the server forgives a stored object the values that an update leaves unchanged.
func (v Version) Ratchets() bool { return v >= ratchets }

// RatchetsStatus reports whether a write to /status is forgiven unchanged values too.
func (v Version) RatchetsStatus() bool { return v >= ratchetsStatus }

// compatibility is the release whose features the server lets new CRDs use: the one before its own,
// so that it can be rolled back.
func (v Version) compatibility() *version.Version { return version.MajorMinor(1, uint(v-1)) }

func (v Version) release() *version.Version { return version.MajorMinor(1, uint(v)) }
