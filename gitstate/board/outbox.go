package board

import (
	"encoding/hex"
	"encoding/json"
	"path/filepath"
	"slices"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/lockedfile"
)

// An outbox lists the plans that local commits have completed, until the next change to a
// remote board sends them. It has a lock of its own, so that a hook never waits for the
// network.
type outbox struct {
	path  string
	queue lockedfile.Queue
}

// outboxDir exists once the clone has used a remote board.
func outboxDir(repo *git.Repo) string { return filepath.Join(repo.PrivateDir(), "board-outbox") }

func outboxOf(repo *git.Repo, remote string) outbox {
	name := hex.EncodeToString([]byte(remote)) + ".json" // a remote's name may hold slashes
	return outbox{filepath.Join(outboxDir(repo), name), repo.Queue("board-outbox", lockTimeout)}
}

// noteForRemotes puts plans in the outbox of each remote whose board has an
// open item for them.
func noteForRemotes(repo *git.Repo, plans []completion) error {
	return eachSeenRemote(repo, func(p *page, o outbox) error {
		var news []completion
		for _, e := range p.openItems(plans) {
			news = append(news, *completionOf(e, plans))
		}
		if len(news) == 0 {
			return nil
		}
		return o.edit(func(unsent []completion) []completion { return append(withoutPlans(unsent, news), news...) })
	})
}

// completions returns the unsent completions. A damaged file counts as empty, so its items
// stay claimed on the board, where people can see them.
func (o outbox) completions() []completion {
	text, _ := lockedfile.Read(o.path, MaxFileSize)
	var plans []completion
	_ = json.Unmarshal(text, &plans)
	return plans
}

// drop forgets plans that were sent. If it fails they are sent again.
func (o outbox) drop(sent []completion) {
	if len(sent) > 0 {
		_ = o.edit(func(unsent []completion) []completion { return withoutPlans(unsent, sent) })
	}
}

func (o outbox) edit(change func([]completion) []completion) error {
	return o.queue.Transform(o.path, MaxFileSize, func([]byte) ([]byte, error) { return json.Marshal(change(o.completions())) })
}

func withoutPlans(completions, plans []completion) []completion {
	return slices.DeleteFunc(completions, func(c completion) bool {
		return slices.ContainsFunc(plans, func(other completion) bool { return other.Project == c.Project && other.ID == c.ID })
	})
}
