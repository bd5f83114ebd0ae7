package board

import (
	"cmp"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A completion records that a commit has completed a plan.
type completion struct {
	// Project is the planning directory. Several projects in one repository may use the same plan ids.
	Project string    `json:"project"`
	ID      string    `json:"id"`
	Agent   string    `json:"agent,omitempty"`
	Time    time.Time `json:"time,omitzero"`
}

// complete returns an item as completed, by its owner or else by the agent that made the commit.
func (c completion) complete(item Item) Item {
	item = item.completedBy(cmp.Or(item.ClaimedBy, c.Agent), cmp.Or(c.Time, time.Now()))
	item.ByCommit = true
	return item
}

// completionIn returns the completed plan that this board item stands for. It returns nil if there is none, or if
// the item is marked as completed already.
func (i Item) completionIn(plans []completion) *completion {
	if at := slices.IndexFunc(plans, func(c completion) bool { return i.Status != Completed && i.IsPlan(c.Project, c.ID) }); at >= 0 {
		return &plans[at]
	}
	return nil
}

// openItems returns the board's items for these completed plans that are not yet marked as completed.
func (p *page) openItems(plans []completion) []entry {
	return p.filter(func(e entry) bool { return e.completionIn(plans) != nil })
}

// completeItems returns the board's text with the items of these plans marked as completed. It changes only items
// whose status is in from.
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
			text = p.with(open[0], open[0].completionIn(plans).complete(open[0].Item))
		}
		return text, nil
	})
}

// CompletePlans marks the board's items for these plan ids as completed, whoever has claimed them. project is the
// planning directory. Git hooks call it, so it takes no lock unless there is such an item, and never uses the
// network: a remote board is updated with this clone's next change to it. In an agent's clone in a run it does
// nothing, since the commit may never land; the run calls it when the work lands.
func CompletePlans(repo *git.Repo, project string, ids []string) error {
	if len(ids) == 0 || repo.WorkspaceOf() != "" {
		return nil
	}
	agent := os.Getenv(AgentVariable)
	if CheckAgent(agent) != nil {
		agent = ""
	}
	plans := seq.Map(ids, func(id string) completion { return completion{project, id, agent, time.Now()} })
	if err := errors.Join(completeLocally(repo, plans), addToOutboxes(repo, plans)); err != nil {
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

// addToOutboxes queues each completed plan for sending to every remote whose board still has the plan open.
func addToOutboxes(repo *git.Repo, plans []completion) error {
	return eachFetchedBoard(repo, func(ref remoteRef, p *page) error {
		added := seq.Map(p.openItems(plans), func(e entry) completion { return *e.completionIn(plans) })
		return ref.editOutbox(added, added)
	})
}

// outboxDir holds a JSON file for each remote, its "outbox", of the completed plans that the next change to the
// remote's board will send. The directory exists once the clone has used a remote board.
func outboxDir(repo *git.Repo) string { return filepath.Join(repo.PrivateDir(), "board-outbox") }

func (r remoteRef) outboxPath() string {
	return filepath.Join(outboxDir(r.repo), hex.EncodeToString([]byte(r.name))+".json") // a remote's name may hold slashes
}

// unsent returns the completed plans that have yet to be sent to the remote's board. A damaged file counts as
// empty, so its items stay claimed on the board, where people can see them.
func (r remoteRef) unsent() (plans []completion) {
	text, _ := lockedfile.Read(r.outboxPath(), MaxFileSize)
	_ = json.Unmarshal(text, &plans)
	return plans
}

// editOutbox removes and then adds entries in the file of completed plans that wait to be sent to the remote. The
// file has a lock of its own, so that a git hook never waits for the network.
func (r remoteRef) editOutbox(drop, add []completion) error {
	if len(drop)+len(add) == 0 {
		return nil
	}
	return r.repo.Queue("board-outbox", lockTimeout).Transform(r.outboxPath(), MaxFileSize, func([]byte) ([]byte, error) {
		kept := slices.DeleteFunc(r.unsent(), func(c completion) bool {
			return slices.ContainsFunc(drop, func(other completion) bool { return other.Project == c.Project && other.ID == c.ID })
		})
		return json.Marshal(append(kept, add...))
	})
}
