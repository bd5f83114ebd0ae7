package statefile

import (
	"slices"
	"strings"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/markdown"
)

// The words for Status that GSD knows.
const (
	readyToPlan       = "Ready to plan"
	readyToExecute    = "Ready to execute"
	inProgress        = "In progress"
	readyToVerify     = "Phase complete — ready for verification"
	milestoneComplete = "Milestone complete"

	allTasksDone = "All tasks done"
)

// What Last activity says while the history has no row.
const (
	noneYet     = "None yet"
	notRecorded = "Not recorded"
)

// A stage is planning, executing, verifying or done, as worded in the Status field and in the frontmatter's status
// key.
type stage struct {
	status, statusKey string
	// group is the capture group of the regexp stockStatus that matches this stage's other wordings, such as
	// "planned".
	group int
}

func stageOf(p plan.Progress) stage {
	switch p.Next.Action {
	case plan.Write:
		return stage{readyToPlan, "planning", 1}
	case plan.Verify:
		return stage{readyToVerify, "verifying", 3}
	case plan.Done:
		return stage{milestoneComplete, "completed", 4}
	}
	return stage{readyToExecute, "executing", 2}
}

// Activity is the values of Status and Last activity, the two fields that people and GSD write too.
type Activity struct{ Status, Last string }

// Activity returns the file's Status and Last activity.
func (f *File) Activity() Activity {
	fields := f.unjoined().fields
	return Activity{fields[statusField].Value, fields[activityField].Value}
}

// ActivityOf returns what Status and Last activity should say, given the rows newest first.
func ActivityOf(p plan.Progress, rows []history.Row) Activity {
	a := Activity{Status: stageOf(p).status, Last: noneYet}
	switch {
	case p.Next.Action == plan.Done && p.OfLists:
		a.Status = allTasksDone
	case p.Next.Action == plan.Execute && (p.Current.Completed() > 0 || len(history.Failures(rows, p.Next.TaskID())) > 0):
		a.Status = inProgress
	}
	if len(rows) > 0 {
		a.Last = history.Stamp(rows[0].Time) + " - " + verbs[rows[0].Outcome] + " " + markdown.Escape(rows[0].TaskID())
	} else if p.Completed > 0 || p.PhasesOver() > 0 {
		a.Last = notRecorded
	}
	return a
}

var verbs = map[history.Outcome]string{
	history.Success: "Completed", history.Failure: "Failed", history.Retry: "Retrying", history.Skipped: "Skipped", history.Aborted: "Aborted",
}

// LooksOurs reports, for Status and for Last activity, whether the value is one that gsd-state
// could have written.
func (a Activity) LooksOurs() (status, last bool) {
	status = slices.Contains([]string{readyToPlan, readyToExecute, inProgress, readyToVerify, milestoneComplete, allTasksDone}, a.Status)
	stamp, _, found := strings.Cut(a.Last, " UTC - ")
	if _, err := time.Parse(time.DateTime, stamp); err != nil {
		return status, false
	}
	return status, found
}

// stockStatus matches the standard values of Status that GSD and its agents write. Capture groups 1 to 4 mean
// planning, executing, verifying and done. Group 5 matches values that are always replaced, such as "unknown", and
// group 6 the 3 in "executing phase 3".
var stockStatus = lazyregexp.New(`^(?:` +
	`(ready to (?:plan|discuss)|planning|discussing|defining requirements|not started)|` +
	`(ready to execute|executing|in progress|planned|planning complete|active)|` +
	`(phase complete [—–-]+ ready for verification|verifying|ready to verify|ready for verification)|` +
	`((?:\S+ )?milestone complete|all phases complete|all tasks done|completed?|done)|` +
	`(phase (?:\S+ )?complete|unknown)` +
	`)(?: phase (\S+))?[ ✓✔✅.]*$`)

// overPhase matches a value of Phase that calls the phase complete: "6 of 8 (Name) — COMPLETE" or "2 of 11
// complete".
var overPhase = lazyregexp.New(`(?i)^(?:phase )?[\w.]+(?: of [\w.]+)?(?: \([^)]*\))?[^\pL\pN(]+completed?\b`)

func saysOver(phase string) bool {
	return plan.Mentions(phase, "complete") && overPhase().MatchString(phase)
}

// checkStatus reports whether a status is one of GSD's standard ones, as opposed to a pause or
// the author's own words. If so, it also reports whether the status is true of the progress.
func checkStatus(status string, p plan.Progress) (stock, right bool) {
	match := stockStatus().FindStringSubmatch(strings.ToLower(strings.ReplaceAll(status, "_", " ")))
	if match == nil {
		return false, false
	}
	named, _ := plan.CutPhase(match[len(match)-1])
	return true, match[stageOf(p).group] != "" && (named == "" || named == p.Current.Number)
}

// statusValue returns the right value for Status. It replaces a standard status that is
// out of date, and keeps any other words.
func statusValue(old string, s State) string {
	stock, right := checkStatus(old, s.Progress)
	if stock && old == s.From.Status && s.To.Status != "" {
		old = s.To.Status
		stock, right = checkStatus(old, s.Progress)
	}
	if old == "" || stock && !right {
		return ActivityOf(s.Progress, s.Rows).Status
	}
	return old
}

// statusKeyValue returns the right value for the frontmatter's status key. It replaces a standard status that is
// out of date, and keeps any other words.
func statusKeyValue(old string, p plan.Progress) string {
	if stock, right := checkStatus(old, p); !stock || right {
		return old
	}
	return stageOf(p).statusKey
}

// lastActivityValue returns the right value for Last activity. It keeps what someone else wrote.
func lastActivityValue(old string, s State) string {
	switch {
	case old == s.From.Last && s.To.Last != "":
		return s.To.Last
	case old == "", old == noneYet:
		return ActivityOf(s.Progress, s.Rows).Last
	}
	return old
}
