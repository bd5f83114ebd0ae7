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
	// programSetting is the name under which the words after "--" are saved.
	programSetting = "program"
	// protectFolder is the key of the folder in which --protect was saved.
	protectFolder = savedSection + ".protect-in"
)

// A setting is one value of one of run's flags, or one word of its program.
type setting struct{ name, value string }

// settings are in the order in which they are written.
type settings []setting

// rivals are the pairs of settings of which a run can have only one, so that giving one
// replaces the other.
var rivals = [][]string{{"agent", programSetting}, {"check", "no-check"}}

// replaces reports whether the settings have one with a name, or its rival.
func (s settings) replaces(name string) bool {
	return slices.ContainsFunc(s, func(own setting) bool {
		areRivals := func(names []string) bool { return slices.Contains(names, name) && slices.Contains(names, own.name) }
		return own.name == name || slices.ContainsFunc(rivals, areRivals)
	})
}

// isSavable reports whether --save keeps a flag. It keeps none that is about one call only.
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

// requireOwnFolder refuses a saved --protect in another folder, where it would protect other files.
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

// save adds the settings to the saved ones, in place of those that they replace.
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

// words writes the settings as they would be typed.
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

// describeSettings says what a run uses, and how to change that.
func describeSettings(flags *pflag.FlagSet, saved, given settings) string {
	all := slices.Concat(saved, given).words(flags)
	if len(saved) == 0 {
		return "the settings are: " + all + " (--save keeps them)"
	}
	return "the settings are: " + all + " (change one with --save)"
}
