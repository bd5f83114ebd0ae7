package trackers

import (
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
)

// rootConfig may name another folder than the usual ones.
const rootConfig = "backlog.config.yml"

// backlog follows Backlog.md's terminal-status.ts, readiness.ts and task-sorting.ts.
func backlog(cache *plan.Cache) *lists.Tracker {
	memory := recent{}
	read := func(root fs.FS, named []plan.File) (all []*lists.Tracked, err error) {
		folders, err := findBacklogs(root, named)
		if err != nil {
			return nil, err
		}
		for _, f := range folders {
			found, err := memory.get(f.key(), func() ([]*lists.Tracked, error) { return f.read(root, cache) })
			if err != nil {
				return nil, err
			}
			all = append(all, found...)
		}
		return all, nil
	}
	return &lists.Tracker{
		Home: "backlog/config.yml", Start: "backlog task create TITLE", Read: read,
		Files: plan.Globs{rootConfig, "backlog/config.y*ml", "backlog/tasks/* - *.md", "backlog/completed/* - *.md", ".backlog/tasks/* - *.md", ".backlog/completed/* - *.md"},
		// Its folder may be anywhere.
		Watched: plan.Globs{"**/tasks/**/*.md", "**/completed/*.md", "**/config.y*ml"},
		Strays:  plan.Globs{"*/backlog/config.yml", "*/*/backlog/config.yml"},
	}
}

func (f folder) read(root fs.FS, cache *plan.Cache) ([]*lists.Tracked, error) {
	config, doubts, err := readConfig(root, f.config)
	if err != nil {
		return nil, err
	}
	s := &sheet{
		Tracked:  lists.Tracked{Name: "backlog", Path: path.Join(f.dir, "tasks"), Done: config.done, Doubts: doubts},
		statuses: config.statuses, canonical: config.canonical,
	}
	for _, part := range []string{"tasks", "completed", "drafts", "archive"} {
		s.Paths = append(s.Paths, path.Join(f.dir, part))
	}
	if f.config.Path != "" {
		s.Paths = append(s.Paths, f.config.Path)
	}
	for _, dir := range []plan.File{f.tasks, f.completed} {
		if err := s.addCards(root, cache, dir, config, dir == f.completed); err != nil {
			return nil, err
		}
	}
	slices.SortFunc(s.tasks, func(a, b *task) int {
		if order := plan.CompareNaturally(a.alias, b.alias); order != 0 {
			return order
		}
		return strings.Compare(a.file, b.file)
	})
	s.Tick = func(file []byte, _ []int) []byte { return withCardStatus(file, config) }
	s.Text = func(i int) (string, error) {
		text, _, err := readText(root, plan.File{Path: s.tasks[i].file}) // it has been read as a task
		return string(text), err
	}
	return []*lists.Tracked{s.list()}, nil
}

// addCards adds the tasks of a directory.
func (s *sheet) addCards(root fs.FS, cache *plan.Cache, dir plan.File, config backlogConfig, isArchive bool) error {
	if dir.Path == "" {
		return nil
	}
	if dir.Link {
		s.Doubts = append(s.Doubts, plan.UnreadDoubt(dir.Path, "it is a link; put the folder itself there"))
		return nil
	}
	entries, err := fs.ReadDir(root, dir.Path)
	if err != nil {
		return err
	}
	s.tasks = slices.Grow(s.tasks, len(entries))
	for _, entry := range entries {
		file := plan.FileAt(dir.Path+"/"+entry.Name(), entry)
		if entry.IsDir() && !isArchive {
			if err := s.doubtSubfolder(root, file.Path); err != nil {
				return err
			}
		}
		if entry.IsDir() || !strings.EqualFold(path.Ext(file.Path), ".md") {
			continue
		}
		c, err := readCard(root, cache, file)
		if err != nil {
			return fmt.Errorf("%s: %w", file.Path, err)
		}
		s.addCard(c, file.Path, config, isArchive)
	}
	return nil
}

func (s *sheet) doubtSubfolder(root fs.FS, dir string) error {
	if oldCopies.Match(dir) || slices.Contains([]string{"completed", "done"}, strings.ToLower(path.Base(dir))) {
		return nil
	}
	hasTasks, err := plan.Globs{plan.Literally(dir) + "/**/*-[0-9]*.md"}.Exist(root)
	if hasTasks {
		s.hiddenWork(dir, 0, "its tasks are not counted, since Backlog.md reads no folder below tasks; move them up, or to a folder named archive")
	}
	return err
}

func (s *sheet) addCard(c card, file string, config backlogConfig, isArchive bool) {
	id := c.id
	if id == "" {
		id = idInName(path.Base(file))
	}
	if id == "" && c.line > 0 {
		id = strings.TrimSuffix(path.Base(file), path.Ext(file))
	}
	switch {
	case id == "":
		return // a readme, say
	case isArchive:
	case c.unread != "":
		s.Doubts = append(s.Doubts, plan.UnreadDoubt(file, c.unread))
		return
	case c.line == 0:
		s.hiddenWork(file, 1, "this task is not counted, since it has no frontmatter with a status; add one")
		return
	case c.fault != "":
		s.Doubts = append(s.Doubts, plan.Doubt{Place: plan.Place{Path: file, Line: c.faultLine}, Message: c.fault})
	}
	t := &task{
		id: id, alias: config.canonical(id), title: c.title, status: c.status, line: max(c.line, 1), state: config.stateOf(c.status), file: file,
		person: c.person, needs: c.needs, needsLine: c.needsLine, partOf: c.parent, archived: isArchive,
	}
	// An archived task is done, whatever its status says.
	if isArchive {
		t.state = done
	}
	if t.isOpen() {
		t.order = orderOf(c, config)
	}
	s.tasks = append(s.tasks, t)
}

// orderOf returns a task's sort key: the order of the board's columns, with work that has
// been begun first.
func orderOf(c card, config backlogConfig) []float64 {
	order := []float64{1, math.Inf(1), math.Inf(1)}
	if isUnderWay(c.status) {
		order[0] = 0
	}
	if ordinal, err := strconv.ParseFloat(cmp.Or(c.ordinal, "Inf"), 64); err == nil {
		order[1] = ordinal
	}
	if i := slices.IndexFunc(config.priorities, func(p string) bool { return strings.EqualFold(p, c.priority) }); i >= 0 {
		order[2] = float64(i)
	}
	return order
}
