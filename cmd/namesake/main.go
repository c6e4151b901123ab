// Command namesake checks CustomResourceDefinitions, changes to them and their objects, without a cluster.
package main

import (
	"os"

	"github.com/namesake/namesake/internal/cli"
)

func main() { os.Exit(cli.Main()) }
