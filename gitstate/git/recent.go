package git

import (
	"strconv"
	"strings"
)

// LastCommits lists the newest commits that tip reaches, newest first.
func (r *Repo) LastCommits(tip ID, most int) ([]ID, error) {
	if tip == "" {
		return nil, nil
	}
	return r.listIDs("rev-list", "--max-count="+strconv.Itoa(most), string(tip), "--")
}

// WasJustCommitted reports whether the last move of HEAD in this working tree
// was "git commit" making that commit.
func (r *Repo) WasJustCommitted(id ID) bool {
	_, to, action := r.lastMove()
	return to == id && strings.HasPrefix(action, "commit")
}
