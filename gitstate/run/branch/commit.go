package branch

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/fold"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/internal/notice"
	"github.com/gsd-state/gsd-state/internal/secret"
	"github.com/gsd-state/gsd-state/internal/seq"
)

// A Writer builds commits for a Branch, and moves the branch to them.
type Writer struct {
	*Branch
	// Secrets are masked in every commit message.
	Secrets *secret.Secrets
	// Signs is set if git is configured to sign the user's commits cryptographically.
	Signs bool

	// runsDir holds the backups of the user's files while a checkout is updated.
	runsDir string
	turns   turns
	warn    func(notice.Notice)
}

// NewWriter returns a Writer for a branch of the repository.
func NewWriter(repo *git.Repo, b *Branch, secrets *secret.Secrets, warn func(notice.Notice)) (*Writer, error) {
	signs, err := b.Git.SignsCommits()
	if err != nil {
		return nil, err
	}
	return &Writer{Branch: b, Secrets: secrets, Signs: signs, runsDir: repo.RunsDir(), turns: turnsOf(repo), warn: warn}, nil
}

// OpenWriter opens the named branch for a command such as "reject" or "answer", which may be given during a run.
func OpenWriter(repo state.Repo, name string, warn func(notice.Notice)) (*Writer, error) {
	return state.Query(repo, func(v state.View) (*Writer, error) {
		b, _, err := Open(v, name)
		if err != nil {
			return nil, err
		}
		return NewWriter(v.Git, b, secret.InCheckout(v.Git.Top), warn)
	})
}

// A Built commit has the new state folded in, and is ready for the branch to move to it.
type Built struct {
	Commit git.ID
	fold.Prepared
}

// Build makes a new commit, signed and signed off as the user's are.
func (w *Writer) Build(v state.View, request git.NewCommit, message history.Message) (Built, error) {
	if signOff, isWanted := v.Git.SignOff(request.Parent); isWanted {
		message.Trailers = withTrailer(message.Trailers, history.Trailer(signOff))
	}
	request.Message = w.Masked(message)
	id, err := w.Git.CommitTree(request)
	if err != nil {
		return Built{}, err
	}
	return w.foldInto(v, id)
}

func withTrailer(trailers []history.Trailer, wanted history.Trailer) []history.Trailer {
	if slices.Contains(trailers, wanted) {
		return trailers
	}
	return append(slices.Clip(trailers), wanted)
}

// BuildEmpty makes a child of parent that changes only STATE.md and its archive. A zero authored means now.
func (w *Writer) BuildEmpty(parent git.ID, message history.Message, authored time.Time) (built Built, err error) {
	err = w.Read(func(v state.View) error {
		commit, err := v.Git.Commit(parent)
		if err != nil {
			return err
		}
		built, err = w.Build(v, git.NewCommit{Tree: commit.Tree, Parent: parent, Authored: authored}, w.inWorkstream(message))
		return err
	})
	return built, err
}

// foldInto copies the commit id, with STATE.md and its archive brought up to date in the copy.
func (w *Writer) foldInto(v state.View, id git.ID) (Built, error) {
	commit, err := v.Git.Commit(id)
	if err != nil {
		return Built{}, err
	}
	prepared, err := fold.Prepare(v, commit, w.Name)
	if err != nil {
		return Built{}, err
	}
	return w.Store(v.Git, commit, prepared, w.Signs)
}

// Store writes a copy of a commit with prepared.Tree, which has the updated STATE.md, and signs it if asked.
func (w *Writer) Store(repo *git.Repo, commit *git.Commit, prepared fold.Prepared, sign bool) (Built, error) {
	for _, warning := range prepared.Warnings {
		w.warn(warning)
	}
	prepared.States = nil // the states would keep all the git objects that were read in memory
	if sign {
		id, err := w.Git.Sign(commit, prepared.Tree)
		return Built{id, prepared}, err
	}
	draft := repo.Draft()
	return Built{draft.Commit(commit, prepared.Tree), prepared}, draft.Store()
}

// Masked returns the text of a commit message, without any secret.
func (w *Writer) Masked(m history.Message) string {
	m.Subject, m.Body = w.Secrets.Mask(m.Subject), w.Secrets.Mask(m.Body)
	m.Trailers = seq.Map(m.Trailers, func(t history.Trailer) history.Trailer {
		return history.Trailer{Name: t.Name, Value: w.Secrets.Mask(t.Value)}
	})
	return m.String()
}

// SuccessTrailers returns the trailers that declare some tasks complete.
func (b *Branch) SuccessTrailers(tasks []string) (trailers []history.Trailer) {
	for _, task := range tasks {
		trailers = append(trailers,
			history.Trailer{Name: history.OutcomeTrailer, Value: string(history.Success)},
			history.Trailer{Name: history.TaskTrailer, Value: task})
	}
	return b.WithWorkstream(trailers)
}

// WithWorkstream adds a trailer that names the project, if the repository has several and trailers is not empty.
func (b *Branch) WithWorkstream(trailers []history.Trailer) []history.Trailer {
	if len(trailers) == 0 || b.Workstream == "" {
		return trailers
	}
	return withTrailer(trailers, history.Trailer{Name: history.WorkstreamTrailer, Value: b.Workstream})
}

func (b *Branch) inWorkstream(m history.Message) history.Message {
	m.Trailers = b.WithWorkstream(m.Trailers)
	return m
}

// CommitNote commits a person's answer, and returns the new tip.
func (w *Writer) CommitNote(note history.Note) (git.ID, error) {
	return w.commitForPerson(func(tip git.ID) (Built, error) { return w.BuildEmpty(tip, note.Commit(), time.Time{}) })
}

// commitForPerson builds a commit on the tip and moves the branch to it. If the branch has
// moved meanwhile, it builds the commit again. It returns the new tip.
func (w *Writer) commitForPerson(build func(tip git.ID) (Built, error)) (git.ID, error) {
	for {
		tip, err := w.Tip()
		if err != nil {
			return "", err
		}
		built, err := build(tip)
		if err != nil {
			return "", err
		}
		// Do not wait for a merge or a rebase to end: the person who would end it is waiting for this command.
		checkout, err := w.AwaitCheckout(context.Background(), 0)
		if err != nil {
			return "", err
		}
		move := Move{ID: personsMove, From: tip, To: built.Commit, Top: checkout.Top}
		err = w.FastForward(checkout, move)
		if errors.Is(err, ErrMoved) {
			continue
		} else if err != nil {
			return "", err
		}
		w.AfterMove(move, built.Prepared)
		return move.To, nil
	}
}
