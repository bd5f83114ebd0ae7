package git

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

const tagPrefix = "refs/tags/"

// A Ref is a ref's full name, such as refs/tags/v1, and the object that it points to.
type Ref struct {
	Name string
	ID   ID

	peeled ID // the target after following annotated tags, or "" if not known
}

// Refs lists the refs below a prefix such as "refs/tags/", sorted by name. The optional filter, wanted, is given
// each name without the prefix.
func (r *Repo) Refs(prefix string, wanted func(name string) bool) ([]Ref, error) {
	var refs []Ref
	err := r.eachRef(prefix, wanted, func(ref Ref) { refs = append(refs, ref) })
	return byName(refs), err
}

// byName sorts refs by name. Of a ref that is both loose and packed, it keeps the loose value.
func byName(refs []Ref) []Ref {
	slices.SortStableFunc(refs, func(a, b Ref) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(refs, func(a, b Ref) bool { return a.Name == b.Name })
}

// eachRef calls visit, in no order, for each ref below prefix that wanted accepts. A ref that is both loose and
// packed is visited twice, the second time with its outdated value.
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
	// Loose refs are read first, so that a ref which git packs meanwhile is not missed.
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
		if err != nil {
			return "", err
		}
		if found.kind != plumbing.TagObject {
			return id, nil
		}
		line, _, _ := bytes.Cut(found.data, []byte("\n"))
		target, ok := bytes.CutPrefix(line, []byte("object "))
		if !ok {
			return "", damaged(ref.Name)
		}
		id = ID(target)
	}
}

// HeldBy returns a ref whose history contains a commit: a tag, a remote-tracking branch or a branch other than the
// current one, or else "". Set brandNew if the commit was just made: it then has no descendants, so git is started
// only if a ref may point directly at it.
func (r *Repo) HeldBy(id ID, brandNew bool) (string, error) {
	current := branchPrefix + r.Branch()
	kinds := []string{"refs/remotes/", branchPrefix, tagPrefix}
	if brandNew && !r.mayPointAt(id, kinds, current) {
		return "", nil
	}
	// Symbolic refs are left out, since they only repeat their targets.
	const format = "--format=%(if)%(symref)%(then)%(else)%(refname)%(end)"
	out, err := r.run(append([]string{"for-each-ref", format, "--contains", string(id)}, kinds...)...)
	if err != nil {
		return "", err
	}
	for _, name := range lines(out) {
		if name != current {
			return name, nil
		}
	}
	return "", nil
}

// mayPointAt reports whether a ref other than except points at a commit. If a
// ref cannot be read, it answers true.
func (r *Repo) mayPointAt(id ID, prefixes []string, except string) (may bool) {
	// Finding a tag's target reads an object, so the last target is reused while refs have the same ID.
	var last, target ID
	visit := func(ref Ref) {
		if ref.ID != last {
			peeled, err := r.Peel(ref)
			if err != nil {
				may = true
			}
			last, target = ref.ID, peeled
		}
		if target == id && ref.Name != except {
			may = true
		}
	}
	for _, prefix := range prefixes {
		if err := r.eachRef(prefix, nil, visit); err != nil {
			return true
		}
	}
	return may
}

// SetRef points a ref at the commit to, or deletes the ref if to is "".
func (r *Repo) SetRef(name string, to ID) error {
	args := []string{"update-ref", name, string(to)}
	if to == "" {
		args = []string{"update-ref", "-d", name}
	}
	r.listed = nil
	_, err := r.run(args...)
	return err
}

// CopyNotes gives a commit the notes of another, in every notes ref.
func (r *Repo) CopyNotes(from, to ID) error {
	refs, err := r.Refs("refs/notes/", nil)
	for _, ref := range refs {
		// Check that there is a note first, since "git notes copy" fails if there is none.
		if _, missing := r.run("notes", "--ref", ref.Name, "list", string(from)); missing == nil {
			_, copyErr := r.run("notes", "--ref", ref.Name, "copy", "--force", string(from), string(to))
			err = errors.Join(err, copyErr)
		}
	}
	return err
}
