package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/shell"
)

const (
	// savedSection is the section of .git/config that has the flags of `run --save`.
	savedSection = "gsd-state.run"
	// programSetting is the git config name under which `run --save` keeps the program after "--".
	programSetting = "program"
	// protectFolder is the git config key for the directory in which `run --save --protect GLOB` was typed. The
	// saved globs are relative to that directory.
	protectFolder = savedSection + ".protect-in"
)

// A setting is one value of a flag of "gsd-state run", or one word of the program after "--".
type setting struct{ name, value string }

// settings are the flags and program of "gsd-state run", in order.
type settings []setting

// rivals are the pairs of flags that exclude each other, so that giving one replaces the other if that was saved.
var rivals = [][]string{{"agent", programSetting}, {"check", "no-check"}}

// replaces reports whether these flags override the saved flag with a name: they repeat it, or exclude it as
// --no-check does --check.
func (s settings) replaces(name string) bool {
	return slices.ContainsFunc(s, func(own setting) bool {
		areRivals := func(names []string) bool { return slices.Contains(names, name) && slices.Contains(names, own.name) }
		return own.name == name || slices.ContainsFunc(rivals, areRivals)
	})
}

// isSavable reports whether --save keeps a flag. Flags such as --dry-run, which concern one call only, are not
// kept.
func isSavable(name string) bool {
	return !slices.Contains([]string{"save", "dry-run", "json", "help"}, name)
}

// givenSettings returns the settings on the command line that can be saved.
func givenSettings(flags *pflag.FlagSet, program []string) (given settings) {
	flags.Visit(func(flag *pflag.Flag) {
		if several, ok := flag.Value.(pflag.SliceValue); ok {
			given = append(given, settingsOf(flag.Name, several.GetSlice())...)
		} else if isSavable(flag.Name) {
			given = append(given, setting{flag.Name, flag.Value.String()})
		}
	})
	return append(given, settingsOf(programSetting, program)...)
}

func settingsOf(name string, values []string) settings {
	return seq.Map(values, func(value string) setting { return setting{name, value} })
}

// savedSettings reads the flags of `run --save` from .git/config. It follows no include, since
// a committed file could then choose the programs that a run starts.
func savedSettings(repo *git.Repo) (saved settings) {
	out, _ := repo.Client().Run("config", "--local", "--no-includes", "--null", "--get-regexp", `^gsd-state\.run\.`) // git fails if no flag is saved
	for _, record := range git.Records(out) {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		if key != protectFolder {
			saved = append(saved, setting{strings.TrimPrefix(key, savedSection+"."), value})
		}
	}
	return saved
}

// requireOwnFolder fails if --protect was saved in another directory, since its globs would match other files
// here.
func (s settings) requireOwnFolder(repo *git.Repo) error {
	if folder := repo.Config(protectFolder); s.replaces("protect") && folder != "" && folder != repo.Prefix {
		return usageError(fmt.Sprintf("the saved --protect is for %s; run there, or give --protect again", repo.Path(folder)))
	}
	return nil
}

// apply sets the flags that the settings name, and returns the words of the saved program, if any.
func (s settings) apply(flags *pflag.FlagSet) (program []string, err error) {
	for _, own := range s {
		switch {
		case own.name == programSetting:
			program = append(program, own.value)
		case isSavable(own.name):
			err = flags.Set(own.name, own.value)
		default:
			err = fmt.Errorf("--%s cannot be saved", own.name)
		}
		if err != nil {
			return nil, fmt.Errorf("%s.%s in .git/config: %w; remove it with `git config --unset-all %[1]s.%[2]s`", savedSection, own.name, err)
		}
	}
	return program, nil
}

// save writes s to .git/config, in place of any saved flags that it overrides.
func (s settings) save(repo *git.Repo) error {
	savedNames := seq.Distinct(seq.Map(savedSettings(repo), func(old setting) string { return old.name }))
	for _, name := range seq.Filter(savedNames, s.replaces) {
		if _, err := repo.Client().Run("config", "--local", "--unset-all", savedSection+"."+name); err != nil {
			return err
		}
	}
	if s.replaces("protect") {
		if _, err := repo.SetConfig(protectFolder, repo.Prefix); err != nil {
			return err
		}
	}
	for _, own := range s {
		if _, err := repo.Client().Run("config", "--local", "--add", "--", savedSection+"."+own.name, own.value); err != nil {
			return err
		}
	}
	return nil
}

// words returns the flags and program as they would be typed on the command line.
func (s settings) words(flags *pflag.FlagSet) string {
	var words, program []string
	for _, own := range s {
		switch {
		case own.name == programSetting:
			program = append(program, shell.Word(own.value))
		case flags.Lookup(own.name).NoOptDefVal == "": // the flag takes a value
			words = append(words, "--"+own.name, shell.Word(own.value))
		case own.value == "true":
			words = append(words, "--"+own.name)
		}
	}
	if program != nil {
		words = append(words, "--")
	}
	return strings.Join(append(words, program...), " ")
}

// describeSettings returns a message that lists a run's saved and given flags, and mentions --save.
func describeSettings(flags *pflag.FlagSet, saved, given settings) string {
	all := slices.Concat(saved, given).words(flags)
	if len(saved) == 0 {
		return "the settings are: " + all + " (--save keeps them)"
	}
	return "the settings are: " + all + " (change one with --save)"
}
