// Package prove answers questions of the form "is there an object, or an update, such that ...?".
//
// An answer is a proof that there is none, a witness, or "unknown". A witness has been taken through the
// API server's own code, which confirmed it, and has been shrunk. All work is bounded by counts of steps,
// never by a clock, so the same question always gets the same answer.
//
// A Prover asks about one version of a CRD, and a Comparison asks how two differ. Package canonical gives a schema its normal form,
// encode turns a question into a formula, and logic solves that. The package must not know which findings
// its answers lead to, or how they are worded.
package prove

// Outcome is the kind of answer that a question got.
type Outcome int

// The outcomes.
const (
	// Unknown means that there is no proof, and that the search found nothing that the server confirms.
	Unknown Outcome = iota
	// Impossible means that it is proved that there is no such write.
	Impossible
	// Plausible means that the solver has a solution, and that no server was asked. Only a Value answers so.
	Plausible
	// Confirmed comes with a witness.
	Confirmed
)
