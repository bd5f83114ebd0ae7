package worktree

import (
	"encoding/json"
	"slices"
	"strconv"
)

// plainLoan is a Loan without its methods.
type plainLoan Loan

// MarshalJSON quotes the paths as Go would, since a file's name need not be UTF-8.
func (l Loan) MarshalJSON() ([]byte, error) {
	return json.Marshal(plainLoan(l.withPaths(strconv.Quote)))
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (l *Loan) UnmarshalJSON(data []byte) error {
	err := json.Unmarshal(data, (*plainLoan)(l))
	*l = l.withPaths(func(quoted string) string {
		path, unquoteErr := strconv.Unquote(quoted)
		if err == nil {
			err = unquoteErr
		}
		return path
	})
	return err
}

func (l Loan) withPaths(change func(string) string) Loan {
	l.Staged, l.Edited, l.Untouched = slices.Clone(l.Staged), slices.Clone(l.Edited), slices.Clone(l.Untouched)
	for _, changes := range [][]Change{l.Staged, l.Edited} {
		for i := range changes {
			changes[i].Path = change(changes[i].Path)
		}
	}
	for i, path := range l.Untouched {
		l.Untouched[i] = change(path)
	}
	return l
}
