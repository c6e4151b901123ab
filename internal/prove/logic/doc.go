// Package logic decides whether some JSON value satisfies a formula, and builds one if so.
//
// A Value is an unknown place in a JSON document, and a Var is an unknown string, number or boolean.
// Formulas combine atoms about them with And, Or, Not and quantifiers over the elements of a list.
// Solve is a tableau search with backjumping. It learns what a Value may hold from its Sort only once
// the value has to exist, so the size of a schema costs nothing and models stay small.
//
// Its answers are lopsided on purpose. Impossible is a proof. A model is only a good guess, because
// functions that the package cannot run are left free, so callers check each model themselves.
// Every search is bounded by a count of steps, never by a clock, so results are repeatable.
//
// The package must not know about CRDs, CEL or the API server.
package logic
