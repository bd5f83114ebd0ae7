package git

import (
	"slices"
	"strconv"
	"time"
)

// Mentioning returns the commits since a time whose messages hold one of some texts, oldest
// first and without their changes.
func (r *Repo) Mentioning(tip ID, since time.Time, texts ...string) ([]LogEntry, error) {
	args := []string{"--no-patch", "--fixed-strings", "--max-age=" + strconv.FormatInt(max(since.Unix(), 0), 10)}
	for _, text := range texts {
		args = append(args, "--grep="+text)
	}
	found, err := r.log(append(args, string(tip), "--"), "", func(int) {})
	if err != nil {
		return nil, err
	}
	var commits []LogEntry
	for _, commit := range found {
		commits = append(commits, *commit)
	}
	slices.SortFunc(commits, func(a, b LogEntry) int { return a.Time.Compare(b.Time) })
	return commits, nil
}
