package board

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/markdown"
)

const (
	usualProject = ".planning"
	projectTag   = " [project:"
)

// A Plan is a GSD plan. Its item is the one that starts with its id.
type Plan struct{ ID, Title string }

// A planKey tells apart the plans of the projects in one repository, which
// number theirs alike.
type planKey struct {
	Project string `json:"project"`
	ID      string `json:"id"`
}

func keyOf(project, id string) planKey {
	return planKey{markdown.OneLine(project), plan.TaskKey(id)}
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

func (e entry) planKey() planKey {
	key := keyOf(usualProject, firstWord(e.Description))
	if i := strings.LastIndex(e.Description, projectTag); i >= 0 && strings.HasSuffix(e.Description, "]") {
		key.Project = e.Description[i+len(projectTag) : len(e.Description)-1]
	}
	return key
}

// ClaimPlan claims the first of the ready plans whose item is neither held nor
// completed, and adds that item if it is missing. Project is the plans'
// planning directory from the top of the working tree, such as ".planning".
func (b *Board) ClaimPlan(project string, ready []Plan, agent string) (Result, error) {
	if err := CheckAgent(agent); err != nil {
		return Result{}, err
	}
	return b.change(claimFirst(project, ready, agent), agent)
}

func claimFirst(project string, ready []Plan, agent string) rule {
	return func(p *page, now time.Time) (entry, Item, error) {
		items := map[planKey][]entry{}
		for _, e := range p.entries {
			key := e.planKey()
			items[key] = append(items[key], e)
		}
		var taken []entry
		for _, next := range ready {
			e := decisive(append(items[keyOf(project, next.ID)], newEntry(describePlan(project, next))))
			if e.Status != InProgress && e.Status != Completed {
				return e, e.claimedBy(agent, now), nil
			}
			taken = append(taken, e)
		}
		if len(taken) == 0 {
			return entry{}, Item{}, refusal(NotFound, "no plan is ready in the current commit", "the project's status says what comes next")
		}
		return entry{}, Item{}, refusal(NotAvailable, "every plan that is ready is taken",
			"later plans become ready once the summaries of these are merged here").or(reopen).among(taken)
	}
}

// decisive returns the entry that says where a plan with several stands.
func decisive(entries []entry) entry {
	for _, status := range []Status{InProgress, Available, Completed} {
		if i := slices.IndexFunc(entries, func(e entry) bool { return e.Status == status }); i >= 0 {
			return entries[i]
		}
	}
	return entries[0]
}

// openItems returns the entries of those plans that are not completed.
func (p *page) openItems(plans []planKey) []entry {
	return p.filter(func(e entry) bool { return e.Status != Completed && slices.Contains(plans, e.planKey()) })
}

// completeItems returns the text of a board in which the items of those plans
// that had one of the statuses are completed.
func completeItems(src []byte, plans []planKey, from ...Status) ([]byte, error) {
	for len(plans) > 0 {
		p, err := parsePage(src)
		if err != nil {
			return nil, err
		}
		open := slices.DeleteFunc(p.openItems(plans), func(e entry) bool { return !slices.Contains(from, e.Status) })
		if len(open) == 0 {
			break
		}
		src = p.with(open[0], open[0].as(Completed))
	}
	return src, nil
}

// CompletePlans completes the items of the plans with these ids, whoever holds
// them. Project is as for ClaimPlan.
//
// It is made for hooks: where there is no such item it takes no lock and
// creates nothing, without a board it starts no process, and it never touches
// the network. A remote board learns of the plans with the next
// change from this clone.
func CompletePlans(repo *git.Repo, project string, ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	var plans []planKey
	for _, id := range ids {
		plans = append(plans, keyOf(project, id))
	}
	if err := errors.Join(completeLocally(repo, plans), noteForRemotes(repo, plans)); err != nil {
		return fmt.Errorf("cannot complete %s on the board: %w", strings.Join(ids, ", "), err)
	}
	return nil
}

func completeLocally(repo *git.Repo, plans []planKey) error {
	file := boardFile(repo)
	p, err := readPage(file)
	if err != nil || len(p.openItems(plans)) == 0 {
		return err
	}
	return file.update(func(old []byte) ([]byte, string, error) {
		edited, err := completeItems(old, plans, Available, InProgress)
		return edited, "", err
	})
}
