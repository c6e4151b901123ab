// Package solve turns declarations and a schema into the typed limits of package limit. It does no I/O, writes
// no CEL, and knows neither Go types nor YAML.
//
// A target is a regular language with a length limit, and the two are solved apart. Lengths are a sum
// (length.go). Characters are a relation between the fields, which the target's automaton decides
// (machine.go, program.go, relation.go). The projection of a name on one field is the set of values with
// which some values of the other fields make a good name.
//
// Each version is solved in two steps:
//
//  1. Projections that hold whenever the field exists become limits of the field itself (projection.go).
//  2. Whatever the limited fields still leave open becomes constraints (constraints.go, characters.go, unique.go).
//
// The first step only ever states what is necessary, and the second states all that remains. Together
// that is why the result is both sound and exact.
package solve
