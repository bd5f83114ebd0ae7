package board

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

const (
	usualProject = ".planning"
	projectTag   = " [project:"
)

// A Plan is a piece of a project's work. Its item is the one that starts with
// its id, which may be any text.
type Plan struct{ ID, Title string }

// A completion records that a commit has completed a plan.
type completion struct {
	// Project tells apart the projects of one repository, which number their plans alike.
	Project string    `json:"project"`
	ID      string    `json:"id"`
	Agent   string    `json:"agent,omitempty"`
	Time    time.Time `json:"time,omitzero"`
}

// complete returns the entry's item as completed, by its owner or else by the agent that made
// the commit.
func (c completion) complete(e entry) Item {
	item := e.completedBy(cmp.Or(e.ClaimedBy, c.Agent), cmp.Or(c.Time, time.Now()))
	item.ByCommit = true
	return item
}

// describePlan returns "02-01: Title", and names the project unless it is the usual one.
func describePlan(project string, p Plan) string {
	description := p.ID
	if title := markdown.OneLine(strings.ReplaceAll(p.Title, projectTag, " [project: ")); title != "" {
		description += ": " + markdown.Shorten(title, 120)
	}
	if project != usualProject {
		description += projectTag + project + "]"
	}
	return markdown.OneLine(description)
}

// IsPlan reports whether the item is that of a project's plan.
func (i Item) IsPlan(project, id string) bool {
	text, own := i.Description, usualProject
	if at := strings.LastIndex(text, projectTag); at >= 0 && strings.HasSuffix(text, "]") {
		text, own = text[:at], text[at+len(projectTag):len(text)-1]
	}
	return own == markdown.OneLine(project) && startsWithID(text, markdown.OneLine(id))
}

// startsWithID reports whether a description starts with a plan's id. An id with no digit must
// be followed by a colon, so that the plan "build" does not match the item "Build auth".
func startsWithID(description, id string) bool {
	label := description
	if len(description) > len(id) && description[len(id)] == ':' {
		label = description[:len(id)]
	}
	if strings.EqualFold(label, id) {
		return true
	}
	word, _, _ := strings.Cut(description, " ")
	isLabel := strings.ContainsAny(word, "0123456789") || strings.HasSuffix(strings.TrimRight(word, "*`"), ":")
	return isLabel && plan.TaskKey(strings.Trim(word, "*`:")) == plan.TaskKey(id)
}

// openItems returns the entries of those plans that are not completed.
func (p *page) openItems(plans []completion) []entry {
	return p.filter(func(e entry) bool { return e.Status != Completed && completionOf(e, plans) != nil })
}

func completionOf(e entry, plans []completion) *completion {
	if i := slices.IndexFunc(plans, func(c completion) bool { return e.IsPlan(c.Project, c.ID) }); i >= 0 {
		return &plans[i]
	}
	return nil
}

// completeItems returns a board in which the items of those plans that had one
// of the statuses are completed.
func completeItems(src []byte, plans []completion, from ...Status) ([]byte, error) {
	return textfile.Rewrite(src, func(text []byte) ([]byte, error) {
		for len(plans) > 0 {
			p, err := parsePage(text)
			if err != nil {
				return nil, err
			}
			open := slices.DeleteFunc(p.openItems(plans), func(e entry) bool { return !slices.Contains(from, e.Status) })
			if len(open) == 0 {
				break
			}
			text = p.with(open[0], completionOf(open[0], plans).complete(open[0]))
		}
		return text, nil
	})
}

// CompletePlans completes the items of the plans with these ids, whoever has claimed them.
// Project is the planning directory. Hooks call it, so it does as little as it can: it takes
// no lock unless there is such an item, and never uses the network. A remote board is updated
// with the next change from this clone. In a run's workspace it does nothing, since the commit
// may never land; the run calls it at the landing.
func CompletePlans(repo *git.Repo, project string, ids []string) error {
	if len(ids) == 0 || repo.WorkspaceOf() != "" {
		return nil
	}
	agent := os.Getenv(AgentVariable)
	if CheckAgent(agent) != nil {
		agent = ""
	}
	var plans []completion
	for _, id := range ids {
		plans = append(plans, completion{project, id, agent, time.Now()})
	}
	if err := errors.Join(completeLocally(repo, plans), noteForRemotes(repo, plans)); err != nil {
		return fmt.Errorf("cannot complete %s on the board: %w", strings.Join(ids, ", "), err)
	}
	return nil
}

func completeLocally(repo *git.Repo, plans []completion) error {
	file := boardFile(repo)
	p, err := readPage(file)
	if err != nil {
		return err
	}
	if len(p.openItems(plans)) == 0 {
		return nil
	}
	return file.update(func(old []byte) ([]byte, string, error) {
		edited, err := completeItems(old, plans, Available, InProgress)
		return edited, "", err
	})
}
