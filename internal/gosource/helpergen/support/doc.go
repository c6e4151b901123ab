// Package support is the code that generated helpers call. Nothing imports it: package helpers copies
// the declarations that a generated file needs into that file, so that an API module gains no dependency.
//
// It is therefore written for other people's packages. Every top-level name starts with "namesake", it
// imports only the standard library and apimachinery, and it uses nothing newer than Go 1.21.
package support
