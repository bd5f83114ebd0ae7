package trackers

import (
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/markdown"
)

// rootConfig is Backlog.md's optional settings file at the top of the repository. It can name a folder to use
// instead of backlog/.
const rootConfig = "backlog.config.yml"

// backlog returns the tracker for Backlog.md. Its rules follow that tool's terminal-status.ts,
// readiness.ts and task-sorting.ts.
func backlog(cache *plan.Cache) *lists.Tracker {
	read := reader(func(root fs.FS, named []plan.File) ([]place, error) {
		folders, err := findBacklogs(root, named)
		return seq.Map(folders, func(f folder) place {
			return place{f.key(), func() ([]*lists.Tracked, error) { return f.read(root, cache) }}
		}), err
	})
	return &lists.Tracker{
		Home: "backlog/config.yml", Start: "backlog task create TITLE", Read: read,
		Files: plan.Globs{rootConfig, "backlog/config.y*ml", "backlog/tasks/* - *.md", "backlog/completed/* - *.md", ".backlog/tasks/* - *.md", ".backlog/completed/* - *.md"},
		// backlog.config.yml can put the tasks' folder anywhere, so these patterns match at any depth.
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
		return cmp.Or(plan.CompareNaturally(a.alias, b.alias), strings.Compare(a.file, b.file))
	})
	s.Tick = func(file []byte, _ []int) []byte { return withCardStatus(file, config) }
	s.Text = func(i int) (string, error) {
		text, _, err := plan.File{Path: s.tasks[i].file}.Text(root) // an unreadable file would not have become a task
		return string(text), err
	}
	return []*lists.Tracked{s.list()}, nil
}

// addCards adds a task for each Markdown file in dir. With isArchive, they all count as done and archived.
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

// doubtSubfolder adds a doubt if a folder below tasks/ holds tasks, unless the folder is an
// archive.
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
	id := c.ID
	if id == "" {
		id = idAtStart().FindString(path.Base(file))
	}
	if id == "" && c.Line > 0 {
		id = strings.TrimSuffix(path.Base(file), path.Ext(file))
	}
	c.Doubt.Path = file
	switch {
	case id == "":
		return // the file is no task, such as a README
	case isArchive:
	case c.Doubt.Unread:
		s.Doubts = append(s.Doubts, c.Doubt)
		return
	case c.Line == 0:
		s.hiddenWork(file, 1, "this task is not counted, since it has no frontmatter with a status; add one")
		return
	case c.Doubt.Message != "":
		s.Doubts = append(s.Doubts, c.Doubt)
	}
	t := &task{
		id: id, alias: config.canonical(id), title: c.Title, status: c.Status, line: max(c.Line, 1), state: config.stateOf(c.Status), file: file,
		person: c.Person, needs: c.Needs, needsLine: c.NeedsLine, partOf: c.Parent, archived: isArchive,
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

// orderOf returns a task's sort key: tasks under way come first, then those with a lower `ordinal` field, and then
// those with a higher priority.
func orderOf(c card, config backlogConfig) []float64 {
	order := []float64{1, math.Inf(1), math.Inf(1)}
	if isUnderWay(c.Status) {
		order[0] = 0
	}
	if ordinal, err := strconv.ParseFloat(cmp.Or(c.Ordinal, "Inf"), 64); err == nil {
		order[1] = ordinal
	}
	if i := slices.IndexFunc(config.priorities, func(p string) bool { return strings.EqualFold(p, c.Priority) }); i >= 0 {
		order[2] = float64(i)
	}
	return order
}

// A card is the frontmatter of a Backlog.md task, as the cache keeps it. The boxes in the task's
// body are its acceptance criteria, and are not read.
type card struct {
	ID, Title, Status, Priority, Ordinal, Parent, Person string
	Needs                                                []string
	// Line is the line of the status, counted from 1, or 0 if there is no status.
	Line, NeedsLine int
	// Doubt says that the file cannot be read or is not YAML. An empty Message means no doubt. The caller fills in
	// the Path.
	Doubt plan.Doubt
}

// readCard returns a task's frontmatter. It uses the cache, since each commit needs that of every task.
func readCard(root fs.FS, cache *plan.Cache, file plan.File) (card, error) {
	return plan.Memo(cache, file.Key("card"), func() (card, error) {
		text, fault, err := file.Text(root)
		if fault != "" {
			return card{Doubt: plan.UnreadDoubt("", fault)}, nil
		}
		return parseCard(text), err
	})
}

func parseCard(text []byte) card {
	doc := markdown.Parse(frontmatterOf(text))
	keys := doc.Frontmatter()
	value := func(name string) string { return singleSpaced(keys.Value(name)) }
	c := card{
		ID: value("id"), Title: plan.TidyTitle(keys.Value("title")), Status: keys.Value("status"), Priority: value("priority"),
		Ordinal: value("ordinal"), Parent: value("parent_task_id"), Needs: seq.Map(keys.List("dependencies"), singleSpaced),
	}
	c.Person = checkbox.WhyPerson(c.Title)
	if keys.Invalid != "" {
		// Backlog.md accepts an assignee such as @kim without quotes, although YAML does not.
		if quoted := markdown.ParseFrontmatter(bytes.ReplaceAll(text, []byte("@"), []byte("_"))); quoted.Invalid != "" {
			c.Doubt.Message = singleSpaced("its frontmatter is not valid YAML (" + quoted.Invalid + "); correct it")
			c.Doubt.Line = quoted.InvalidLine
		}
	}
	for _, key := range doc.Keys() {
		switch {
		case key.Name == "dependencies":
			c.NeedsLine = key.Line + 1
		case key.Name == "status" && c.Line == 0:
			c.Line = key.Line + 1
		case key.Name == "status" && key.Value != c.Status:
			c.Status += " or " + key.Value // a merge conflict leaves two status lines; joined, they match no known status
		}
	}
	c.Status = singleSpaced(c.Status)
	return c
}

func singleSpaced(text string) string { return strings.Join(strings.Fields(text), " ") }

// frontmatterOf returns a text without its body, which may be long.
func frontmatterOf(text []byte) []byte {
	rules, end := 0, 0
	for line := range bytes.Lines(text) {
		end += len(line)
		if string(bytes.TrimRight(line, " \t\r\n")) == "---" {
			rules++
		}
		if rules == 2 {
			break
		}
	}
	return text[:end]
}

// idAtStart matches the id that starts the name of a task's file, as in "task-3 - Title.md".
var idAtStart = lazyregexp.New(`^[A-Za-z]+-\d+(?:\.\d+)*`)

// withCardStatus returns a task's file with its status changed to the one that completes the task.
func withCardStatus(file []byte, config backlogConfig) []byte {
	return plan.Rewrite(file, func(text []byte) []byte {
		doc := markdown.Parse(text)
		edit := doc.Edit()
		for _, key := range doc.Keys() {
			if key.Name == "status" && !key.Continued && config.stateOf(key.Value) != done {
				edit.Replace(key.Line, key.Line+1, key.With(config.done))
			}
		}
		return edit.Bytes()
	})
}
