package git

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

const tagPrefix = "refs/tags/"

// A Ref is a ref by its full name.
type Ref struct {
	Name string
	ID   ID

	peeled ID // what it points to through any annotated tags, if that is known
}

// Refs lists the refs below a prefix such as "refs/tags/", by name. If wanted
// is not nil it chooses among the names, without the prefix.
func (r *Repo) Refs(prefix string, wanted func(name string) bool) ([]Ref, error) {
	var refs []Ref
	err := r.eachRef(prefix, wanted, func(ref Ref) { refs = append(refs, ref) })
	return byName(refs), err
}

// byName sorts refs, and keeps the first of those that share a name.
func byName(refs []Ref) []Ref {
	slices.SortStableFunc(refs, func(a, b Ref) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(refs, func(a, b Ref) bool { return a.Name == b.Name })
}

// eachRef visits what Refs lists, in no order and without holding them all in
// memory. A ref may come again, with the outdated value of packed-refs.
func (r *Repo) eachRef(prefix string, wanted func(name string) bool, visit func(Ref)) error {
	keep := func(name string) bool {
		rest, ok := strings.CutPrefix(name, prefix)
		return ok && (wanted == nil || wanted(rest))
	}
	visitKept := func(ref Ref) {
		if keep(ref.Name) {
			visit(ref)
		}
	}
	if !r.refsInFiles {
		return r.eachListedRef([]string{prefix}, visitKept)
	}
	// Loose refs first: they override packed ones, and packing moves them.
	if err := r.eachLooseRef(prefix, keep, visit); err != nil {
		return err
	}
	return r.eachPackedRef(prefix, visitKept)
}

// Peel returns what a ref points to, through any annotated tags.
func (r *Repo) Peel(ref Ref) (ID, error) {
	switch {
	case ref.peeled != "":
		return ref.peeled, nil
	case !strings.HasPrefix(ref.Name, tagPrefix):
		return ref.ID, nil
	}
	for id := ref.ID; ; {
		found, err := r.object(id, maxStructure)
		if err != nil || found.kind != plumbing.TagObject {
			return id, err
		}
		line, _, _ := bytes.Cut(found.data, []byte("\n"))
		target, ok := bytes.CutPrefix(line, []byte("object "))
		if !ok {
			return "", fmt.Errorf("%s is damaged; check the repository with `git fsck`", ref.Name)
		}
		id = ID(target)
	}
}

// HeldBy names a tag, a remote-tracking ref or a branch other than the current
// one that holds a commit, or returns "". If the commit is brand new it can
// have no descendants, so git is asked only if another ref seems to point at it.
func (r *Repo) HeldBy(id ID, brandNew bool) (string, error) {
	current := branchPrefix + r.Branch()
	kinds := []string{"refs/remotes/", branchPrefix, tagPrefix}
	if brandNew && !r.mayPointAt(id, kinds, current) {
		return "", nil
	}
	// A symbolic ref follows its target, so it holds nothing itself.
	const format = "--format=%(if)%(symref)%(then)%(else)%(refname)%(end)"
	out, err := r.run(append([]string{"for-each-ref", format, "--contains", string(id)}, kinds...)...)
	for _, name := range lines(out) {
		if name != current {
			return name, nil
		}
	}
	return "", err
}

func (r *Repo) mayPointAt(id ID, prefixes []string, except string) (may bool) {
	// Tags are many and their commits are often few, and peeling reads an object.
	var last, target ID
	for _, prefix := range prefixes {
		err := r.eachRef(prefix, nil, func(ref Ref) {
			if ref.ID != last {
				var err error
				target, err = r.Peel(ref)
				last, may = ref.ID, may || err != nil
			}
			may = may || target == id && ref.Name != except
		})
		may = may || err != nil
	}
	return may
}

// lines splits git's output. A ref's name may hold any of Unicode's spaces.
func lines(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == '\n' })
}
