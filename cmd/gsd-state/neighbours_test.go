//go:build interop

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestBesideRealTools runs the scripts that need the real hook managers and
// gsd-tools. `make interop` installs those that come from npm.
func TestBesideRealTools(t *testing.T) {
	programs, err := filepath.Abs("../../interop/node_modules/.bin")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(programs); err != nil {
		t.Fatalf("%v; run `make interop`", err)
	}
	if _, err := exec.LookPath("pre-commit"); err != nil {
		t.Fatalf("%v; install the pre-commit framework", err)
	}
	params := scriptParams(t, "testdata/neighbours")
	setup := params.Setup
	params.Setup = func(env *testscript.Env) error {
		env.Setenv("PATH", programs+string(os.PathListSeparator)+env.Getenv("PATH"))
		env.Setenv("NO_COLOR", "1")
		return setup(env)
	}
	testscript.Run(t, params)
}
