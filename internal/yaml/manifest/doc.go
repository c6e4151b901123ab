// Package manifest turns files into documents, as kubectl reads them, and leads from a path in a document
// back to its line.
//
// Find lists the files under the user's paths. A File holds Documents, one for each YAML document, JSON value
// or item of a List. Map runs a function on all documents in parallel, and ReadCRDs collects the CRDs among them.
// Positions cost a second parse, so they are found only when asked for.
//
// The package knows the shape of a CRD, but not what makes one valid.
package manifest
