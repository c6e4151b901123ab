// Package emit writes limits as validation: schema keywords, and CEL for a CRD or an admission policy.
//
// Translate turns one constraint into CEL in either dialect (translate.go). A stored object may already break
// the constraint, so the check for updates comes in several forms that forgive it less and less (update.go).
// CRDs puts keywords and rules into schemas (keywords.go, crd.go), and has the server's own validation pick
// the first form of each rule that fits the cost budget (fit.go).
//
// The package must not know files or YAML, nor decide what a name needs.
package emit
