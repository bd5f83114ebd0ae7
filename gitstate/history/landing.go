package history

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/markdown"
)

// The trailers that `gsd-state run` adds to work that it lands, in the order in which it writes them.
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

// maxPutBack is the most changed test files that a commit lists in GSD-Put-Back trailers. It keeps the message
// short when a change touches every test.
const maxPutBack = 10

// IsLandingTrailer reports whether only `gsd-state run` may write a trailer, as with GSD-Landed.
func IsLandingTrailer(name string) bool {
	own := []string{
		LandedTrailer, commitsTrailer, carriedTrailer, checkedTrailer, dirTrailer, uncheckedTrailer, agentTrailer, costTrailer,
		putBackTrailer, flakyTrailer, RunTrailer, AttemptTrailer,
	}
	return slices.ContainsFunc(own, func(trailer string) bool { return strings.EqualFold(name, trailer) })
}

// A Landing is what `gsd-state run` records, in trailers, on the newest of the commits that it
// puts on the user's branch.
type Landing struct {
	// Step is what the agent was asked for. Carried are earlier steps that land along with it,
	// such as a step that only wrote a failing test.
	Step    string
	Carried []string
	// Commits counts the commits that the landing adds to the first-parent line, including the
	// commit with the trailers. Unlike a hash, a count stays true through a rebase.
	Commits int
	// Checks are the commands that passed. Dir is the directory that they ran in, unless that is
	// the top of the working tree.
	Checks []string
	Dir    string
	// Unchecked is set if the checks pass even without the project's source files, and so
	// say nothing of the work.
	Unchecked bool
	// PutBack lists the test files that the work changed, if the checks fail once their old versions are put back.
	// The trailers name the first few files, and then say "and 12 more".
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

// ParseLanding reads the trailers that `gsd-state run` added to a commit that it landed. It reads only from the
// last GSD-Landed to the end of that paragraph, so an agent cannot forge a GSD-Checked. For a squash ok is false,
// since the squash is not the commit that was checked.
func ParseLanding(message string) (l Landing, ok bool) {
	start := strings.LastIndex(message, "\n"+LandedTrailer)
	if start < 0 || isForgesSquash(message) {
		return Landing{}, false
	}
	paragraph, _, _ := strings.Cut(message[start+1:], "\n\n")
	lines := strings.Split(paragraph, "\n")
	for i := 0; i < len(lines); {
		var t Trailer
		t, i = trailerAt(lines, i)
		switch value := markdown.OneLine(t.Value); t.Name {
		case LandedTrailer:
			l.Step = value
		case commitsTrailer:
			l.Commits, _ = strconv.Atoi(value) // a malformed count stays 0, which makes ok false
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
			l.CostUSD = cmp.Or(parseCost(value), l.CostUSD)
		}
	}
	return l, l.Commits > 0
}

// parseCost reads a value such as "0.42 USD". It returns nil for anything else, including NaN
// and infinity, which JSON cannot hold.
func parseCost(value string) *float64 {
	cost, err := strconv.ParseFloat(strings.TrimSuffix(value, " USD"), 64)
	if err != nil {
		return nil
	}
	if cost >= 0 && cost < math.MaxFloat32 {
		return &cost
	}
	return nil
}

// isForgesSquash reports whether a commit message comes from the squash button of a host such as GitHub. "git
// merge --squash" need not be detected: it indents the old messages, so their trailers do not count.
func isForgesSquash(text string) bool {
	return slices.ContainsFunc(partsOf(text), func(m part) bool { return m.bulleted })
}
