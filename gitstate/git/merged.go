package git

import (
	"strconv"
	"strings"
)

// MergedBy returns the newest of the commits that a merge brings to its first
// parent, oldest first.
func (r *Repo) MergedBy(merge *Commit, most int) (ids []ID, err error) {
	out, err := r.Run("rev-list", "--topo-order", "--reverse", "--max-count="+strconv.Itoa(most), string(merge.ID)+"^@", "^"+string(merge.Parents[0]), "--")
	for id := range strings.FieldsSeq(out) {
		ids = append(ids, ID(id))
	}
	return ids, err
}
