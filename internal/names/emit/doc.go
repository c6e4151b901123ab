// Package emit writes limits as validation: schema keywords, and CEL for a CRD or an admission policy.
//
// A scope writes the fields, conditions and tests of one variant in either dialect (scope.go, conditions.go, pieces.go).
// translate.go makes a CRD rule of a constraint, and policy.go the expressions of a policy.
//
// CRDs puts keywords and rules into schemas (crd.go, version.go). A stored object may already break a constraint, so the
// check for updates comes in several forms that forgive it less and less (update.go). Each rule gets the first form that
// the server neither refuses to install (fit.go) nor stops when it runs (runtime.go). If there is none, advice.go finds bounds.
//
// The package must not know files or YAML, nor decide what a name needs.
package emit
