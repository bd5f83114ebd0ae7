package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func adopt(ts *testscript.TestScript, _ bool, args []string) {
	project(ts, false, args)
	ts.Check(ts.Exec("gsd-state", "init"))
	ts.Check(ts.Exec("git", "add", "--all"))
	ts.Check(ts.Exec("git", "commit", "--quiet", "--allow-empty", "-m", "Start"))
}

func complete(ts *testscript.TestScript, _ bool, args []string) {
	finish(ts, false, args)
	ts.Check(ts.Exec("git", "commit", "-m", "docs("+args[0]+"): add the summary"))
}

func work(ts *testscript.TestScript, _ bool, args []string) {
	write(ts, false, args)
	ts.Check(ts.Exec("git", "add", args[0]))
	ts.Check(ts.Exec("git", "commit", "-m", "Write "+args[0]))
}

func current(ts *testscript.TestScript, _ bool, args []string) {
	clean(ts, false, nil)
	ts.Check(ts.Exec("gsd-state", "sync", "--check"))
	rows(ts, false, args)
}

func at(ts *testscript.TestScript, neg bool, args []string) {
	ts.Check(ts.Exec("git", "rev-parse", args[0]))
	if got := strings.TrimSpace(ts.ReadFile("stdout")); (got == args[1]) == neg {
		ts.Fatalf("%s is %s", args[0], got)
	}
}

// processes counts the git processes that gsd-state starts, through a stand-in
// for it that turns on git's trace.
func processes(ts *testscript.TestScript, _ bool, args []string) {
	dir, path := ts.Getenv("WORK")+"/.counting", ts.Getenv("PATH")
	writeFile(ts, dir+"/trace", "")
	writeFile(ts, dir+"/started", "")
	ts.Check(os.WriteFile(dir+"/gsd-state", []byte("#!/bin/sh\necho >>\"$WORK/.counting/started\"\nGIT_TRACE=$WORK/.counting/trace exec \"$BIN/gsd-state\" \"$@\"\n"), 0o777))
	ts.Setenv("PATH", dir+string(os.PathListSeparator)+path)
	defer ts.Setenv("PATH", path)
	ts.Check(ts.Exec(args[1], args[2:]...))
	if ts.ReadFile(dir+"/started") == "" {
		ts.Fatalf("git did not start gsd-state, so there is nothing to count")
	}
	var most int
	_, err := fmt.Sscan(args[0], &most)
	ts.Check(err)
	if trace := ts.ReadFile(dir + "/trace"); strings.Count(trace, "trace: built-in: git") > most {
		ts.Fatalf("more than %d git processes:\n%s", most, trace)
	}
}

// unprivileged runs a program that file modes bind, as they do not bind root.
func unprivileged(ts *testscript.TestScript, neg bool, args []string) {
	if os.Getuid() == 0 {
		args = slices.Concat([]string{"setpriv", "--bounding-set=-dac_override", "--inh-caps=-dac_override"}, args)
	}
	program(args[0])(ts, neg, args[1:])
}

func canDropPrivileges() bool {
	return os.Getuid() > 0 || exec.Command("setpriv", "--bounding-set=-dac_override", "true").Run() == nil
}

// cloneAgrees checks that a new clone, which remembers nothing, finds the same
// rows with the same numbers, in the table and in all.
func cloneAgrees(ts *testscript.TestScript, _ bool, cloneFlags []string) {
	clone := ts.Getenv("WORK") + "/.clone"
	ts.Check(os.RemoveAll(clone))
	ts.Check(ts.Exec("git", slices.Concat([]string{"clone", "--quiet", "--no-local", "--template="}, cloneFlags, []string{".", clone})...))
	history := func(dir string, flags ...string) string {
		ts.Check(ts.Exec("gsd-state", append([]string{"-C", dir, "history"}, flags...)...))
		return ts.ReadFile("stdout")
	}
	for _, flags := range [][]string{nil, {"--all"}} {
		if history(clone, flags...) != history(".", flags...) {
			ts.Fatalf("a new clone has another history")
		}
	}
}

// lose deletes a loose object, so that any command that reads it fails.
func lose(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec("git", "rev-parse", args[0]))
	id := strings.TrimSpace(ts.ReadFile("stdout"))
	ts.Check(os.Remove(ts.MkAbs(".git/objects/" + id[:2] + "/" + id[2:])))
}
