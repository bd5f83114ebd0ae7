package run

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// squashMessage is the message for one commit in place of several. It has the subject and body
// of the step's main commit, the subjects of the other commits, and the trailers of all.
func squashMessage(task string, own, all []*git.Commit) history.Message {
	squashed := history.Message{Subject: history.Subject("chore: land " + task)}
	if main := mainCommit(own); main != nil {
		squashed = history.SplitMessage(main.Message)
		squashed.Trailers = nil
	}
	var others []string
	for _, commit := range all {
		m := history.SplitMessage(commit.Message)
		squashed.Trailers = append(squashed.Trailers, seq.Filter(m.Trailers, survivesSquash)...)
		if isWork(commit) && m.Subject != squashed.Subject {
			others = append(others, history.Subject("- "+m.Subject))
		}
	}
	squashed.Trailers = seq.Distinct(squashed.Trailers)
	squashed.Body = strings.TrimSpace(squashed.Body + "\n\n" + strings.Join(seq.Distinct(others), "\n"))
	return squashed
}

// isWork is false for a merge, and for a commit that only records a failure or a question.
func isWork(commit *git.Commit) bool { return len(commit.Parents) < 2 && !isRecord(commit) }

// mainCommit returns the newest "feat" commit, or else the newest that is no "docs" or the like,
// or else the newest. GSD's last commit for a plan only adds its summary, and would make a poor subject.
func mainCommit(commits []*git.Commit) (best *git.Commit) {
	weight := func(commit *git.Commit) int {
		kind, _, _ := strings.Cut(strings.NewReplacer("(", ":", "!", ":").Replace(commit.Message), ":")
		switch strings.ToLower(kind) {
		case "feat":
			return 2
		case "docs", "chore", "style", "wip", "fixup":
			return 0
		}
		return 1
	}
	for _, commit := range seq.Filter(commits, isWork) {
		if best == nil || weight(commit) >= weight(best) {
			best = commit
		}
	}
	return best
}

// survivesSquash is false for the trailers about outcomes and landings, which the run writes itself.
func survivesSquash(t history.Trailer) bool {
	ours := []string{history.OutcomeTrailer, history.TaskTrailer, history.WorkstreamTrailer, checkLaterTrailer}
	return !history.IsLandingTrailer(t.Name) && !slices.ContainsFunc(ours, func(name string) bool { return strings.EqualFold(name, t.Name) })
}
