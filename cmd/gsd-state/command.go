package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

const programName = "gsd-state"

// A command either has subcommands, or defines flags and an action.
type command struct {
	name    string
	args    string // what follows the name in the usage line; completion knows FILE, DIR, OUTCOME and a|b
	summary string // one line for the list of commands
	details string // more for --help, if there is more to say
	example string
	topic   string // if set, the list of commands only names it, with the others of its topic
	hidden  bool   // called by git or a shell, not by people

	// minArgs and maxArgs bound the arguments that are not flags.
	minArgs, maxArgs int
	// verbatim commands get their arguments unparsed, flags included.
	verbatim bool

	define func(flags *pflag.FlagSet) action
	sub    []command
}

// An action runs a command whose flags have been parsed.
type action func(args []string) error

// unlimited is a maxArgs.
const unlimited = 1 << 30

// execute runs the command, which the user called by path.
func (c command) execute(path string, args []string) error {
	if c.sub != nil {
		return c.dispatch(path, args)
	}
	flags, act := c.flags()
	if c.verbatim {
		if len(args) == 1 && isHelp(args[0]) {
			return c.printHelp(path)
		}
		return withUsageHint(act(args), path)
	}
	switch err := flags.Parse(args); {
	case errors.Is(err, pflag.ErrHelp):
		return c.printHelp(path)
	case err != nil:
		return withUsageHint(c.flagError(err), path)
	case flags.NArg() < c.minArgs:
		return withUsageHint(usageError("missing an argument: "+path+" "+c.args), path)
	case flags.NArg() > c.maxArgs:
		return withUsageHint(usageError(fmt.Sprintf("unexpected argument %q", flags.Arg(c.maxArgs))), path)
	}
	return withUsageHint(act(flags.Args()), path)
}

func (c command) flags() (*pflag.FlagSet, action) {
	flags := pflag.NewFlagSet(c.name, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Usage = func() {}
	flags.SortFlags = false
	if c.define == nil {
		return flags, nil
	}
	return flags, c.define(flags)
}

func (c command) dispatch(path string, args []string) error {
	switch {
	case len(args) == 0:
		return usageError("name a command\n\n" + strings.TrimSuffix(c.help(path), "\n"))
	case args[0] == "help" && len(args) > 1:
		return c.dispatch(path, append(slices.Clone(args[1:]), "--help"))
	case args[0] == "help", isHelp(args[0]):
		return c.printHelp(path)
	}
	if sub, ok := c.find(args[0]); ok {
		return sub.execute(path+" "+sub.name, args[1:])
	}
	hint := didYouMean(path+" ", c.suggestCommands(args[0]))
	return withUsageHint(usageError(fmt.Sprintf("%q is not a command of %s%s", args[0], path, hint)), path)
}

func (c command) find(name string) (command, bool) {
	for _, sub := range c.sub {
		if sub.name == name {
			return sub, true
		}
	}
	return command{}, false
}

// visible returns the subcommands that are for people.
func (c command) visible() []command {
	return slices.DeleteFunc(slices.Clone(c.sub), func(sub command) bool { return sub.hidden })
}

func (c command) flagError(err error) usageError {
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok && unknown.GetSpecifiedShortnames() == "" {
		return usageError(err.Error() + didYouMean("", c.suggestFlags(unknown.GetSpecifiedName())))
	}
	return usageError(err.Error())
}

func isHelp(arg string) bool { return arg == "--help" || arg == "-h" }

func withUsageHint(err error, path string) error {
	if _, ok := errors.AsType[usageError](err); ok {
		return fmt.Errorf("%w\nhint: see `%s --help`", err, path)
	}
	return err
}
