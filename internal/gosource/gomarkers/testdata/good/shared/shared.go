// Package shared is imported, and is no root.
package shared

// +namesake:as=Label
type Zone string

type Ref struct {
	// +namesake:as=Secret
	Secret string `json:"secret"`
}

// +namesake:unknown, but no kind leads here.
type Unused struct{}
