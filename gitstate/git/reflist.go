package git

import (
	"strings"
)

// maxListed is the most refs that askForRefs reads and remembers.
const maxListed = 2000

// askForRefs asks git for HEAD, for a repository whose refs are not plain files. The same
// process lists the other refs, which are remembered if they are few.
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

// eachListedRef asks git for the refs that match the patterns, and visits them. If all refs
// are known already, it visits all of them.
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
