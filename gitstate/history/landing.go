package history

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/markdown"
)

// The trailers of a landing, in their order.
const (
	LandedTrailer    = "GSD-Landed"
	commitsTrailer   = "GSD-Commits"
	carriedTrailer   = "GSD-Carried"
	checkedTrailer   = "GSD-Checked"
	dirTrailer       = "GSD-Checked-In"
	uncheckedTrailer = "GSD-Unchecked"
	putBackTrailer   = "GSD-Put-Back"
	flakyTrailer     = "GSD-Flaky"
	agentTrailer     = "GSD-Agent"
	costTrailer      = "GSD-Cost"
	// RunTrailer names the attempt that a commit comes from.
	RunTrailer = "GSD-Run"
)

// maxPutBack keeps the message short when a change touches every test.
const maxPutBack = 10

// IsLandingTrailer reports whether a trailer is one that only a run may write.
func IsLandingTrailer(name string) bool {
	own := []string{
		LandedTrailer, commitsTrailer, carriedTrailer, checkedTrailer, dirTrailer, uncheckedTrailer, agentTrailer, costTrailer,
		putBackTrailer, flakyTrailer, RunTrailer, AttemptTrailer,
	}
	return slices.ContainsFunc(own, func(trailer string) bool { return strings.EqualFold(name, trailer) })
}

// A Landing is what a run records on the newest commit that it lands.
type Landing struct {
	// Step is what the agent was asked for, and Carried the earlier steps that land with it.
	Step    string
	Carried []string
	// Commits counts those that it adds to the first-parent line, its own
	// included. Unlike a hash, that stays true through a rebase.
	Commits int
	// Checks are the commands that passed, and Dir is where, unless at the top.
	Checks []string
	Dir    string
	// Unchecked is set if the checks pass even without the project's source files, and so
	// say nothing of the work.
	Unchecked bool
	// PutBack are the test files that the work changed, if the checks failed with their
	// old versions put back. Of many, the trailers keep the first few and then "and 12
	// more".
	PutBack []string
	// Flaky is set if the same code has both failed and passed a check.
	Flaky   bool
	Agent   string
	CostUSD *float64
}

// Trailers returns the lines that record the landing.
func (l Landing) Trailers() (trailers []Trailer) {
	add := func(name string, values ...string) {
		for _, value := range values {
			if value = markdown.OneLine(value); value != "" {
				trailers = append(trailers, Trailer{name, value})
			}
		}
	}
	add(LandedTrailer, l.Step)
	add(commitsTrailer, strconv.Itoa(l.Commits))
	add(carriedTrailer, l.Carried...)
	for _, check := range l.Checks {
		add(checkedTrailer, strings.ReplaceAll(strings.TrimSpace(check), "\n", "; "))
	}
	if len(l.Checks) > 0 && l.Dir != "." {
		add(dirTrailer, l.Dir)
	}
	if l.Unchecked {
		add(uncheckedTrailer, "the checks pass without the project's source files")
	}
	add(putBackTrailer, l.PutBack[:min(len(l.PutBack), maxPutBack)]...)
	if more := len(l.PutBack) - maxPutBack; more > 0 {
		add(putBackTrailer, "and "+strconv.Itoa(more)+" more")
	}
	if l.Flaky {
		add(flakyTrailer, "a check failed, and then passed on the same code")
	}
	add(agentTrailer, l.Agent)
	if l.CostUSD != nil {
		add(costTrailer, strconv.FormatFloat(math.Round(*l.CostUSD*1e6)/1e6, 'f', -1, 64)+" USD")
	}
	return trailers
}

// ParseLanding finds what a run recorded in a commit's message. It reads only the last
// GSD-Landed and the lines right after that, so an agent cannot add a GSD-Checked of its
// own. A squash has no landing, since it is not the commit that was checked.
func ParseLanding(message string) (l Landing, ok bool) {
	start := strings.LastIndex(message, "\n"+LandedTrailer)
	if start < 0 || isForgesSquash(message) {
		return Landing{}, false
	}
	paragraph, _, _ := strings.Cut(message[start+1:], "\n\n")
	lines := strings.Split(paragraph, "\n")
	for i := 0; i < len(lines); {
		var line string
		line, i = unfold(lines, i)
		name, value, _ := CutTrailer(line)
		value = markdown.OneLine(value)
		switch name {
		case LandedTrailer:
			l.Step = value
		case commitsTrailer:
			l.Commits, _ = strconv.Atoi(value) // without a count it is no landing
		case carriedTrailer:
			l.Carried = append(l.Carried, value)
		case checkedTrailer:
			l.Checks = append(l.Checks, value)
		case dirTrailer:
			l.Dir = value
		case uncheckedTrailer:
			l.Unchecked = true
		case putBackTrailer:
			l.PutBack = append(l.PutBack, value)
		case flakyTrailer:
			l.Flaky = true
		case agentTrailer:
			l.Agent = value
		case costTrailer:
			// The comparisons also keep out NaN and infinity, which JSON cannot hold.
			if cost, err := strconv.ParseFloat(strings.TrimSuffix(value, " USD"), 64); err == nil && cost >= 0 && cost < math.MaxFloat32 {
				l.CostUSD = &cost
			}
		}
	}
	return l, l.Commits > 0
}

// isForgesSquash reports whether a forge's squash button made a message. Git's own squash
// needs no test: it indents the old messages, so their trailers do not count.
func isForgesSquash(text string) bool {
	return slices.ContainsFunc(splitMessage(text), func(m message) bool { return m.bulleted })
}
