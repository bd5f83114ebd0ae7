package state

import (
	"bufio"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/state/project"
)

// gitHistory adds to a repository what it lacks of a History.
type gitHistory struct{ *git.Repo }

func (h gitHistory) Tags(tip git.ID, patterns []string) (tags []Tag, err error) {
	const prefix = "refs/tags/"
	// Listing them starts no process, and most projects have none.
	refs, err := h.Refs(prefix, func(name string) bool { return project.MatchesAny(patterns, name) })
	if err != nil || len(refs) == 0 {
		return nil, err
	}
	reached, err := h.TagsReachedFrom(tip, patterns)
	for _, ref := range refs {
		if _, ok := slices.BinarySearch(reached, ref.Name); ok && err == nil {
			tag := Tag{Name: strings.TrimPrefix(ref.Name, prefix)}
			tag.Commit, err = h.Peel(ref)
			tags = append(tags, tag)
		}
	}
	return tags, err
}

// Changing ends git as soon as the caller has had enough.
func (h gitHistory) Changing(tip git.ID, globs plan.Globs) iter.Seq2[git.ID, error] {
	return func(yield func(git.ID, error) bool) {
		args := []string{"--no-replace-objects", "rev-list", "--first-parent", string(tip), "--"}
		for _, glob := range globs {
			args = append(args, ":(top,glob,icase)"+glob)
		}
		var complaint strings.Builder
		cmd := h.Command(args...)
		cmd.Stderr = &complaint
		cmd.Env = append(cmd.Env, "GIT_FLUSH=1", "GIT_LITERAL_PATHSPECS=0", "GIT_GLOB_PATHSPECS=0", "GIT_NOGLOB_PATHSPECS=0", "GIT_ICASE_PATHSPECS=0")
		out, err := cmd.StdoutPipe()
		if err == nil {
			err = cmd.Start()
		}
		if err != nil {
			yield("", err)
			return
		}
		for lines := bufio.NewScanner(out); lines.Scan(); {
			if !yield(git.ID(lines.Text()), nil) {
				_, _ = cmd.Process.Kill(), cmd.Wait()
				return
			}
		}
		if err := cmd.Wait(); err != nil {
			yield("", fmt.Errorf("cannot read the history (%w: %s); check the repository with `git fsck`", err, strings.TrimSpace(complaint.String())))
		}
	}
}
