// Package problem says what is wrong with a file, where, and what to do about it.
package problem

import (
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/go-multierror"

	"github.com/gsd-state/gsd-state/internal/textfile"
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
	return textfile.Visible(fmt.Sprintf("%s:%d: %s%s; %s", p.Path, p.Line, severity, p.What, p.Fix))
}

// A List is all that a check found.
type List []Problem

// In returns the problems as those of the file at path.
func In(path string, found []Problem) List {
	list := make(List, len(found))
	for i, p := range found {
		p.Path = path
		list[i] = p
	}
	return list
}

// Err returns those that are not warnings as one error, or nil.
func (l List) Err() error {
	var errs []error
	for _, p := range l {
		if !p.Warning {
			errs = append(errs, p)
		}
	}
	return Join(errs)
}

// Join makes one error of several, with a line for each, or returns nil.
func Join(errs []error) error {
	all := &multierror.Error{ErrorFormat: func(errs []error) string {
		lines := make([]string, len(errs))
		for i, err := range errs {
			lines[i] = err.Error()
		}
		return strings.Join(lines, "\n")
	}}
	return multierror.Append(all, errs...).ErrorOrNil()
}

// Is reports whether an error is about a file's content, and so came from Err.
func Is(err error) bool {
	_, ok := errors.AsType[Problem](err)
	return ok
}
