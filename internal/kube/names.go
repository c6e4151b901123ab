package kube

import (
	"slices"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

// NameField is a field of spec.names that the naming controller checks.
type NameField string

// The fields. The first three share one namespace within a group, and the last two another.
const (
	Plural    NameField = "plural"
	Singular  NameField = "singular"
	ShortName NameField = "shortNames"
	Kind      NameField = "kind"
	ListKind  NameField = "listKind"
)

// Claim is a name in one field of a CRD.
type Claim struct {
	CRD   string
	Field NameField
	// Index is the place of a short name in its list.
	Index int
	Name  string
}

// nameKey is equal for claims that clash.
type nameKey struct {
	name   string
	isKind bool
}

func (c Claim) key() nameKey { return nameKey{c.Name, c.Field == Kind || c.Field == ListKind} }

// Claims lists the names of a CRD, less empty ones. It adds no defaults.
func Claims(crd string, names apiextensionsv1.CustomResourceDefinitionNames) []Claim {
	claims := []Claim{{crd, Plural, 0, names.Plural}, {crd, Singular, 0, names.Singular}}
	for i, name := range names.ShortNames {
		claims = append(claims, Claim{crd, ShortName, i, name})
	}
	claims = append(claims, Claim{crd, Kind, 0, names.Kind}, Claim{crd, ListKind, 0, names.ListKind})
	return slices.DeleteFunc(claims, func(c Claim) bool { return c.Name == "" })
}

// namedCRD is what the naming controller reads and writes of a CRD.
type namedCRD struct {
	name string
	// wanted is spec.names, and accepted is status.acceptedNames. Neither is changed in place.
	wanted, accepted apiextensionsv1.CustomResourceDefinitionNames
	// refused is NamesAccepted=False.
	refused     bool
	established bool
	// pending is a write of spec.names that has not reached the server yet.
	pending *apiextensionsv1.CustomResourceDefinitionNames
}

// namingState is some CRDs of one group.
type namingState []namedCRD

func (s namingState) held() map[nameKey]Claim {
	held := map[nameKey]Claim{}
	for _, crd := range s {
		for _, claim := range Claims(crd.name, crd.accepted) {
			if _, ok := held[claim.key()]; !ok {
				held[claim.key()] = claim
			}
		}
	}
	return held
}

// blocked returns the names that the CRD wants and cannot have. A name is free if nobody holds it, the CRD's own
// other fields included.
func (c namedCRD) blocked(held map[nameKey]Claim) []Claim {
	own := Claims(c.name, c.accepted)
	return slices.DeleteFunc(Claims(c.name, c.wanted), func(want Claim) bool {
		_, taken := held[want.key()]
		return !taken || slices.ContainsFunc(own, func(has Claim) bool { return has.Field == want.Field && has.Name == want.Name })
	})
}

// synced is one pass of the controller over the CRD.
func (c namedCRD) synced(held map[nameKey]Claim) (next namedCRD, changed bool) {
	// The controller returns here before it looks at the condition, which therefore can stay False for good.
	if sameNames(c.wanted, c.accepted) {
		return c, false
	}
	next = c
	next.accepted = c.wanted
	blocked := c.blocked(held)
	for _, claim := range blocked {
		switch claim.Field {
		case Plural:
			next.accepted.Plural = c.accepted.Plural
		case Singular:
			next.accepted.Singular = c.accepted.Singular
		case ShortName:
			next.accepted.ShortNames = c.accepted.ShortNames
		case Kind:
			next.accepted.Kind = c.accepted.Kind
		case ListKind:
			next.accepted.ListKind = c.accepted.ListKind
		}
	}
	next.refused = len(blocked) > 0
	next.established = c.established || !next.refused
	return next, next.refused != c.refused || !sameNames(next.accepted, c.accepted)
}

func sameNames(a, b apiextensionsv1.CustomResourceDefinitionNames) bool {
	return a.Plural == b.Plural && a.Singular == b.Singular && a.Kind == b.Kind && a.ListKind == b.ListKind &&
		slices.Equal(a.ShortNames, b.ShortNames) && slices.Equal(a.Categories, b.Categories)
}

func (c namedCRD) written() namedCRD {
	c.wanted, c.pending = *c.pending, nil
	return c
}

// settle runs the controller until nothing changes.
func (s namingState) settle() {
	held := s.held()
	for again := true; again; {
		again = false
		for i, crd := range s {
			next, changed := crd.synced(held)
			if !changed {
				continue
			}
			for _, claim := range Claims(crd.name, crd.accepted) {
				delete(held, claim.key())
			}
			for _, claim := range slices.Backward(Claims(next.name, next.accepted)) {
				held[claim.key()] = claim
			}
			s[i], again = next, true
		}
	}
}
