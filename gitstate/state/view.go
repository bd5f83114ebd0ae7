package state

import "errors"

// A View is the only source of States and Files. Those read large files, such as the archive and
// the task lists, only when an answer needs them, so any of their methods may fail to read. The
// View keeps the first such error, and Repo.View returns it.
//
// A View, and all that it gives, is valid only until Repo.View returns. Do not write anything on
// the strength of an answer before then, unless the answer came from a method that returns an
// error, such as Render.
type View struct {
	Repo
	opened *[]*Files
}

// View calls use with a new View. It returns the error of a read that failed meanwhile, or else
// the error of use. The failed read comes first, since it may be what caused use to fail.
func (r Repo) View(use func(View) error) error {
	var opened []*Files
	err := use(View{Repo: r, opened: &opened})
	for _, files := range opened {
		if files.err != nil && !errors.Is(err, files.err) {
			return files.err
		}
	}
	return err
}

// Query calls ask with a new View, and returns the result. If ask or any read of a file failed, it returns the
// zero value and the error.
func Query[T any](r Repo, ask func(View) (T, error)) (T, error) {
	var result T
	err := r.View(func(v View) (err error) {
		result, err = ask(v)
		return err
	})
	if err != nil {
		var zero T
		return zero, err
	}
	return result, nil
}

// With works out the requested state, calls use with it, and returns the result. The State is valid only until use
// returns.
func With[T any](r Repo, request Request, use func(*State) (T, error)) (T, error) {
	return Query(r, func(v View) (zero T, _ error) {
		s, err := v.State(request)
		if err != nil {
			return zero, err
		}
		return use(s)
	})
}

// watch registers files with the View, so that a failed read through files is reported when the View ends.
func (v View) watch(files *Files) { *v.opened = append(*v.opened, files) }
