package gitstate

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/report"
	"github.com/gsd-state/gsd-state/markdown"
)

// A Comparison is what HEAD adds to an earlier commit, as a pull request does.
type Comparison struct {
	Before Status `json:"before"`
	After  Status `json:"after"`
	// Completed are the plans, and Outcomes the rows but for SUCCESS, oldest first.
	Completed []report.Plan `json:"completed"`
	Outcomes  []Row         `json:"outcomes"`
}

// Compare compares HEAD with the commit at which it left a revision.
func (r *Repo) Compare(revision string) (Comparison, error) {
	after, err := r.state("HEAD")
	if err != nil {
		return Comparison{}, err
	}
	base, err := r.commitAt(revision)
	if err != nil {
		return Comparison{}, err
	}
	// A shallow clone may not know where the two parted.
	if base, err = r.git.Commit(cmp.Or(r.git.MergeBase([]git.ID{base.ID, after.Commit.ID}), base.ID)); err != nil {
		return Comparison{}, err
	}
	request, err := r.reader.AtCommit(after.Project, base)
	if err != nil {
		return Comparison{}, err
	}
	before, err := r.reader.State(request)
	if err != nil {
		return Comparison{}, err
	}
	change, err := before.Plans.DiffTo(after.Plans)
	c := Comparison{Before: r.status(before, false), After: r.status(after, false), Completed: []report.Plan{}}
	for _, p := range change.Completed {
		c.Completed = append(c.Completed, report.Plan{ID: p.ID.String(), Title: p.Title})
	}
	rows := slices.DeleteFunc(after.Log.Beyond(before.Log), func(row history.Row) bool { return row.Outcome == history.Success })
	c.Outcomes = rowsOf(rows)
	return c, cmp.Or(err, before.Err(), after.Err())
}

// Markdown returns the comparison as a job summary or a comment.
func (c Comparison) Markdown() string {
	const shown = 200 // a forge refuses a very long summary
	var text strings.Builder
	fmt.Fprintf(&text, "### Progress: %d%% → %d%%\n\nFrom %s to %s.\n", c.Before.Percent, c.After.Percent, c.Before.Count(), c.After.Count())
	section := func(title string, items []string) {
		if len(items) > 0 {
			fmt.Fprintf(&text, "\n**%s**\n\n", title)
		}
		for _, item := range items[:min(len(items), shown)] {
			text.WriteString("- " + asText(item) + "\n")
		}
		if len(items) > shown {
			fmt.Fprintf(&text, "- and %d more\n", len(items)-shown)
		}
	}
	if len(c.Completed) == 0 {
		fmt.Fprintf(&text, "\nNo %s is completed.\n", c.After.unit())
	}
	section("Completes", each(c.Completed, func(p report.Plan) string { return strings.TrimSuffix(p.ID+": "+p.Title, ": ") }))
	section("Also records", each(c.Outcomes, func(row Row) string { return row.Outcome + " " + row.Task }))
	section("Doubts", each(c.After.Doubts, Doubt.String))
	return text.String() + "\nNext: " + asText(c.After.Next.Description) + "\n"
}

// asText keeps a forge from making links, images or markup of a user's words.
func asText(text string) string {
	return strings.NewReplacer(
		`\`, `\\`, "`", "\\`", "*", `\*`, "_", `\_`, "[", `\[`, "]", `\]`, "<", `\<`, ">", `\>`, "&", `\&`, "~", `\~`, "#", `\#`, "|", `\|`, "$", `\$`,
	).Replace(markdown.OneLine(text))
}
