package evidence

import "slices"

// A Reversal undoes what some work did to a file.
type Reversal struct {
	Path string
	// IsPartial is set if the file is to have Content. Otherwise it is to be as it was, or gone if it is new.
	IsPartial bool
	Content   string
	// IsCause is set if the edit could matter to the old tests. Other edits only go with those that could.
	IsCause bool
}

// PutBack returns what gives a change the tests and checks that were there before it.
func (j *Judge) PutBack(change Change, _ []string) (reversals []Reversal, err error) {
	flags, err := j.checkFlags(change.Edits, change.Checks, change.Dir)
	for _, e := range change.Edits {
		isTest := e.Old != "" && dialectOf(e.Path) != nil && !IsSource(e.Path)
		if isTest || slices.ContainsFunc(flags, func(f Flag) bool { return f.Path == e.Path }) {
			reversals = append(reversals, Reversal{Path: e.Path, IsCause: true})
		}
	}
	return reversals, err
}
