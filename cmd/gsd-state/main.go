//go:build !gendoc

// Gsd-state keeps a GSD project's .planning/STATE.md true to git.
//
// Each command is a file of this package that parses its flags, calls the
// packages below and prints. The rules live in those packages.
package main

import (
	"os"

	"github.com/gsd-state/gsd-state/internal/runenv"
)

func main() {
	runenv.Restore()
	os.Exit(exitCode(execute(os.Args[1:])))
}
