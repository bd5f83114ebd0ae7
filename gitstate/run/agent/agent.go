// Package agent knows the programs that a run starts: the command line of each,
// and how to read from its output what it does, what that cost and why it ended.
// It starts no process, and never writes to a program's own settings.
package agent

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

// A Program is one kind of agent, with the user's own arguments.
type Program interface {
	Name() string
	// Command passes on the trust that the program has in the job's checkout.
	Command(Job) Command
	// ReportsCost says whether its Usage has a price.
	ReportsCost() bool
	// decoder is nil for a program whose output is plain text.
	decoder(Job, *transcript) decoder
}

// A decoder takes in one line of JSON, and reports whether it understood that.
type decoder func(line []byte) bool

// A Job is one start of a program.
type Job struct {
	// Prompt goes to standard input.
	Prompt string
	// Checkout is the top of the user's checkout. Without it no settings are read.
	Checkout string
	// Workspace is the top of the clone in which the program works.
	Workspace string
	// Dir is where the program starts: Workspace, or a directory below it.
	Dir string
	// Top is the top of the working tree, if the program starts below it.
	Top string
	// Writable are the directories that a commit and the board write to.
	Writable []string
	// Env is what the run adds to our own environment.
	Env []string
	// Timeout is how long it may take, or 0 for no bound.
	Timeout time.Duration
	// BudgetUSD is what it may spend, or 0 for no bound.
	BudgetUSD float64
}

// A Command is a command line, and what it adds to the environment.
type Command struct {
	Env, Args []string
	// Interrupt is set if it is best ended as by Ctrl-C.
	Interrupt bool
	// File must be written before the start.
	File File
}

// A File holds settings for one start of a program. The zero File is none.
type File struct{ Path, Content string }

// Write makes the file, for the user's eyes only.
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
// The programs' two minutes are too few for many test suites. With no bound, a
// server that was started in the foreground would cost the whole attempt.
const commandTimeout = 10 * time.Minute

// setTime gives a variable a time in milliseconds, unless the user has set it.
func (c *Command) setTime(name string, limit time.Duration) {
	if os.Getenv(name) == "" {
		c.Env = append(c.Env, fmt.Sprintf("%s=%d", name, limit.Milliseconds()))
	}
}

// Names are those of the programs that Named knows.
const Names = "claude, codex, gemini or opencode"

// Named returns a known program, with more arguments for it.
func Named(name string, more []string) (Program, error) {
	for _, p := range []Program{claude(more), codex(more), gemini(more), opencode(more)} {
		if p.Name() == name {
			return p, nil
		}
	}
	return nil, fmt.Errorf("there is no agent %q; choose %s, or name any program after -- and leave out --agent", name, Names)
}

// hasFlag reports whether the user gave one of these flags. Ours is then left
// out, since the programs refuse most flags a second time.
func hasFlag(args []string, flags ...string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(flags, name)
	})
}
