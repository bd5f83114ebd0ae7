// Package agent knows the programs that a run starts: the command line of each,
// and how to tell from a program's output what it does, what it has cost and why it ended.
// The package starts no process, and never writes to a program's own settings.
package agent

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A Program is one kind of agent, such as Claude Code, with the arguments that the user has added.
type Program interface {
	Name() string
	// Command returns the command line for a job. If the user has told the program to
	// trust the checkout, the command makes it trust the workspace.
	Command(Job) Command
	// ReportsCost says whether the program names a price for its work.
	ReportsCost() bool
	// decoder returns the parser of the program's JSON events, or nil if its output is plain text.
	decoder(Job, *transcript) decoder
}

// A decoder adds one line of a program's output to a transcript. It returns false if
// the line is no event that it knows.
type decoder func(line []byte) bool

// A Job describes one start of an agent program: its prompt, its directories and its limits.
type Job struct {
	// Prompt goes to standard input.
	Prompt string
	// Checkout is the top of the user's checkout. If it is "", the user's trust settings are not read.
	Checkout string
	// Workspace is the top of the clone in which the program works.
	Workspace string
	// Dir is where the program starts: Workspace, or a directory below it.
	Dir string
	// Top is Workspace if Dir is a subdirectory, for the program to be given access to the whole clone. Else it is "".
	Top string
	// Writable are the directories that a sandboxed agent also needs: the git directory and the work board's.
	Writable []string
	// Env are the variables that the agent gets on top of this process's environment.
	Env []string
	// Timeout is how long the program may take, or 0 for no bound.
	Timeout time.Duration
	// BudgetUSD is what the program may spend, or 0 for no bound.
	BudgetUSD float64
}

// A Command is a command line, and what it adds to the environment.
type Command struct {
	Env, Args []string
	// Interrupt is set for a program that should get a Ctrl-C before any other signal.
	Interrupt bool
	// File is a settings file that Args or Env refer to. The caller writes it before starting the program.
	File File
}

// A File holds settings for one start of a program. The zero File is none.
type File struct{ Path, Content string }

// Write makes the file, which only the user can read.
func (f File) Write() error {
	if f.Path == "" {
		return nil
	}
	if err := os.WriteFile(f.Path, []byte(f.Content), 0o600); err != nil {
		return fmt.Errorf("write the agent's settings: %w", err)
	}
	return nil
}

// commandTimeout is how long a shell command may take if the model names no time.
// The programs' default of two minutes is too short for many test suites. With no bound, a
// server that was started in the foreground would cost the whole attempt.
const commandTimeout = 10 * time.Minute

// setTime sets an environment variable of the command to limit in milliseconds, unless the user has set it.
func (c *Command) setTime(name string, limit time.Duration) {
	if os.Getenv(name) == "" {
		c.Env = append(c.Env, fmt.Sprintf("%s=%d", name, limit.Milliseconds()))
	}
}

// Names lists the values that --agent accepts, for messages.
const Names = "claude, codex, gemini or opencode"

// Named returns a known program, with the arguments that the user has added.
func Named(name string, userArgs []string) (Program, error) {
	for _, p := range []Program{claude(userArgs), codex(userArgs), gemini(userArgs), opencode(userArgs)} {
		if p.Name() == name {
			return p, nil
		}
	}
	return nil, fmt.Errorf("there is no agent %q; choose %s, or name any program after -- and leave out --agent", name, Names)
}

// Typed returns a program that is run exactly as the user typed it.
func Typed(args []string) Program { return typed(args) }

type typed []string

func (t typed) Name() string                   { return filepath.Base(t[0]) }
func (t typed) Command(Job) Command            { return Command{Args: t} }
func (typed) ReportsCost() bool                { return false }
func (typed) decoder(Job, *transcript) decoder { return nil }

// hasFlag reports whether the user gave one of these flags. The run then leaves out
// its own value, since the programs refuse most flags a second time.
func hasFlag(args []string, flags ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(flags, name)
	})
}
