package commits

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// expect checks the repository after an operation.
func (w *world) expect(e effect) {
	w.now = w.status()
	head := w.now.head
	w.note("    at %.7s %s", head.id, head.subject())
	isNew := head.model == nil
	if w.learn(head, e); isNew && e.kept {
		// Twins that come without their commits may pass for one row.
		for carried := range e.carried {
			head.must = union(head.must, tally{carried: 1})
		}
	}
	w.checkWork(e)
	if w.site == w.home {
		w.visited = append(w.visited, head)
	}
	switch {
	case !isNew:
	case w.leftAlone():
		if strings.Contains(w.Git("reflog", "-1"), "gsd-state") {
			w.Fatal("the commit was replaced")
		}
		fallthrough
	case e.held:
		w.checkRows(w.reportedRows())
	default:
		w.checkTrue(head.files)
		w.checkRotation()
		head.settle()
		if w.chance(10) {
			w.checkClone()
		}
	}
}

// checkWork checks that the user's commit and edits are intact, and that we
// left nothing of our own uncommitted.
func (w *world) checkWork(e effect) {
	head := w.now.head
	if e.parents != nil && !slices.Equal(head.parents, e.parents) || e.subject != "" && head.subject() != e.subject {
		w.Fatalf("HEAD is not the commit %q with its parents", e.subject)
	}
	committed := head.files.work()
	same := func(place string, got files, want work) {
		if want == nil {
			want = committed
		}
		has := got.work()
		for key := range has.with(nil, want) {
			if has[key] != want[key] {
				w.Fatalf("in %s, %s is %q, not %q", place, key, has[key], want[key])
			}
		}
		if !slices.Equal(got.rows(), head.files.rows()) {
			w.Fatalf("%s has the rows %v, and HEAD has %v", place, got.rows(), head.files.rows())
		}
	}
	same("HEAD", head.files, e.head)
	same("the index", w.now.index, e.index)
	same("the working tree", w.now.working, e.working)
	if maps.Equal(w.now.index.work(), committed) && maps.Equal(w.now.working.work(), committed) && len(w.now.changed) > 0 {
		w.Fatalf("a clean tree has become dirty:\n%s", w.Git("diff", "HEAD"))
	}
}

// checkRows checks that none is lost, doubled, made up or renumbered.
func (w *world) checkRows(rows []row) {
	head, has := w.now.head, tallyOf(rows)
	lost := head.must.without(has)
	// A completion that no file holds yet passes for a replayed one of the same plan.
	maps.DeleteFunc(lost, func(i iteration, _ int) bool {
		wasStored := slices.ContainsFunc(head.numbered, func(r row) bool { return r.iteration == i })
		return i.outcome == "SUCCESS" && !wasStored && strings.Contains(i.task, ": Build ") &&
			slices.ContainsFunc(rows, func(r row) bool { return r.outcome == i.outcome && r.task == i.task })
	})
	if len(lost) > 0 {
		w.Fatalf("rows are lost: %v", lost)
	}
	may := union(head.may)
	for _, e := range head.echoes {
		brought := slices.DeleteFunc(slices.Clone(rows), func(r row) bool {
			return e.originals[r.iteration] == 0 || has[r.iteration] <= e.before[r.iteration]
		})
		if len(brought) == 0 && has[e.iteration] == 0 {
			w.Fatalf("the row of %v is lost", e.iteration)
		}
		if !slices.ContainsFunc(brought, func(r row) bool { return r.task == e.task }) {
			may[e.iteration] = max(may[e.iteration], 1)
		}
	}
	if extra := has.without(may); len(extra) > 0 {
		w.Fatalf("rows are doubled or made up: %v", extra)
	}
	w.checkNumbers(rows, head.numbered)
}

// checkNumbers checks that each is unique, and that earlier rows keep theirs.
func (w *world) checkNumbers(rows, earlier []row) {
	numbers := map[int]bool{}
	for _, r := range rows {
		if numbers[r.number] {
			w.Fatalf("the number of %v is repeated", r)
		}
		numbers[r.number] = true
	}
	for _, r := range earlier {
		if !slices.Contains(rows, r) {
			w.Fatalf("the row %v has changed its number", r)
		}
	}
}

// reportedRows asks the program, which knows the truth where the files lag.
func (w *world) reportedRows() []row {
	var reported []struct {
		N             int
		Time          time.Time
		Outcome, Task string
	}
	if err := json.Unmarshal([]byte(w.Repo.Run("gsd-state", "history", "--all", "--json")), &reported); err != nil {
		w.Fatal(err)
	}
	var rows []row
	for _, r := range reported {
		rows = append(rows, row{iteration{r.Time.Unix(), r.Outcome, r.Task}, r.N})
	}
	return rows
}

var phasePattern = regexp.MustCompile(`(?m)^Phase: (\d+) of 6`)

// checkTrue checks files that should be true of HEAD.
func (w *world) checkTrue(f files) {
	w.checkRows(f.rows())
	w.checkOtherStream(f)
	w.checkPosition(f)
}

func (w *world) checkPosition(f files) {
	state, open, table := f[statePath], f.open(), f.table()
	if !slices.IsSortedFunc(table, func(a, b row) int { return b.number - a.number }) || len(table) > w.cap {
		w.Fatalf("the table is out of order, or too long:\n%s", state)
	}
	phase, _ := strconv.Atoi(phasePattern.FindStringSubmatch(state)[1])
	// Unless the commit completed a plan, any phase with work to do will do.
	wanted := phase
	if completed := w.now.head.completed(); len(completed) > 0 {
		wanted = completed[len(completed)-1].phase
	}
	for wanted < phases && len(f.openIn(wanted)) == 0 {
		wanted++
	}
	if len(f.openIn(wanted)) == 0 && len(open) > 0 {
		wanted = open[0].phase
	}
	const total = phases * plansInPhase
	done := total - len(open)
	says := []string{
		fmt.Sprintf("\nPhase: %d of", wanted),
		fmt.Sprintf("\nPlan: %d of %d", min(plansInPhase-len(f.openIn(phase))+1, plansInPhase), plansInPhase),
		fmt.Sprintf("] %d%% (%d/%d plans)\n", 100*done/total, done, total),
		fmt.Sprintf("  total_plans: %d\n  completed_plans: %d\n  percent: %d\n", total, done, 100*done/total),
	}
	if next := append(f.openIn(phase), open...); len(next) > 0 {
		says = append(says, "\nDescription: Execute plan "+next[0].id())
		newest := slices.IndexFunc(table, func(r row) bool { return strings.HasPrefix(r.task, next[0].id()) })
		if failed := newest >= 0 && table[newest].outcome != "SUCCESS" && table[newest].outcome != "SKIPPED"; failed {
			says = append(says, "\n**Note:** ")
		}
	}
	for _, text := range says {
		if strings.Count(state, text) != 1 {
			w.Fatalf("STATE.md should say %q, once:\n%s", text, state)
		}
	}
}

var activityPattern = regexp.MustCompile(`(?m)^Status: .*\nLast activity: .*$`)

// checkActivity checks that a plain commit between true files rewrites Status
// and Last activity just when it records a row.
func (w *world) checkActivity() {
	head, parent := w.now.head, w.now.head.parent()
	if !head.folded || !parent.folded {
		return
	}
	now, before := activityPattern.FindString(head.files[statePath]), activityPattern.FindString(parent.files[statePath])
	records := len(head.events()) > 0
	if records && !strings.Contains(now, time.Unix(head.time, 0).UTC().Format(time.DateTime)) || !records && now != before {
		w.Fatalf("%q became %q", before, now)
	}
}

func (w *world) checkRotation() {
	head := w.now.head
	table := head.files.table()
	finishes := slices.ContainsFunc(head.completed(), func(p plan) bool { return len(head.files.openIn(p.phase)) == 0 })
	if (finishes || boundaryPattern.MatchString(head.message)) && len(table) > w.window {
		w.Fatalf("%d rows stay at a boundary", len(table))
	}
	for _, tagged := range w.tagged {
		then := tagged.files.table()
		if w.site != w.home || !head.reaches(tagged) || len(then) <= w.window || !tagged.folded {
			continue
		}
		for _, r := range then[w.window:] {
			if slices.Contains(table, r) && tagged.stored()[r.iteration] == 1 {
				w.Fatalf("%v stays after the tag at %.7s", r, tagged.id)
			}
		}
	}
}

// checkClone has a clone that remembers nothing judge HEAD, as CI would.
func (w *world) checkClone() {
	clone := w.At(filepath.Join(filepath.Dir(w.home.Dir), "fresh"))
	w.Git("clone", "-q", "--shared", "--template=", ".", clone.Dir)
	clone.Run("gsd-state", "sync", "--check")
	clone.Run("gsd-state", "validate", "--strict")
	if err := os.RemoveAll(clone.Dir); err != nil {
		w.Fatal(err)
	}
}

var conflictPattern = regexp.MustCompile(`(?ms)^<<<<<<< [^\n]*\n(.*?)^=======\n(.*?)^>>>>>>> [^\n]*\n`)

// resolve settles the user's conflicts in favour of what comes in, and checks
// that none is ours. It reports whether there were any.
func (w *world) resolve() bool {
	unmerged := w.status().unmerged
	for _, path := range slices.Sorted(maps.Keys(unmerged)) {
		text := w.Read(path)
		// Git runs no driver where one side has no archive, and keeps the other's.
		if path != statePath && strings.HasPrefix(path, planningDir) && !strings.Contains(path, "SUMMARY") && !strings.Contains(unmerged[path], "D") {
			w.Fatalf("%s conflicts:\n%s", path, text)
		}
		for _, sides := range conflictPattern.FindAllStringSubmatch(text, -1) {
			if path == statePath && strings.TrimSpace(notePattern.ReplaceAllString(sides[1]+sides[2], "")) != "" {
				w.Fatalf("more than the notes conflict:\n%s", text)
			}
		}
		w.Write(path, conflictPattern.ReplaceAllString(text, "$2"))
		w.run("git add", path)
	}
	return len(unmerged) > 0
}
