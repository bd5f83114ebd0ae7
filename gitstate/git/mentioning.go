package git

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"time"
)

// Mentioning returns the commits since a time whose messages hold a text, oldest
// first and without their changes.
func (r *Repo) Mentioning(tip ID, text string, since time.Time) ([]LogEntry, error) {
	out, err := Output(r.log("--no-patch", "--fixed-strings", "--grep="+text, "--max-age="+strconv.FormatInt(max(since.Unix(), 0), 10), string(tip), "--"), nil)
	var commits []LogEntry
	for commit := range maps.Values(parseLog(bytes.NewReader(out), "", func(int) {})) {
		commits = append(commits, *commit)
	}
	slices.SortFunc(commits, func(a, b LogEntry) int { return a.Time.Compare(b.Time) })
	return commits, err
}
