package gitstate

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/go-multierror"

	"github.com/gsd-state/gsd-state/gitstate/internal/statefile"
)

// A Problem is something wrong with a file.
type Problem struct {
	Path string
	// Line counts from 1.
	Line int
	// What says what is wrong, and Fix what to do about it.
	What, Fix string
	// Warning is set if it does no harm yet.
	Warning bool
}

func (p Problem) Error() string {
	severity := ""
	if p.Warning {
		severity = "warning: "
	}
	return fmt.Sprintf("%s:%d: %s%s; %s", p.Path, p.Line, severity, p.What, p.Fix)
}

// Problems are all that a check found.
type Problems []Problem

// Err returns those that are not warnings as one error, or nil.
func (ps Problems) Err() error {
	all := &multierror.Error{ErrorFormat: func(errs []error) string {
		lines := make([]string, len(errs))
		for i, err := range errs {
			lines[i] = err.Error()
		}
		return strings.Join(lines, "\n")
	}}
	for _, p := range ps {
		if !p.Warning {
			all = multierror.Append(all, p)
		}
	}
	return all.ErrorOrNil()
}

func isProblems(err error) bool {
	_, ok := errors.AsType[*multierror.Error](err)
	return ok
}

func problemsIn(path string, found []statefile.Problem) Problems {
	problems := make(Problems, len(found))
	for i, p := range found {
		problems[i] = Problem{path, p.Line, p.What, p.Fix, p.Warning}
	}
	return problems
}
