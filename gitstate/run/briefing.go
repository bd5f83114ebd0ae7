package run

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/run/runlog"
	"github.com/gsd-state/gsd-state/gitstate/state"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
	"github.com/gsd-state/gsd-state/gitstate/status"
	"github.com/gsd-state/gsd-state/internal/confine"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/markdown"
)

// prompt gathers what an attempt's agent is told. In a dry run the attempt has no workspace.
func (r *run) prompt(a *attempt, last runlog.Event) (string, error) {
	earlier, err := r.earlierBranches(a.record)
	if err != nil {
		return "", err
	}
	p := prompt{
		step: a.step, last: last, here: r.here, carried: a.carried, continues: len(a.Prior) > 0, kept: slices.Sorted(maps.Keys(earlier)),
		checks: r.checksWith(a.step.Checks, r.checkLines()), looksForCheck: r.looksForCheck(),
		protected: append([]string{project.SettingsFile}, r.Protect...), isStrict: r.Strict,
	}
	if !r.hasEverPassed() {
		p.red = r.red
	}
	in := r.git
	if a.workspace != nil {
		in = a.workspace.Git
	}
	p.template = findTemplate(in.Top, a.step.Template)
	if a.step.Leaves != "" && r.untracked == nil {
		_, err := in.Run("check-ignore", "--quiet", "--no-index", "--", a.step.Leaves)
		p.isIgnored = err == nil
	}
	b, err := r.briefing(a)
	if err != nil {
		return "", err
	}
	p.standing, p.read = b.Background(), seq.Distinct(slices.Concat(b.Files, a.step.Read))
	if p.notes, err = r.recentNotes(a.Start); err != nil {
		return "", err
	}
	return p.String(), nil
}

// briefing is what "resume" would tell the agent on the user's branch, if its step were next.
func (r *run) briefing(a *attempt) (b status.Briefing, err error) {
	err = r.readTip(func(c state.View, s *state.State) error {
		// What the run has landed is complete, and so no earlier work on this step.
		reader := status.Reader{Repo: c.Repo, Disk: c.Projects.Disk, WorkUntil: r.startTip, Notify: r.warn}
		if a.workspace != nil {
			reader.Disk = project.Disk{Tree: confine.Tree(a.workspace.Git.Top)}
		}
		b = reader.Briefing(reader.Status(s), s, a.step.next, a.Agent)
		b.Claims = reader.Claims()
		return nil
	})
	if err != nil {
		return b, err
	}
	for _, failure := range a.record.Failures {
		row := status.Row{Time: failure.Time, Outcome: string(failure.Outcome), Task: failure.Task + ": " + failure.Why}
		b.Next.Failures = slices.Insert(b.Next.Failures, 0, row)
	}
	if a.isReopened {
		b.Dirty, err = git.Read(a.workspace.Git, (*git.Repo).Dirty)
	}
	return b, err
}

// The notes in a prompt are from so many commits, and take so many bytes in all and each.
const (
	noteCommits  = 50
	maxNotes     = 3000
	maxNoteBytes = 500
)

// recentNotes returns the newest of the agents' notes up to a commit, oldest first.
func (r *run) recentNotes(from git.ID) (notes []string, err error) {
	return git.Read(r.git, func(repo *git.Repo) ([]string, error) {
		size, task := 0, ""
		var reverts strings.Builder
		for range noteCommits {
			commit, err := repo.Commit(from)
			if err != nil {
				return nil, err
			}
			if landing, isLanding := history.ParseLanding(commit.Message); isLanding {
				task = landing.Step + ": "
			}
			said := history.RemarksIn(commit.Message).Notes
			if commit.IsRevert() {
				reverts.WriteString(commit.Message)
			}
			if strings.Contains(reverts.String(), string(commit.ID)) {
				said = nil
			}
			for _, note := range slices.Backward(said) {
				note = task + markdown.Shorten(note, maxNoteBytes)
				if size += len(note); size <= maxNotes {
					notes = slices.Insert(notes, 0, note)
				}
			}
			if len(commit.Parents) == 0 || repo.IsShallow(from) {
				break
			}
			from = commit.Parents[0]
		}
		return notes, nil
	})
}

// findTemplate returns where GSD has installed one of its templates, for the project or else for the user.
func findTemplate(top, name string) string {
	if name == "" {
		return ""
	}
	home, _ := os.UserHomeDir()
	for _, root := range []string{"", home} {
		for _, program := range []string{".claude", ".codex", ".gemini", ".opencode", ".config/opencode"} {
			for _, gsd := range []string{"gsd-core", "get-shit-done"} {
				file := filepath.Join(root, program, gsd, "templates", name)
				if root == "" && ospath.Exists(filepath.Join(top, file)) || root != "" && ospath.Exists(file) {
					return file
				}
			}
		}
	}
	return ""
}
