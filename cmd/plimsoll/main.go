// Command plimsoll checks and times Kubernetes storage.
package main

import (
	"os"

	"github.com/plimsoll/plimsoll/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr)) }
