package main

import (
	"os"
	"path/filepath"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// agentCheck fails while the code of the scripted agent's step is bad.
const agentCheck = `! grep -s bad "src/$(echo "$GSD_TASK" | tr / _).state"`

func agentScript() string {
	path, _ := filepath.Abs("testdata/agent.sh") // a test that lacks it fails to start it
	return path
}

// moves sets what the scripted agent, $AGENT, does at each step.
func moves(ts *testscript.TestScript, _ bool, args []string) {
	ts.Setenv("AGENT", agentScript())
	ts.Setenv("CHECK", agentCheck)
	ts.Setenv("MOVES", strings.Join(args, " "))
}

// calls checks the scripted agent's calls since the last check, as STEP:ATTEMPT.
func calls(ts *testscript.TestScript, _ bool, want []string) {
	file := filepath.Join(ts.Getenv("HOME"), "calls")
	log, _ := os.ReadFile(file) // there is none before the first call
	var got []string
	for line := range strings.Lines(string(log)) {
		got = append(got, strings.Join(strings.Fields(line)[:2], ":"))
	}
	if strings.Join(got, " ") != strings.Join(want, " ") {
		ts.Fatalf("the calls are %v, want %v", got, want)
	}
	writeFile(ts, file, "")
}
