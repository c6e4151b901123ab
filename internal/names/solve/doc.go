// Package solve turns declarations and a schema into constraints. It does no I/O, and knows neither Go types nor YAML.
//
// A declaration becomes a name, and a name has one variant for each way through its "or" parts. A
// variant is a row of pieces under some conditions. Pieces are text, fields that admission sees, and
// open parts that it does not see, which are taken at their worst.
//
// A target is a regular language with a length limit, and the two are solved apart. Lengths are a sum
// (length.go). Characters are a relation between the fields, which the target's automaton decides
// (machine.go, relation.go). Its projection on one field is that field's share.
//
// Each version is then solved in three steps:
//
//  1. Shares that hold whenever the field exists narrow the field itself, and become keywords (share.go, keywords.go).
//  2. Whatever the narrowed fields still leave open becomes clauses (clause.go, characters.go, unique.go).
//  3. Each clause is written as CEL, in several forms that forgive a stored violator less and less (rule.go).
//     The server's own validation picks the first form that fits its cost budget (install.go).
//
// The first step only ever states what is necessary, and the second states all that remains. Together
// that is why the result is both sound and exact.
package solve
