// Gsd-state-mcp serves gsd-state to one agent over the Model Context Protocol,
// on standard input and output.
//
// It is a program of its own because the MCP SDK would slow the start of every git hook.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/internal/cli"
	"github.com/gsd-state/gsd-state/internal/runenv"
)

const (
	programName = "gsd-state-mcp"

	exitFailed = 1
	exitUsage  = 2

	help = `Serve gsd-state to one agent over MCP, on standard input and output

Usage:
  gsd-state-mcp --agent ID [-C DIR] [--remote NAME]

Flags:
%s
Example:
  claude mcp add gsd-state -- gsd-state-mcp --agent agent-1
`
)

func main() {
	runenv.Restore()
	os.Exit(run(os.Args[1:]))
}

func run(args []string) (exitStatus int) {
	flags := pflag.NewFlagSet(programName, pflag.ContinueOnError)
	flags.SortFlags = false
	flags.Usage = func() { fmt.Printf(help, flags.FlagUsages()) }
	agent := cli.EnvFlag(flags, "agent", board.AgentVariable, "act as the agent `ID`, which no other agent may use")
	dir := flags.StringP("directory", "C", ".", "serve the project in `DIR`")
	remote := cli.EnvFlag(flags, "remote", board.RemoteVariable, "use the board on the git remote `NAME`")
	showVersion := flags.Bool("version", false, "print the version")
	err := flags.Parse(args)
	if errors.Is(err, pflag.ErrHelp) {
		return 0
	}
	if err != nil {
		return fail(exitUsage, err)
	}
	if flags.NArg() > 0 {
		return fail(exitUsage, fmt.Errorf("unexpected argument %q", flags.Arg(0)))
	}
	if *showVersion {
		fmt.Println(programName, cli.Version())
		return 0
	}
	if err := board.CheckAgent(*agent); err != nil {
		return fail(exitUsage, err)
	}
	if err := cli.ChangeDir(*dir); err != nil {
		return fail(exitFailed, err)
	}
	if err := newServer(*agent, *remote).Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		return fail(exitFailed, err)
	}
	return 0
}

func fail(exitStatus int, err error) int {
	fmt.Fprintf(os.Stderr, "%s: %v\n", programName, err)
	if exitStatus == exitUsage {
		fmt.Fprintf(os.Stderr, "hint: see `%s --help`\n", programName)
	}
	return exitStatus
}
