package commits

import (
	"fmt"
	"slices"
	"strings"
)

// A layout is the way in which a run's project is set up. Its seed chooses it.
type layout string

const (
	plain        layout = "plain"
	checklist    layout = "checklist"   // the plans are boxes in the roadmap
	workstreams  layout = "workstreams" // the project is one of two
	someBranches layout = "branches"    // gsd-state.branches is set
	untracked    layout = "untracked"   // git ignores .planning
)

var layouts = []layout{plain, checklist, workstreams, someBranches, untracked}

// The model knows its own workstream's files as those of .planning. Trailers
// that name no workstream go to it, since it is the last by name.
const (
	planningDir   = ".planning/"
	ownStream     = ".planning/workstreams/web/"
	otherStream   = ".planning/workstreams/api/"
	otherStreamID = "09-01"
)

func modelPath(path string) string { return strings.Replace(path, ownStream, planningDir, 1) }

func (w *world) realPath(path string) string {
	if rest, ok := strings.CutPrefix(path, planningDir); ok && w.layout == workstreams && !strings.HasPrefix(path, otherStream) {
		return ownStream + rest
	}
	return path
}

func (w *world) Read(path string) string { return w.Repo.Read(w.realPath(path)) }

func (w *world) Write(path, content string) { w.Repo.Write(w.realPath(path), content) }

// arrange prepares what the layout needs before the first commit.
func (w *world) arrange() {
	switch w.layout {
	case workstreams:
		w.Env = append(w.Env, "GSD_WORKSTREAM=web")
		w.Write(otherStream+"STATE.md", "# Project State\n")
		w.Write(otherStream+"ROADMAP.md", "### Phase 9: Other\n")
		w.Write(otherStream+"phases/09-other/"+otherStreamID+"-PLAN.md", "# Plan\n")
	case someBranches:
		w.run("git config gsd-state.branches main,topic*")
	case untracked:
		w.Write(".gitignore", ".planning\n")
	}
}

// leftAlone reports whether the hooks hold back where HEAD is now.
func (w *world) leftAlone() bool {
	listed := w.now.branch == "main" || strings.HasPrefix(w.now.branch, "topic")
	return w.executor || w.layout == someBranches && w.site == w.home && !listed
}

// ownOperation is one that only this layout has.
func (w *world) ownOperation() {
	switch w.layout {
	case checklist:
		w.tickByTrailer()
	case workstreams:
		w.recordInOtherStream()
	default:
		w.squash()
	}
}

// tickByTrailer has a SUCCESS tick a box.
func (w *world) tickByTrailer() {
	w.tidy()
	open := w.now.head.files.open()
	if len(open) == 0 {
		return
	}
	w.clock++
	e := effect{head: w.now.head.files.work(), parents: []*commit{w.now.head}}
	e.head[open[0].box()] = "x"
	w.run("git commit --allow-empty -m", fmt.Sprintf("%s\n\nGSD-Outcome: SUCCESS\nGSD-Task: %s", w.word("tick "), open[0].task()))
	w.expect(e)
}

// recordInOtherStream makes a row that must stay out of the model's workstream.
func (w *world) recordInOtherStream() {
	e, why := w.unchanged(), w.word("elsewhere")
	w.run("GSD_WORKSTREAM=api gsd-state record failure -m", why)
	w.expect(e)
	if !slices.ContainsFunc(w.now.head.files.otherRows(), func(r row) bool { return r.task == otherStreamID+": "+why }) {
		w.Fatal("the other workstream lacks its row")
	}
}

func (f files) otherRows() []row {
	return rowsIn(f[otherStream+"STATE.md"] + f[otherStream+"iteration-history.md"])
}

// checkOtherStream checks that it has none of the model's rows.
func (w *world) checkOtherStream(f files) {
	for _, r := range f.otherRows() {
		if r.taskID() != otherStreamID {
			w.Fatalf("the other workstream has the row %v", r)
		}
	}
}
