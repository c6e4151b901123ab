// Package interp is an abstract interpreter for Go in SSA form. It runs a controller on a resource whose fields are
// symbols, and records each string that reaches a place where Kubernetes takes a name. It knows Go, and which fields of
// Kubernetes' types hold names (role.go). What libraries do and what idioms mean is handed to it, as a Library and as
// Heuristics (hooks.go). It must not know limits, markers or schemas.
//
// # The abstract domain
//
// A Value is a set of guarded options, {(guard, term)}: the expression is that term wherever that guard holds. The guards
// of one value exclude each other as far as they are known. The empty value means that nothing is known, and becomes a
// new symbol when it is read.
//
// A Guard is a conjunction of literals, and so is the path condition, Machine.Path. A Literal stands for a fact about one
// symbol ("spec.backup is present"), a disjunction of other guards, or a test that is not modelled. Each has a
// Dependence, which says what decides it. Conflict can miss a contradiction, but never sees a false one.
//
// A Term is one of:
//
//	Number, Boolean, Null   a constant
//	Literal                 a boolean that is not constant
//	*Text                   a string, as a sequence of fixed text, symbols, ordinals, hashes and filters
//	*Symbol                 a field of a resource, a value from outside, or one that was lost, with the reason
//	Length                  the length of a term, plus a constant
//	Pointer, *Record        the address of a variable or field, and a struct. One heap serves all branches.
//	*List, *Table           a slice and a map, whose items and entries have guards of their own
//	*closure, Boxed, *Tuple a function, a value in an interface, and several results
//
// # Evaluation
//
// Each block of a function runs once, after all that lead to it, with their values joined. A call is inlined, so each call
// site has its own arguments. A loop runs once for each item that is known, and once more for all others, with its
// variables widened: a counter becomes an ordinal or a symbol, and a string that grows is lost. So no fixed point is needed.
//
// Precision is given up in three ways. A value keeps at most maxOptions options. A block that only leads to an error is not
// run, unless a caller tolerates that error (failure.go). And a call that is past a limit in budget.go counts as unknown.
//
// A run starts from one entry point, with a new heap and a budget of its own. Runs share only the package-level variables,
// which they cannot change, and after ShareStores what all earlier runs put into struct fields (carry.go).
package interp
