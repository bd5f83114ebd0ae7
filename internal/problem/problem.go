// Package problem says what is wrong with a file, where, and what to do about it.
package problem

import (
	"errors"
	"fmt"

	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A Problem is something wrong with a file.
type Problem struct {
	Path string
	// Line counts from 1.
	Line int
	// What says what is wrong, and Fix what to do about it.
	What, Fix string
	// Warning is set if the problem does no harm yet.
	Warning bool
}

func (p Problem) Error() string {
	severity := ""
	if p.Warning {
		severity = "warning: "
	}
	return textfile.Visible(fmt.Sprintf("%s:%d: %s%s; %s", p.Path, p.Line, severity, p.What, p.Fix))
}

// A List is all the problems that were found in some files.
type List []Problem

// In returns a copy of the problems, each with its Path set to path.
func In(path string, found []Problem) List {
	list := make(List, len(found))
	for i, p := range found {
		p.Path = path
		list[i] = p
	}
	return list
}

// Err returns the problems that are not warnings as one error with a line for each, or nil.
func (l List) Err() error {
	var errs []error
	for _, p := range l {
		if !p.Warning {
			errs = append(errs, p)
		}
	}
	return errors.Join(errs...)
}

// Is reports whether err is or wraps a Problem, as the errors from List.Err do.
func Is(err error) bool {
	_, ok := errors.AsType[Problem](err)
	return ok
}
