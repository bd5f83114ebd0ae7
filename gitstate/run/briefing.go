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
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// prompt gathers what an attempt's agent is told. In a dry run the attempt has no workspace.
func (r *run) prompt(a *attempt, last runlog.Event) (string, error) {
	earlier, err := a.record.earlierBranches(r.git)
	if err != nil {
		return "", err
	}
	briefing, err := r.briefing(a)
	if err != nil {
		return "", err
	}
	notes, err := git.Read(r.git, func(repo *git.Repo) ([]string, error) { return recentNotes(repo, a.Start) })
	if err != nil {
		return "", err
	}
	clone := r.git
	if a.workspace != nil {
		clone = a.workspace.Git
	}
	p := prompt{
		Step: a.step, Here: r.branch.Here, Template: findTemplate(clone.Top, a.step.Template),
		Read:       seq.Map(seq.Distinct(slices.Concat(briefing.Files, a.step.Read)), textfile.Visible),
		Background: briefing.Background(), Notes: notes, Carried: a.carried,
		Last: last, HasEarlierCommits: len(a.Prior) > 0, Unmerged: slices.Sorted(maps.Keys(earlier)),
		Checks:        seq.Map(r.checkCommands(a.step.Checks, r.checkLines()), func(c shellCommand) string { return c.line }),
		LooksForCheck: r.looksForCheck(), Protected: append([]string{project.SettingsFile}, r.Protect...), Strict: r.Strict,
	}
	if !r.HasEverPassed() {
		p.FirstFailure = r.firstFailure
	}
	if a.step.Leaves != "" && r.branch.Untracked == nil {
		if _, err := clone.Run("check-ignore", "--quiet", "--no-index", "--", a.step.Leaves); err == nil {
			p.Ignored = a.step.Leaves
		}
	}
	return p.render()
}

// briefing is what "gsd-state resume" would print on the user's branch, if the attempt's step were next.
func (r *run) briefing(a *attempt) (b status.Briefing, err error) {
	err = r.branch.ReadTip(func(v state.View, s *state.State) error {
		// WorkUntil hides the commits since the run began, which are other steps' work and not this step's.
		reader := status.Reader{Repo: v.Repo, Disk: v.Projects.Disk, WorkUntil: r.branch.FirstTip, Notify: r.noteWarning}
		if a.workspace != nil {
			reader.Disk = project.Disk{Tree: confine.Tree(a.workspace.Git.Top)}
		}
		b = reader.Briefing(reader.Status(s), s, a.step.Next, a.Agent)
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

// A prompt quotes the GSD-Note trailers of the last 50 commits, up to a size for each note and a size for all.
const (
	noteCommits     = 50
	maxNoteBytes    = 500
	maxAllNoteBytes = 3000
)

// recentNotes returns the newest GSD-Note trailers up to a commit, oldest first. It leaves out
// those of commits that have been reverted.
func recentNotes(repo *git.Repo, from git.ID) (notes []string, err error) {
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
		if commit.IsRevert() {
			reverts.WriteString(commit.Message)
		}
		if !strings.Contains(reverts.String(), string(commit.ID)) {
			for _, note := range slices.Backward(history.RemarksIn(commit.Message).Notes) {
				note = task + markdown.Shorten(note, maxNoteBytes)
				size += len(note)
				if size <= maxAllNoteBytes {
					notes = slices.Insert(notes, 0, note)
				}
			}
		}
		if len(commit.Parents) == 0 || repo.IsShallow(from) {
			break
		}
		from = commit.Parents[0]
	}
	return notes, nil
}

// findTemplate returns where GSD has installed one of its templates: in the project, as a path
// from its top, or else in the user's home directory. It returns "" if neither has it.
func findTemplate(top, name string) string {
	if name == "" {
		return ""
	}
	var places []string
	for _, program := range []string{".claude", ".codex", ".gemini", ".opencode", ".config/opencode"} {
		for _, gsd := range []string{"gsd-core", "get-shit-done"} {
			places = append(places, filepath.Join(program, gsd, "templates", name))
		}
	}
	for _, place := range places {
		if ospath.Exists(filepath.Join(top, place)) {
			return place
		}
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return ""
	}
	for _, place := range places {
		if file := filepath.Join(home, place); ospath.Exists(file) {
			return file
		}
	}
	return ""
}
