//go:build !gendoc

// Gsd-state keeps a GSD project's .planning/STATE.md true to git.
//
// A command in this package only parses its flags, calls package gitstate or
// install, and prints the result. The rules live in those packages.
package main

import (
	"os"

	"github.com/gsd-state/gsd-state/internal/runenv"
)

func main() {
	runenv.Restore()
	os.Exit(exitCode(execute(os.Args[1:])))
}
