package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/validate"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/problem"
)

func validateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "validate [FILE…]",
		Short: "Check markers, rows and frontmatter, and report every problem",
		Long: "By default it checks the working files. It needs no hooks, works in a shallow clone,\n" +
			"and exits 1 on an error. Stale values and invalid YAML are warnings.",
		Example:           "gsd-state validate\ngsd-state validate --strict --format github",
		Args:              argCount(0, unlimited),
		ValidArgsFunction: completeFiles,
	}
	flags := cmd.Flags()
	staged := flags.Bool("staged", false, "check what is staged")
	revision := flags.String("rev", "", "check the commit `R`")
	strict := flags.Bool("strict", false, "make warnings errors")
	format := flags.String("format", "text", "print as `text|json|github`")
	cmd.RunE = func(_ *cobra.Command, files []string) error {
		if !slices.Contains([]string{"text", "json", "github"}, *format) {
			return usageError(fmt.Sprintf("unknown format %q; use text, json or github", *format))
		}
		hasFiles := len(files) > 0
		hasRevision := *revision != ""
		if *staged && hasRevision || hasFiles && (*staged || hasRevision) {
			return usageError("give only one of --staged, --rev and FILE")
		}
		problems, findErr := findProblems(files, *staged, *revision)
		if findErr != nil {
			// One unreadable file must not hide the problems of the others.
			if len(problems) == 0 {
				return findErr
			}
		}
		if *strict {
			for i := range problems {
				problems[i].Warning = false
			}
		}
		if *format == "github" && hasFiles {
			makePathsRelativeToTop(problems)
		}
		printErr := printProblems(problems, *format)
		if err := errors.Join(findErr, printErr); err != nil {
			return err
		}
		if problems.Err() != nil {
			return exitStatus(exitRefused)
		}
		return nil
	}
	return cmd
}

func findProblems(files []string, staged bool, revision string) (problems problem.List, err error) {
	if len(files) > 0 {
		return validateFiles(files)
	}
	err = inRepo(func(repo *gitstate.Repo) (err error) {
		switch {
		case staged:
			problems, err = repo.ValidateStaged(false)
		case revision != "":
			problems, err = repo.ValidateRevision(revision)
		default:
			problems, err = repo.Validate()
		}
		return err
	})
	return problems, err
}

func validateFiles(files []string) (problem.List, error) {
	var problems problem.List
	var errs []error
	for _, file := range files {
		found, err := validate.File(file)
		problems = append(problems, found...)
		errs = append(errs, err)
	}
	return problems, errors.Join(errs...)
}

// makePathsRelativeToTop makes the problems' paths relative to the top of the working tree, as GitHub's
// annotations need. Outside a repository they stay as they are.
func makePathsRelativeToTop(problems problem.List) {
	_ = inGit(func(repo *git.Repo) error { // it fails only outside a repository
		for i, p := range problems {
			if inside, ok := ospath.Below(repo.Top, git.RealPath(p.Path)); ok {
				problems[i].Path = inside
			}
		}
		return nil
	})
}

type validationJSON struct {
	Valid    bool          `json:"valid"`
	Problems []problemJSON `json:"problems"`
}

type problemJSON struct {
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
	Fix      string `json:"fix"`
}

func printProblems(problems problem.List, format string) error {
	result := validationJSON{Valid: problems.Err() == nil, Problems: []problemJSON{}}
	for _, p := range problems {
		severity := "error"
		if p.Warning {
			severity = "warning"
		}
		switch format {
		case "json":
			result.Problems = append(result.Problems, problemJSON{p.Path, p.Line, severity, p.What, p.Fix})
		case "github":
			// The escapes are those of GitHub's workflow commands.
			message := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
			path := strings.NewReplacer(":", "%3A", ",", "%2C").Replace(message.Replace(p.Path))
			fmt.Println(printable(fmt.Sprintf("::%s file=%s,line=%d::%s", severity, path, p.Line, message.Replace(p.What+"; "+p.Fix))))
		default:
			fmt.Println(printable(p.Error()))
		}
	}
	if format == "json" {
		return printJSON(result)
	}
	return nil
}
