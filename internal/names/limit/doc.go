// Package limit is the typed model of what declared names ask of a resource. Package solve builds it, package
// emit writes it as validation, and package wording puts it into English.
//
// A Name is a declaration bound to one schema. It has one Variant for each way through its "or" parts, and a
// variant is a sequence of Pieces that is derived while some Conditions hold. A Version lists what the names need:
//
//   - A FieldLimit holds for one string whenever that exists, so schema keywords can state it.
//   - A Constraint is a Test that must pass while a variant is derived. It takes CEL.
//   - A Requirement is what one name asks by itself, even where other limits imply it. It serves explanations.
//
// The package must not know how limits are found, or how they are spelled in CEL or in English.
package limit
