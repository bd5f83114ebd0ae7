package git

import "path/filepath"

// RunBranchPrefix starts the name of each branch that a run makes.
const RunBranchPrefix = "gsd-run/"

// WorkspaceMarker is the file in the git directory of a run's workspace that
// names the user's checkout.
const WorkspaceMarker = "gsd-state-workspace"

// WorkspaceOf returns the top of the user's checkout if r is a workspace of a
// run, else "".
func (r *Repo) WorkspaceOf() string { return readLine(filepath.Join(r.CommonDir, WorkspaceMarker)) }

// UsersClone returns the user's checkout if r is a workspace, else r itself. It
// is closed with r.
func (r *Repo) UsersClone() *Repo {
	if r.usersClone != nil {
		return r.usersClone
	}
	top := r.WorkspaceOf()
	if top == "" {
		return r
	}
	// Open cannot be used here: in a hook, GIT_DIR and the like would lead it back to the
	// workspace.
	u := &Repo{Top: top, Prefix: ".", commits: map[ID]*Commit{}, trees: map[ID][]Entry{}}
	u.setDir(followLink(filepath.Join(top, ".git")))
	u.index = filepath.Join(u.Dir, "index")
	u.env = []string{"GIT_DIR=" + u.Dir, "GIT_WORK_TREE=" + top, "GIT_INDEX_FILE=" + u.index}
	u.local = localConfig(readLine(filepath.Join(u.CommonDir, "config")))
	u.setFormat(r.ObjectFormat())
	r.usersClone = u
	return u
}
