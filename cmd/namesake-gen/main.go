// Command namesake-gen is controller-gen, plus CRD validation and Go helpers for declared names.
package main

import (
	"os"

	"github.com/namesake/namesake/internal/cli/gencli"
)

func main() {
	os.Exit(gencli.Main(os.Args[1:], os.Stdout, os.Stderr))
}
