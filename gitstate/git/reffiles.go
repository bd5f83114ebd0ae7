package git

import (
	"bufio"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// eachLooseRef visits the files below a prefix whose names keep accepts.
func (r *Repo) eachLooseRef(prefix string, keep func(name string) bool, visit func(Ref)) error {
	dir, err := os.Open(filepath.Join(r.CommonDir, filepath.FromSlash(prefix)))
	if err != nil {
		return unlessMissing(err)
	}
	defer func() { _ = dir.Close() }()
	for {
		entries, err := dir.ReadDir(1000)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return unlessMissing(err) // git removes a directory that it has emptied
		}
		for _, entry := range entries {
			name := prefix + entry.Name()
			if entry.IsDir() {
				if err := r.eachLooseRef(name+"/", keep, visit); err != nil {
					return err
				}
			} else if keep(name) && !strings.HasSuffix(name, ".lock") {
				if value := readLine(filepath.Join(dir.Name(), entry.Name())); r.isID(value) {
					visit(Ref{Name: name, ID: ID(value)})
				}
			}
		}
	}
}

// eachPackedRef visits the refs in packed-refs whose names have a prefix.
func (r *Repo) eachPackedRef(prefix string, visit func(Ref)) error {
	file, err := openRegular(filepath.Join(r.CommonDir, "packed-refs"))
	if err != nil {
		return unlessMissing(err)
	}
	defer func() { _ = file.Close() }()
	var sorted, peeled bool
	var last Ref // held back, since the next line may say what it points to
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
