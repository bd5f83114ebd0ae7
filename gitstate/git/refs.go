package git

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing"
)

// A Ref is a ref by its full name.
type Ref struct {
	Name string
	ID   ID

	peeled ID // what an annotated tag points to, if known
	packed bool
}

// Head returns the commit that is checked out now, or "" before the first.
func (r *Repo) Head() (ID, error) {
	if r.reftable {
		if err := r.loadRefTable(); err != nil || len(r.refTable) == 0 || r.refTable[0].Name != "HEAD" {
			return "", err
		}
		return r.refTable[0].ID, nil
	}
	value := readLine(filepath.Join(r.Dir, "HEAD"))
	if name, symbolic := strings.CutPrefix(value, "ref: "); symbolic {
		if value = readLine(filepath.Join(r.CommonDir, filepath.FromSlash(name))); value == "" {
			for _, ref := range r.packedRefs(name) {
				if ref.Name == name {
					return ref.ID, nil
				}
			}
			return "", nil
		}
	}
	if r.isID(value) {
		return ID(value), nil
	}
	return r.Resolve("HEAD")
}

// Branch returns the name of the branch that is checked out, or "".
func (r *Repo) Branch() string {
	ref := strings.TrimPrefix(readLine(filepath.Join(r.Dir, "HEAD")), "ref: ")
	if r.reftable {
		ref, _ = r.Run("symbolic-ref", "--quiet", "HEAD")
	}
	if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		return branch
	}
	return ""
}

// Refs lists the refs below a prefix such as "refs/tags/", by name. If wanted
// is not nil it chooses among the names, without the prefix.
func (r *Repo) Refs(prefix string, wanted func(name string) bool) ([]Ref, error) {
	keep := func(name string) bool {
		rest, ok := strings.CutPrefix(name, prefix)
		return ok && (wanted == nil || wanted(rest))
	}
	var refs []Ref
	var err error
	if r.reftable {
		if r.refTable == nil {
			err = r.loadRefTable()
		}
		refs = slices.Clone(r.refTable)
	} else {
		// Loose refs first: they override packed ones, and packing moves them.
		refs, err = r.looseRefs(prefix, keep)
		refs = append(refs, r.packedRefs(prefix)...)
	}
	refs = slices.DeleteFunc(refs, func(ref Ref) bool { return !keep(ref.Name) })
	slices.SortStableFunc(refs, func(a, b Ref) int { return strings.Compare(a.Name, b.Name) })
	return slices.CompactFunc(refs, func(a, b Ref) bool { return a.Name == b.Name }), err
}

func (r *Repo) looseRefs(prefix string, keep func(string) bool) ([]Ref, error) {
	dir := filepath.Join(r.CommonDir, filepath.FromSlash(prefix))
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var refs []Ref
	for _, entry := range entries {
		name := prefix + entry.Name()
		if entry.IsDir() {
			below, belowErr := r.looseRefs(name+"/", keep)
			refs, err = append(refs, below...), errors.Join(err, belowErr)
		} else if keep(name) && !strings.HasSuffix(name, ".lock") {
			if value := readLine(filepath.Join(dir, entry.Name())); r.isID(value) {
				refs = append(refs, Ref{Name: name, ID: ID(value)})
			}
		}
	}
	return refs, err
}

// packedRefs returns the packed refs whose names have a prefix.
func (r *Repo) packedRefs(prefix string) []Ref {
	data, _ := os.ReadFile(filepath.Join(r.CommonDir, "packed-refs"))
	first, last := bytes.Index(data, []byte(" "+prefix)), bytes.LastIndex(data, []byte(" "+prefix))
	if first < 2*r.hashSize {
		return nil
	}
	header, _, _ := bytes.Cut(data, []byte("\n"))
	peeled := bytes.Contains(header, []byte(" peeled"))
	var refs []Ref
	offset := first - 2*r.hashSize
	for line := range bytes.Lines(data[offset:]) {
		if target, ok := bytes.CutPrefix(line, []byte("^")); ok && len(refs) > 0 {
			refs[len(refs)-1].peeled = ID(bytes.TrimSpace(target))
		} else if offset > last {
			break
		} else if id, name, ok := strings.Cut(strings.TrimSpace(string(line)), " "); ok {
			refs = append(refs, Ref{Name: name, ID: ID(id), packed: peeled})
		}
		offset += len(line)
	}
	return refs
}

// loadRefTable has one git process list HEAD and all refs.
func (r *Repo) loadRefTable() error {
	out, err := r.Run("show-ref", "--head", "--dereference")
	if failed, ok := errors.AsType[*Error](err); ok && failed.Status == 1 {
		err = nil // there are none
	}
	r.refTable = []Ref{}
	for line := range strings.Lines(out) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		if strings.HasSuffix(name, "^{}") && len(r.refTable) > 0 {
			r.refTable[len(r.refTable)-1].peeled = ID(id)
		} else {
			r.refTable = append(r.refTable, Ref{Name: name, ID: ID(id), packed: true})
		}
	}
	return err
}

// Peel returns what a ref points to, through any annotated tags.
func (r *Repo) Peel(ref Ref) (ID, error) {
	switch {
	case ref.peeled != "":
		return ref.peeled, nil
	case ref.packed, !strings.HasPrefix(ref.Name, "refs/tags/"):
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
// have no descendants, and only the tips of the refs need a look.
func (r *Repo) HeldBy(id ID, brandNew bool) (string, error) {
	current := "refs/heads/" + r.Branch()
	kinds := []string{"refs/remotes/", "refs/heads/", "refs/tags/"}
	if !brandNew {
		out, err := r.Run(append([]string{"for-each-ref", "--format=%(refname)", "--contains", string(id)}, kinds...)...)
		for name := range strings.FieldsSeq(out) {
			if name != current {
				return name, nil
			}
		}
		return "", err
	}
	for _, kind := range kinds {
		refs, err := r.Refs(kind, nil)
		if err != nil {
			return "", err
		}
		for _, ref := range refs {
			if target, _ := r.Peel(ref); target == id && ref.Name != current {
				return ref.Name, nil
			}
		}
	}
	return "", nil
}
