package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

// program runs name. After "!" it must fail, and not with the status of wrong
// usage, which would hide a slip in the script. A panic has that status too.
func program(name string) scriptCommand {
	wrongUsage := map[string]int{"git": gitUsage, programName: exitUsage}
	return func(ts *testscript.TestScript, neg bool, args []string) {
		err := ts.Exec(name, args...)
		if !neg {
			ts.Check(err)
			return
		}
		exit, ok := errors.AsType[*exec.ExitError](err)
		if !ok || exit.ExitCode() == wrongUsage[name] {
			ts.Fatalf("%s should refuse, and gave: %v", name, err)
		}
	}
}

type scriptCommand = func(ts *testscript.TestScript, neg bool, args []string)

// positive makes a command fail after "!", which it would otherwise ignore.
func positive(command scriptCommand) scriptCommand {
	return func(ts *testscript.TestScript, neg bool, args []string) {
		if neg {
			ts.Fatalf("this command does not take !")
		}
		command(ts, neg, args)
	}
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(got) != args[0] {
		ts.Fatalf("exit status %d, want %s", got, args[0])
	}
}

func capture(ts *testscript.TestScript, _ bool, args []string) {
	ts.Check(ts.Exec(args[1], args[2:]...))
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
}

func writeFile(ts *testscript.TestScript, path, content string) {
	ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(path)), 0o777))
	ts.Check(os.WriteFile(ts.MkAbs(path), []byte(content), 0o666))
}

func write(ts *testscript.TestScript, _ bool, args []string) {
	writeFile(ts, args[0], strings.Join(append(args[1:], ""), "\n"))
}

func appendLines(ts *testscript.TestScript, _ bool, args []string) {
	writeFile(ts, args[0], ts.ReadFile(args[0])+strings.Join(append(args[1:], ""), "\n"))
}

func replace(ts *testscript.TestScript, _ bool, args []string) {
	pattern, err := regexp.Compile("(?m)" + args[1])
	ts.Check(err)
	old := ts.ReadFile(args[0])
	if !pattern.MatchString(old) {
		ts.Fatalf("no match for %#q in %s", args[1], args[0])
	}
	writeFile(ts, args[0], pattern.ReplaceAllString(old, strings.ReplaceAll(args[2], `\n`, "\n")))
}

func clean(ts *testscript.TestScript, _ bool, _ []string) {
	// Plumbing first: unlike status, it does not refresh the index.
	ts.Check(ts.Exec("git", "diff-files", "--quiet"))
	ts.Check(ts.Exec("git", "status", "--porcelain"))
	if dirt := ts.ReadFile("stdout"); dirt != "" {
		ts.Fatalf("the tree is not clean")
	}
}

func project(ts *testscript.TestScript, _ bool, args []string) {
	var roadmap strings.Builder
	roadmap.WriteString("# Roadmap\n")
	for i, arg := range args {
		plans, err := strconv.Atoi(arg)
		ts.Check(err)
		fmt.Fprintf(&roadmap, "\n### Phase %d: Part %d\n\n", i+1, i+1)
		for n := 1; n <= plans; n++ {
			id := fmt.Sprintf("%02d-%02d", i+1, n)
			fmt.Fprintf(&roadmap, "- [ ] %s-PLAN.md — Step %d.%d\n", id, i+1, n)
			writeFile(ts, planPath(id, "PLAN"), "---\nwave: 1\n---\n\n<objective>\nDo "+id+".\n</objective>\n")
		}
	}
	writeFile(ts, ".planning/ROADMAP.md", roadmap.String())
	writeFile(ts, ".planning/STATE.md", "# Project State\n\n## Current Position\n\nPhase: 1\nStatus: Ready to execute\n\n## Decisions\n\n- Keep it small.\n")
}

func planPath(id, kind string) string {
	phase, _, _ := strings.Cut(id, "-")
	return ".planning/phases/" + phase + "-part/" + id + "-" + kind + ".md"
}

func finish(ts *testscript.TestScript, _ bool, args []string) {
	for _, id := range args {
		writeFile(ts, planPath(id, "SUMMARY"), "# Summary of "+id+"\n")
		ts.Check(ts.Exec("git", "add", planPath(id, "SUMMARY")))
	}
}

var rowPattern = regexp.MustCompile(`(?m)^\| (\d+) \| [^|]+ \| (\w+) \| ([^:|]*?)(?::.*)? \|\r?$`)

func rows(ts *testscript.TestScript, _ bool, want []string) {
	var got []string
	for _, row := range rowPattern.FindAllStringSubmatch(ts.ReadFile(".planning/STATE.md"), -1) {
		got = append(got, strings.Join(row[1:], ":"))
	}
	if fmt.Sprint(got) != fmt.Sprint(want) {
		ts.Fatalf("rows are %v, want %v", got, want)
	}
}
