package testenv

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// A Story is a made-up git history with chosen dates, which Repo.Import writes with "git fast-import".
type Story struct {
	// Now is the date of the last commit, and Branch the branch of the next.
	Now    time.Time
	Branch string

	stream strings.Builder
	tips   map[string]int
	marks  int
}

// Files maps paths to their new content. The empty content deletes a file.
type Files map[string]string

// NewStory returns an empty history on the branch main, with its clock at 2026-01-19 20:00 UTC.
func NewStory() *Story {
	return &Story{Now: time.Date(2026, 1, 19, 20, 0, 0, 0, time.UTC), Branch: "main", tips: map[string]int{}}
}

// Commit advances the story's clock and adds a commit on s.Branch. A new branch starts from main. For a merge,
// name the other branches in merged and include their changes in files.
func (s *Story) Commit(after time.Duration, message string, files Files, merged ...string) {
	s.Now, s.marks = s.Now.Add(after), s.marks+1
	fmt.Fprintf(&s.stream, "commit refs/heads/%s\nmark :%d\ncommitter Author <author@example.com> %d +0000\ndata %d\n%s\n",
		s.Branch, s.marks, s.Now.Unix(), len(message), message)
	if s.tips[s.Branch] == 0 && s.tips["main"] != 0 {
		fmt.Fprintf(&s.stream, "from :%d\n", s.tips["main"])
	}
	for _, branch := range merged {
		fmt.Fprintf(&s.stream, "merge :%d\n", s.tips[branch])
	}
	s.tips[s.Branch] = s.marks
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if files[path] == "" {
			fmt.Fprintf(&s.stream, "D %s\n", path)
		} else {
			fmt.Fprintf(&s.stream, "M 100644 inline %s\ndata %d\n%s\n", path, len(files[path]), files[path])
		}
	}
}

// Import writes a story into a new repository, and checks out main.
func (r *Repo) Import(s *Story) *Repo {
	r.TB.Helper()
	cmd := r.Command("git", "fast-import", "--quiet")
	cmd.Stdin = strings.NewReader(s.stream.String())
	if out, err := cmd.CombinedOutput(); err != nil {
		r.TB.Fatalf("git fast-import: %v\n%s", err, out)
	}
	r.Git("reset", "-q", "--hard")
	return r
}
