package run

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// masked returns the text of a message that is to be committed.
func (u *userBranch) masked(m history.Message) string {
	m.Subject, m.Body = u.secrets.Mask(m.Subject), u.secrets.Mask(m.Body)
	m.Trailers = seq.Map(m.Trailers, func(t history.Trailer) history.Trailer {
		return history.Trailer{Name: t.Name, Value: u.secrets.Mask(t.Value)}
	})
	return m.String()
}

func (s site) successTrailers(tasks []string) (trailers []history.Trailer) {
	for _, task := range tasks {
		trailers = append(trailers, history.Trailer{Name: history.OutcomeTrailer, Value: string(history.Success)}, history.Trailer{Name: history.TaskTrailer, Value: task})
	}
	if len(tasks) == 0 {
		return nil
	}
	return append(trailers, s.workstreamTrailer()...)
}

func (s site) workstreamTrailer() []history.Trailer {
	if s.workstream == "" {
		return nil
	}
	return []history.Trailer{{Name: history.WorkstreamTrailer, Value: s.workstream}}
}

// signedOff adds a sign-off to some trailers, if the commits up to tip have one.
func (u *userBranch) signedOff(repo *git.Repo, tip git.ID, trailers []history.Trailer) []history.Trailer {
	signOff, wanted := repo.SignOff(tip)
	if own := history.Trailer(signOff); wanted && !slices.Contains(trailers, own) {
		return append(trailers, own)
	}
	return trailers
}

// onlySucceeds reports whether a commit declares nothing but the success of one
// of some steps, and nothing that only a run may.
func onlySucceeds(commit *git.Commit, steps []Step) bool {
	for _, declared := range history.ParseTrailers(commit.Message) {
		task, _ := declared.Task()
		isAsked := slices.ContainsFunc(steps, func(step Step) bool { return step.isCalled(task) })
		if declared.Outcome != "" && (declared.Outcome != history.Success || !isAsked) {
			return false
		}
	}
	return !slices.ContainsFunc(history.SplitMessage(commit.Message).Trailers, func(t history.Trailer) bool { return history.IsLandingTrailer(t.Name) })
}

// squashMessage words one commit for several. It has the subject and the body of
// the step's most telling one, the others' subjects, and the trailers of all.
func squashMessage(step Step, own, all []*git.Commit) history.Message {
	squashed := history.Message{Subject: history.Subject("chore: land " + step.ID)}
	main := mostTelling(own)
	if main != nil {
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

func isWork(commit *git.Commit) bool { return len(commit.Parents) < 2 && !isRecord(commit) }

// mostTelling returns the newest commit of the weightiest kind, or nil. GSD's
// last commit for a plan is only its summary.
func mostTelling(commits []*git.Commit) (best *git.Commit) {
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

// survivesSquash leaves out the outcomes, which the run declares itself.
func survivesSquash(t history.Trailer) bool {
	ours := []string{history.OutcomeTrailer, history.TaskTrailer, history.WorkstreamTrailer, checkLaterTrailer}
	return !history.IsLandingTrailer(t.Name) && !slices.ContainsFunc(ours, func(name string) bool { return strings.EqualFold(name, t.Name) })
}
