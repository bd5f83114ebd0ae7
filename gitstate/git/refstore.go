package git

import (
	"bufio"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// readHead reads HEAD from the ref files. If HEAD is anything but a commit or a plain branch,
// sure is false and the caller must ask git.
func (r *Repo) readHead() (id ID, ref string, sure bool) {
	value, sure := readRefFile(filepath.Join(r.Dir, "HEAD"))
	if !sure || !r.refsInFiles {
		return "", "", false
	}
	if !strings.HasPrefix(value, "ref: "+branchPrefix) {
		return ID(value), "", r.isID(value)
	}
	ref = strings.TrimPrefix(value, "ref: ")
	value, sure = readRefFile(filepath.Join(r.CommonDir, filepath.FromSlash(ref)))
	if !sure || value != "" {
		return ID(value), ref, r.isID(value)
	}
	err := r.eachPackedRef(ref, func(packed Ref) {
		if packed.Name == ref {
			id = packed.ID
		}
	})
	return id, ref, err == nil
}

// readRefFile returns a ref file's text, or "" if there is no such file. For a symbolic link,
// which core.preferSymlinkRefs creates, sure is false.
func readRefFile(path string) (value string, sure bool) {
	info, err := os.Lstat(path)
	if err != nil {
		return "", errors.Is(err, fs.ErrNotExist)
	}
	if !info.Mode().IsRegular() {
		return "", false
	}
	value = readLine(path)
	return value, value != ""
}

// eachLooseRef visits the ref files below a prefix, such as "refs/tags/", whose names keep accepts.
func (r *Repo) eachLooseRef(prefix string, keep func(name string) bool, visit func(Ref)) error {
	dir := filepath.Join(r.CommonDir, filepath.FromSlash(prefix))
	entries, err := os.ReadDir(dir)
	if err != nil {
		return unlessMissing(err) // git deletes a directory of refs once it is empty
	}
	for _, entry := range entries {
		name := prefix + entry.Name()
		if entry.IsDir() {
			if err := r.eachLooseRef(name+"/", keep, visit); err != nil {
				return err
			}
		} else if keep(name) && !strings.HasSuffix(name, ".lock") {
			if value := readLine(filepath.Join(dir, entry.Name())); r.isID(value) {
				visit(Ref{Name: name, ID: ID(value)})
			}
		}
	}
	return nil
}

// eachPackedRef visits the refs in packed-refs whose names have a prefix.
func (r *Repo) eachPackedRef(prefix string, visit func(Ref)) error {
	file, err := openRegular(filepath.Join(r.CommonDir, "packed-refs"))
	if err != nil {
		return unlessMissing(err)
	}
	defer func() { _ = file.Close() }()
	var sorted, peeled bool
	var last Ref // the ref just read; its visit waits, since the next line may be "^ID", a tag's target
	flush := func() {
		if last.Name != "" {
			visit(last)
		}
		last = Ref{}
	}
	defer flush()
	in := bufio.NewScanner(file)
	for in.Scan() {
		line := in.Text()
		if traits, ok := strings.CutPrefix(line, "# pack-refs with:"); ok {
			sorted, peeled = strings.Contains(traits, " sorted"), strings.Contains(traits, " peeled")
			continue
		}
		if target, ok := strings.CutPrefix(line, "^"); ok {
			last.peeled = ID(target)
			continue
		}
		flush()
		id, name, _ := strings.Cut(line, " ")
		if strings.HasPrefix(name, prefix) {
			last = Ref{Name: name, ID: ID(id)}
			if peeled {
				last.peeled = last.ID
			}
		} else if sorted && name > prefix {
			break
		}
	}
	return in.Err()
}

func unlessMissing(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// maxListed is the most refs that are cached from "git show-ref". If there are more, none is cached.
const maxListed = 2000

// askForRefs gets HEAD from "git show-ref", in a repository whose refs are not plain files. The other refs in that
// output are cached, unless there are very many.
func (r *Repo) askForRefs() (head ID, err error) {
	r.listed = nil
	git := r.Client().start(Call{}, "show-ref", "--head", "--dereference")
	refs := []Ref{}
	for line := range git.lines {
		id, name, _ := strings.Cut(line, " ")
		switch {
		case name == "HEAD":
			head = ID(id)
		case strings.HasSuffix(name, "^{}") && len(refs) > 0:
			refs[len(refs)-1].peeled = ID(id)
		case len(refs) == maxListed:
			git.kill()
			return head, nil
		default:
			refs = append(refs, Ref{Name: name, ID: ID(id), peeled: ID(id)})
		}
	}
	if err := unlessSaidNo(git.finish()); err != nil {
		return "", err
	}
	r.listed = refs
	return head, nil
}

// eachListedRef visits the refs that "git for-each-ref" lists for the patterns. If all refs are cached it visits
// them all instead, so visit must filter too.
func (r *Repo) eachListedRef(patterns []string, visit func(Ref)) error {
	if r.listed != nil {
		for _, ref := range r.listed {
			visit(ref)
		}
		return nil
	}
	args := append([]string{"for-each-ref", "--format=%(objectname) %(refname)"}, patterns...)
	git := r.Client().start(Call{}, args...)
	for line := range git.lines {
		id, name, _ := strings.Cut(line, " ")
		visit(Ref{Name: name, ID: ID(id)})
	}
	return git.finish()
}
