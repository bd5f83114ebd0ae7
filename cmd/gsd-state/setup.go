package main

import (
	"fmt"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/install/agents"
)

func setupCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "setup agents|claude [--remove]",
		Short:   "Teach coding agents to use gsd-state",
		Long:    "Both commands edit files of the project and commit nothing. Running one again changes nothing.",
		Example: "gsd-state setup agents\ngsd-state setup claude",
	}
	cmd.AddCommand(setupAgentsCommand(), setupClaudeCommand())
	return cmd
}

func setupAgentsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:               "agents [--remove] [FILE]",
		Short:             "Add the trailers and commands to the agents' instructions",
		Long:              "They go in a marked region of AGENTS.md. A project that has only CLAUDE.md or\n.claude/CLAUDE.md gets them there. A hint names each of Claude Code, Codex, Gemini CLI and\nopencode that would not see them, and says how it can.",
		Example:           "gsd-state setup agents\ngsd-state setup agents .github/copilot-instructions.md",
		Args:              argCount(0, 1),
		ValidArgsFunction: completeFiles,
	}
	remove := cmd.Flags().Bool("remove", false, "take the region out again")
	cmd.RunE = func(_ *cobra.Command, args []string) error {
		file := ""
		if len(args) == 1 {
			absolute, err := filepath.Abs(args[0])
			if err != nil {
				return err
			}
			file = absolute
		}
		return inRepo(func(repo *gitstate.Repo) error { return setUpAgents(agents.Find(repo), file, *remove) })
	}
	return cmd
}

func setUpAgents(project agents.Project, file string, remove bool) error {
	changes, err := project.Agents(file, remove)
	printSetupChanges(changes)
	if err != nil {
		return err
	}
	if !remove && file == "" {
		for _, hint := range project.Unreached() {
			say("hint: " + hint)
		}
	}
	return nil
}

func setupClaudeCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "claude [--remove]",
		Short: "Give Claude Code the state at each session's start, and the MCP server",
		Long: "A SessionStart hook in .claude/settings.json runs `gsd-state resume` at the start and after\n" +
			"compaction. The server in .mcp.json acts as the agent $GSD_STATE_AGENT, by default \"claude\".",
		Example: "gsd-state setup claude\ngsd-state setup claude --remove",
	}
	remove := cmd.Flags().Bool("remove", false, "take the hook and the server out again")
	cmd.RunE = onRepo(func(repo *gitstate.Repo, _ []string) error {
		changes, err := agents.Find(repo).Claude(*remove)
		printSetupChanges(changes)
		return err
	})
	return cmd
}

func printSetupChanges(changes []agents.FileResult) {
	formats := map[agents.Result]string{
		agents.Added:   "added %s",
		agents.Updated: "updated %s",
		agents.Present: "already has %s",
		agents.Removed: "removed %s",
		agents.Absent:  "does not have %s",
		agents.Kept:    "kept %s, which someone has adapted; delete it by hand",
	}
	for _, change := range changes {
		fmt.Println(printable(change.File + ": " + fmt.Sprintf(formats[change.Result], change.What)))
	}
}
