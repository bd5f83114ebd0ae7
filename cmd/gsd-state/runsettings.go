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

// A setting is one of run's flags, with its values.
type setting struct {
	name   string
	values []string
}

// settings are in the order in which they are written.
type settings []setting

// rivals are settings that replace each other.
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

func givenSettings(flags *pflag.FlagSet, program []string) (given settings) {
	flags.Visit(func(flag *pflag.Flag) {
		values := []string{flag.Value.String()}
		if several, ok := flag.Value.(pflag.SliceValue); ok {
			values = several.GetSlice()
		}
		if isSavable(flag.Name) {
			given = append(given, setting{flag.Name, values})
		}
	})
	if len(program) > 0 {
		given = append(given, setting{programSetting, program})
	}
	return given
}

// savedSettings reads the flags of `run --save` from .git/config. It follows no include, since
// a committed file could then choose the programs that a run starts.
func savedSettings(repo *git.Repo) (saved settings) {
	out, _ := repo.Client().Run("config", "--local", "--no-includes", "--null", "--get-regexp", `^gsd-state\.run\.`) // git fails if no flag is saved
	for _, record := range git.Records(out) {
		key, value, hasValue := strings.Cut(record, "\n")
		if key == protectFolder {
			continue
		}
		if !hasValue {
			value = "true"
		}
		name := strings.TrimPrefix(key, savedSection+".")
		i := slices.IndexFunc(saved, func(s setting) bool { return s.name == name })
		if i < 0 {
			i, saved = len(saved), append(saved, setting{name: name})
		}
		saved[i].values = append(saved[i].values, value)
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

// apply sets the flags, and returns the program if that is among the settings.
func (s settings) apply(flags *pflag.FlagSet) (program []string, err error) {
	for _, own := range s {
		if own.name == programSetting {
			program = own.values
			continue
		}
		for _, value := range own.values {
			if isSavable(own.name) {
				err = flags.Set(own.name, value)
			} else {
				err = fmt.Errorf("--%s cannot be saved", own.name)
			}
			if err != nil {
				return nil, fmt.Errorf("%s.%s in .git/config: %w; remove it with `git config --unset-all %[1]s.%[2]s`", savedSection, own.name, err)
			}
		}
	}
	return program, nil
}

// save adds the settings to the saved ones, in place of those that they replace.
func (s settings) save(repo *git.Repo) error {
	for _, old := range savedSettings(repo) {
		if !s.replaces(old.name) {
			continue
		}
		if _, err := repo.Client().Run("config", "--local", "--unset-all", savedSection+"."+old.name); err != nil {
			return err
		}
	}
	if s.replaces("protect") {
		if _, err := repo.SetConfig(protectFolder, repo.Prefix); err != nil {
			return err
		}
	}
	for _, own := range s {
		for _, value := range own.values {
			if _, err := repo.Client().Run("config", "--local", "--add", "--", savedSection+"."+own.name, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// words writes the settings as they would be typed.
func (s settings) words(flags *pflag.FlagSet) string {
	var words, program []string
	for _, own := range s {
		if own.name == programSetting {
			program = append([]string{"--"}, seq.Map(own.values, shell.Word)...)
			continue
		}
		for _, value := range own.values {
			switch {
			case flags.Lookup(own.name).NoOptDefVal == "":
				words = append(words, "--"+own.name, shell.Word(value))
			case value == "true":
				words = append(words, "--"+own.name)
			}
		}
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
