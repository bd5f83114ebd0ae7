package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/internal/cli"
)

const programName = "gsd-state"

func init() {
	cobra.EnableCommandSorting = false
	// Otherwise cobra on Windows lists all processes at each start, to see whether Explorer started the program.
	cobra.MousetrapHelpText = ""
}

// rootCommand returns the tree of commands. The help shows them in the order in which they are added here.
func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:     programName + " [-C DIR] COMMAND [ARGUMENTS]",
		Short:   "Know from git what is done and what is next, and keep .planning/STATE.md true to that",
		Long:    "Exit status: 0 done, 1 refused or a check failed, 2 wrong usage, 3 timed out on the lock,\n4 a run was stopped.",
		Example: "gsd-state status\ngsd-state init\ngsd-state run --agent claude --check 'make test'\ngsd-state report --last",
		// -C counts only before the command, as with git: `commit -C` is git's own flag.
		TraverseChildren: true,
		SilenceErrors:    true,
		SilenceUsage:     true,
	}
	root.Flags().StringArrayP("directory", "C", nil, "run as if started in `DIR`")
	// Define --version here: customising cobra's own needs text/template, which adds 2 MB to the program.
	root.Flags().Bool("version", false, "print the version")
	root.SetFlagErrorFunc(suggestFlags)
	root.CompletionOptions.SetDefaultShellCompDirective(cobra.ShellCompDirectiveNoFileComp)
	root.CompletionOptions.DisableNoDescFlag = true

	addGroup(root, "Every day:", statusCommand(), initCommand(), runCommand(), reportCommand(), showCommand(), answerCommand(), rejectCommand(), stopCommand(), cleanCommand())
	addGroup(root, "In an agent's session:", resumeCommand(), commitCommand(), recordCommand(), askCommand())
	addGroup(root, "Agents side by side:", workCommand(), memoryCommand(), waveCommand(), sectionCommand())
	addGroup(root, "The history:", historyCommand(), tagCommand())
	addGroup(root, "Checking and merging:", validateCommand(), syncCommand(), repairCommand(), catchUpCommand(), compareCommand())
	addGroup(root, "Setting up:", setupCommand(), doctorCommand(), installCommand(), uninstallCommand())
	root.AddCommand(versionCommand(), hookCommand(), mergeDriverCommand())
	root.InitDefaultCompletionCmd()
	applyConventions(root)
	addHelpCommand(root)
	return root
}

func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

// execute runs a command line. Whatever cobra refuses is a usage error.
func execute(args []string) error {
	// Hooks run in every commit, so skip the time that building cobra's commands takes.
	if len(args) > 1 && args[0] == "hook" {
		return runHook(nil, args[1:])
	}
	root := rootCommand()
	root.SetArgs(args)
	accepted := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		// Check required and grouped flags now. Cobra does so only after this function, when an error no longer
		// counts as wrong usage.
		if err := errors.Join(cmd.ValidateRequiredFlags(), cmd.ValidateFlagGroups()); err != nil {
			return err
		}
		accepted = true
		if root.Flags().Changed("version") {
			cmd.RunE = printVersion
		}
		return changeDirectory(root)
	}
	cmd, err := root.ExecuteC()
	if err == nil {
		return nil
	}
	if !accepted {
		err = usageError(err.Error())
	}
	if _, ok := errors.AsType[usageError](err); ok {
		return fmt.Errorf("%w\nhint: see `%s --help`", err, cmd.CommandPath())
	}
	return err
}

// changeDirectory follows each -C in turn, as git does.
func changeDirectory(root *cobra.Command) error {
	for _, dir := range root.Flags().Lookup("directory").Value.(pflag.SliceValue).GetSlice() {
		if err := cli.ChangeDir(dir); err != nil {
			return err
		}
	}
	return nil
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "gsd-state version",
		RunE:    printVersion,
	}
}

func printVersion(*cobra.Command, []string) error {
	_, err := fmt.Println(programName, cli.Version())
	return err
}
