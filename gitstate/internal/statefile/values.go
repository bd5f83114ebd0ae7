package statefile

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/internal/history"
	"github.com/gsd-state/gsd-state/gitstate/internal/plan"
	"github.com/gsd-state/gsd-state/markdown"
)

const notStarted = "Not started"

// The words for Status that GSD knows.
const (
	readyToPlan       = "Ready to plan"
	readyToExecute    = "Ready to execute"
	inProgress        = "In progress"
	readyToVerify     = "Phase complete — ready for verification"
	milestoneComplete = "Milestone complete"
)

// ActivityOf returns what Status and Last activity say of a state.
func ActivityOf(p plan.Progress, rows []history.Row) Activity {
	a := Activity{Status: readyToExecute, Last: "None yet"}
	switch p.Next.Action {
	case plan.Write:
		a.Status = readyToPlan
	case plan.Verify:
		a.Status = readyToVerify
	case plan.Done:
		a.Status = milestoneComplete
	case plan.Execute:
		if p.Current.Completed() > 0 || len(history.Failures(rows, p.Next.TaskID())) > 0 {
			a.Status = inProgress
		}
	}
	if len(rows) > 0 {
		a.Last = history.Stamp(rows[0].Time) + " - " + verb(rows[0].Outcome) + " " + markdown.Escape(rows[0].TaskID())
	}
	return a
}

func verb(outcome history.Outcome) string {
	switch outcome {
	case history.Failure:
		return "Failed"
	case history.Retry:
		return "Retrying"
	case history.Skipped:
		return "Skipped"
	case history.Aborted:
		return "Aborted"
	}
	return "Completed"
}

// LooksOurs reports for each field whether ActivityOf could have written it.
func (a Activity) LooksOurs() (status, last bool) {
	stamp, _, found := strings.Cut(a.Last, " UTC - ")
	_, err := time.Parse(time.DateTime, stamp)
	return slices.Contains([]string{readyToPlan, readyToExecute, inProgress, readyToVerify, milestoneComplete}, a.Status), found && err == nil
}

// leadingNumbers reads "2 of 10", "02/10" or "2" at the start of a value.
func leadingNumbers(value string) (k, n plan.Number, rest string) {
	k, rest = plan.CutNumber(strings.TrimLeft(value, "*`"))
	after := strings.TrimLeft(rest, "* ")
	if len(after) > 3 && strings.EqualFold(after[:3], "of ") {
		n, _ = plan.CutNumber(strings.TrimSpace(after[3:]))
	} else if total, ok := strings.CutPrefix(after, "/"); ok {
		n, _ = plan.CutNumber(strings.TrimSpace(total))
	}
	return k, n, rest
}

func statedPhase(value string) plan.Number {
	if len(value) > 6 && strings.EqualFold(value[:6], "phase ") {
		value = value[6:]
	}
	k, _, _ := leadingNumbers(value)
	return k
}

func phaseValue(old string, p plan.Progress) string {
	last := p.Phases[len(p.Phases)-1].Number
	if k, n, _ := leadingNumbers(old); k == p.Current.Number && (n == "" || n == last) {
		return old
	}
	return strings.TrimSuffix(fmt.Sprintf("%s of %s (%s)", p.Current.Number, last, markdown.Escape(p.Current.Name)), " ()")
}

// planNumbers returns the k and n of "Plan: k of n".
func planNumbers(p plan.Progress) (k, n string) {
	written := len(p.Current.Plans)
	return strconv.Itoa(min(p.Current.Completed()+1, written)), strconv.Itoa(written)
}

func isPlanRight(value string, p plan.Progress) bool {
	wantK, wantN := planNumbers(p)
	k, n, rest := leadingNumbers(value)
	if len(rest) > 1 && rest[0] == '-' && unicode.IsDigit(rune(rest[1])) {
		return false // an id such as 02-01, which GSD cannot read here
	}
	return string(k) == wantK && (n == "" || string(n) == wantN) || wantN == "0" && strings.HasPrefix(strings.ToLower(value), strings.ToLower(notStarted))
}

func planValue(old string, p plan.Progress) string {
	switch k, n := planNumbers(p); {
	case isPlanRight(old, p):
		return old
	case n == "0":
		return notStarted
	default:
		return k + " of " + n + " in current phase"
	}
}

func progressValue(old string, s State) string {
	p := s.Progress
	count := fmt.Sprintf("%d/%d plans", p.Completed, p.Total)
	if p.Unplanned == 1 {
		count += ", 1 phase unplanned"
	} else if p.Unplanned > 1 {
		count += fmt.Sprintf(", %d phases unplanned", p.Unplanned)
	}
	return fmt.Sprintf("%s %d%% (%s)", s.Bar.or(barOf(old)).draw(p.Completed, p.Total), p.Percent(), count)
}

// ownsKey reports whether a frontmatter key is one that keyValue knows.
func ownsKey(name string) bool {
	return slices.Contains([]string{"progress.total_plans", "progress.completed_plans", "progress.percent", "current_phase", "current_phase_name", "current_plan"}, name)
}

// keyValue returns the right value of a frontmatter key.
func keyValue(key markdown.Key, p plan.Progress) string {
	switch key.Name {
	case "progress.total_plans":
		return strconv.Itoa(p.Total)
	case "progress.completed_plans":
		return strconv.Itoa(p.Completed)
	case "progress.percent":
		return strconv.Itoa(p.Percent())
	case "current_phase":
		if statedPhase(key.Value) != p.Current.Number {
			return string(p.Current.Number)
		}
	case "current_phase_name":
		if p.Current.Name != "" && letters(key.Value) != letters(p.Current.Name) {
			return p.Current.Name
		}
	case "current_plan":
		if k, n := planNumbers(p); n == "0" && !isPlanRight(key.Value, p) {
			return notStarted
		} else if !isPlanRight(key.Value, p) {
			return k
		}
	}
	return key.Value
}

// letters makes a name and its slug the same text.
func letters(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// The labels of the lines of Next Action.
const (
	commandLabel     = "Command"
	descriptionLabel = "Description"
	readLabel        = "Read"
	noteStart        = "**Note:** The last "
)

func nextLines(s State) []string {
	next := s.Progress.Next
	var lines []string
	for _, line := range [][2]string{{commandLabel, next.Command}, {descriptionLabel, next.Description}, {readLabel, strings.Join(next.Read, ", ")}} {
		if line[1] != "" {
			lines = append(lines, line[0]+": "+markdown.Escape(line[1]))
		}
	}
	if failed := len(history.Failures(s.Rows, next.TaskID())); failed > 0 {
		attempts := "attempt"
		if failed > 1 {
			attempts = strconv.Itoa(failed) + " attempts"
		}
		lines = append(lines, "", noteStart+attempts+" at "+markdown.Escape(next.TaskID())+" failed. See the history below.")
	}
	return lines
}
