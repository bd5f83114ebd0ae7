package git

import (
	"strings"
)

// maxListed is the most refs that are worth fetching along with HEAD.
const maxListed = 2000

// askForRefs returns HEAD where the refs are not plain files, as in a reftable.
// Most repositories have few refs, so it notes them all from the same process.
func (r *Repo) askForRefs() (head ID, err error) {
	r.listed = nil
	git := r.Client().start(Call{}, "show-ref", "--head", "--dereference")
	if err := git.started(); err != nil {
		return "", err
	}
	refs := []Ref{}
	for len(refs) < maxListed {
		line, err := git.out.ReadString('\n')
		if err != nil {
			break
		}
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		switch {
		case name == "HEAD":
			head = ID(id)
		case strings.HasSuffix(name, "^{}") && len(refs) > 0:
			refs[len(refs)-1].peeled = ID(id)
		default:
			refs = append(refs, Ref{Name: name, ID: ID(id), peeled: ID(id)})
		}
	}
	err = unlessAbsent(git.finish())
	if len(refs) == maxListed {
		return head, nil // git was cut off
	}
	if err == nil {
		r.listed = refs
	}
	return head, err
}

// eachListedRef visits at least the refs that match some patterns of git's.
func (r *Repo) eachListedRef(patterns []string, visit func(Ref)) error {
	if r.listed != nil {
		for _, ref := range r.listed {
			visit(ref)
		}
		return nil
	}
	args := append([]string{"for-each-ref", "--format=%(objectname) %(refname)"}, patterns...)
	git := r.Client().start(Call{}, args...)
	if err := git.started(); err != nil {
		return err
	}
	for {
		line, err := git.out.ReadString('\n')
		if err != nil {
			return git.finish()
		}
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		visit(Ref{Name: name, ID: ID(id)})
	}
}
