package report

import (
	"path"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/evidence"
	"github.com/gsd-state/gsd-state/gitstate/evidence/gather"
	"github.com/gsd-state/gsd-state/gitstate/git"
)

// lookAgain reconsiders each completion that was flagged as having no work, by reading its
// PLAN file. The plan may have asked for no change. Or the plans of a wave ran side by side,
// and their summaries were committed together, before or after the work. The plan's work is
// then the later commits that name it, or the earlier ones that changed its files.
func (q inquiry) lookAgain(credits []credit) error {
	// A wave is short, and the search should not grow with the history.
	const reach = 50
	type search struct {
		credit
		files []string
		among []int
	}
	var searches []search
	var candidates []int
	var found []credit
	for _, c := range credits {
		if !slices.ContainsFunc(c.Flags, isNoWork) || c.ending.plan.Summary.Path == "" {
			continue
		}
		// The plan counts as it was before the work on it began.
		planned, err := gather.Planned(q.Repo, c.spans[0].From, path.Join(q.now.Source.Dir, c.ending.plan.Path()), q.Dir, q.isState)
		end := c.numbers[len(c.numbers)-1]
		later := slices.DeleteFunc(slices.Clone(q.naming[c.key]), func(n int) bool { return n <= end || n > end+reach })
		switch {
		case err != nil:
			return err
		case planned.NoWork:
			c.Flags = slices.DeleteFunc(slices.Clone(c.Flags), isNoWork)
		case len(c.landings) > 0:
		case len(later) > 0 && q.latest[c.key] == c.taskHistory:
			c.numbers = slices.Concat(c.numbers, later)
			found = append(found, c)
		case len(planned.Files) > 0:
			among := q.unclaimed(c.taskHistory, max(c.ending.written.number, end-reach), end, nil)
			searches = append(searches, search{c, planned.Files, among})
			candidates = append(candidates, among...)
		}
	}
	slices.Sort(candidates)
	spans := q.spans(slices.Compact(candidates))
	changed := map[git.ID][]git.FileDiff{}
	err := q.Repo.Diffs(spans, func(i int, files []git.FileDiff) error {
		changed[spans[i].To] = files
		return nil
	})
	if err != nil {
		return err
	}
	for _, s := range searches {
		own := slices.DeleteFunc(s.among, func(n int) bool {
			return !slices.ContainsFunc(changed[q.commit(n).ID], func(d git.FileDiff) bool { return slices.Contains(s.files, d.Path) })
		})
		if len(own) > 0 {
			s.numbers = slices.Compact(slices.Sorted(slices.Values(append(own, s.numbers...))))
			found = append(found, s.credit)
		}
	}
	return q.gather(found)
}

func isNoWork(f Flag) bool { return f.Kind == evidence.NoWork }
