// Package encode turns two versions of a schema, CEL rules included, into questions for package logic.
//
// The unknown is an object as the old schema stores it, so the old schema's checks are its axioms.
// The new schema is a second view of the same object, in which removed fields are gone and new fields
// hold their defaults. A rule becomes two formulas, for when it is true and for when it is false;
// where neither holds, it fails with an error. Functions without a meaning in logic are known by their
// text, so that equal calls have equal results, and are run by the server's library to find examples.
//
// Integer overflow and the cost limit at run time are not modelled. The package must not know about
// findings or files, and does not check its own examples.
package encode
