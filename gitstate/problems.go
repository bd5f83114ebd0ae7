package gitstate

import (
	"github.com/gsd-state/gsd-state/gitstate/internal/statefile"
	"github.com/gsd-state/gsd-state/internal/problem"
)

// A Problem is something wrong with a file.
type Problem = problem.Problem

// Problems are all that a check found. Err returns those that are not warnings
// as one error.
type Problems = problem.List

func isProblems(err error) bool { return problem.Is(err) }

func problemsIn(path string, found []statefile.Problem) Problems {
	problems := make(Problems, len(found))
	for i, p := range found {
		problems[i] = Problem{Path: path, Line: p.Line, What: p.What, Fix: p.Fix, Warning: p.Warning}
	}
	return problems
}
