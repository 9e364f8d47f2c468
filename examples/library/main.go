// Command library is the plimsoll command with one more check and one more benchmark:
//
//	go run . list
//	go run . run --focus example
package main

import (
	"os"

	"github.com/plimsoll/plimsoll/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:], os.Stdout, os.Stderr, suite)) }
