package statefile

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/gsd-state/gsd-state/gitstate/history"
	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/markdown"
)

// For a phase with no plans, GSD writes "Plan: Not started". gsd-state writes "0 of 0 …" instead, since gsd-tools
// cannot advance to the next plan unless the field has two numbers.
const (
	notStarted = "Not started"
	noPlans    = "0 of 0 (not planned yet)"
	noList     = "none is open"
	// leftBehind goes in STATE.md's "List:" field if the work has moved on from that task list. A shallow clone
	// lacks the commits that show the move, and learns of it from these words.
	leftBehind = "left behind, "
)

// leadingNumbers reads k and n from "k of n", "k/n" or just "k" at the start of a value. Rest is
// the text after k.
func leadingNumbers(value string, cut func(string) (plan.Number, string)) (k, n plan.Number, rest string) {
	k, rest = cut(strings.TrimLeft(value, "*`"))
	after := strings.TrimLeft(rest, "* ")
	if total, ok := cutPrefixFold(after, "of "); ok {
		n, _ = cut(strings.TrimSpace(total))
	} else if total, ok := strings.CutPrefix(after, "/"); ok {
		n, _ = cut(strings.TrimSpace(total))
	}
	return k, n, rest
}

// statedPhase returns the phase that a value such as "Phase 2 of 4 (Accounts)" names.
func statedPhase(value string) plan.Number {
	value, _ = cutPrefixFold(value, "phase ")
	k, _, _ := leadingNumbers(value, plan.CutPhase)
	return k
}

// phaseValue returns the right value for Phase. It keeps the old wording if its numbers are right.
func phaseValue(old string, p plan.Progress) string {
	if p.OfLists {
		return listValue(p)
	}
	last := p.Phases[len(p.Phases)-1].Number
	if k, n, _ := leadingNumbers(old, plan.CutPhase); k == p.Current.Number && (n == "" || n == last) {
		return old
	}
	return strings.TrimSuffix(fmt.Sprintf("%s of %s (%s)", p.Current.Number, last, markdown.Escape(p.Current.Name)), " ()")
}

func listValue(p plan.Progress) string {
	if p.Next.Action != plan.Execute {
		return noList
	}
	note := ""
	if p.Current.LeftBehind {
		note = leftBehind
	}
	return fmt.Sprintf("%s (%s%d of %d done)", markdown.Escape(string(p.Current.Number)), note, p.Current.Completed(), p.Current.Written())
}

// planNumbers returns the k and n of "Plan: k of n".
func planNumbers(p plan.Progress) (k, n string) {
	written := p.Current.Written()
	return strconv.Itoa(min(p.Current.Completed()+1, written)), strconv.Itoa(written)
}

func isPlanRight(value string, p plan.Progress) bool {
	wantK, wantN := planNumbers(p)
	k, n, rest := leadingNumbers(value, plan.CutNumber)
	if len(rest) > 1 && rest[0] == '-' && unicode.IsDigit(rune(rest[1])) {
		return false // an id such as 02-01, which GSD cannot read here
	}
	return string(k) == wantK && (n == "" || string(n) == wantN) || wantN == "0" && strings.HasPrefix(strings.ToLower(value), strings.ToLower(notStarted))
}

func planValue(old string, p plan.Progress) string {
	switch k, n := planNumbers(p); {
	case p.OfLists:
		return cmp.Or(markdown.Escape(p.Next.Plan.ID.String()), noList)
	case isPlanRight(old, p):
		return old
	case n == "0":
		return noPlans
	default:
		return k + " of " + n + " in current phase"
	}
}

func progressValue(old string, s State) string {
	p := s.Progress
	return fmt.Sprintf("%s %d%% (%s)", s.Bar.or(barOf(old)).draw(p.Share()), p.Percent(), p.Count())
}

// keyValue returns the right value of a frontmatter key.
func keyValue(key markdown.Key, p plan.Progress) string {
	switch key.Name {
	case "progress.total_plans":
		return strconv.Itoa(p.Total)
	case "progress.completed_plans":
		return strconv.Itoa(p.Completed)
	case "progress.total_phases":
		return strconv.Itoa(len(p.Phases))
	case "progress.completed_phases":
		return strconv.Itoa(p.PhasesOver())
	case "status":
		return statusKeyValue(key.Value, p)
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
		switch k, n := planNumbers(p); {
		case isPlanRight(key.Value, p):
		case n == "0":
			return notStarted
		default:
			return k
		}
	}
	return key.Value
}

// letters returns only the letters and digits of a name, in lower case, so that "User Auth" and
// "user-auth" are equal.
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

// nextLines returns the lines to put between the NEXT markers, which tell an agent what to do next.
func nextLines(s State) []string {
	next := s.Progress.Next
	description := next.Description
	if next.NeedsPerson && next.Plan.InList {
		description = "Needs a person: " + description
	}
	var lines []string
	for _, line := range [][2]string{{commandLabel, next.Command}, {descriptionLabel, description}, {readLabel, strings.Join(next.Read, ", ")}} {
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
