package git

import (
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/seq"
)

const (
	signOffName = "Signed-off-by"
	// A user counts as signing off if they did so in one of their last 3 commits, among the
	// project's last 30.
	habitCommits, recentCommits = 3, 30
)

// SignOff returns a Signed-off-by trailer for the committer, if format.signOff is set or they have signed off one
// of their recent commits in the history of tip.
func (r *Repo) SignOff(tip ID) (Trailer, bool) {
	always := r.Config("format.signOff") != "" && !r.IsOff("format.signOff")
	recent := r.nearest(tip, recentCommits)
	if !always && !anySignedOff(recent, "") {
		return Trailer{}, false
	}
	line, err := r.run("var", "GIT_COMMITTER_IDENT")
	if err != nil {
		return Trailer{}, false // git has no identity; the commit will fail and report that
	}
	user := parseIdentity(line)
	own := seq.Filter(recent, func(c *Commit) bool {
		isUser := func(role string) bool { return strings.EqualFold(c.identity(role).email, user.email) }
		return len(c.Parents) <= 1 && (isUser("author") || isUser("committer"))
	})
	address := "<" + user.email + ">"
	if !always && !anySignedOff(own[:min(len(own), habitCommits)], address) {
		return Trailer{}, false
	}
	return Trailer{signOffName, user.name + " " + address}, true
}

// anySignedOff reports whether one of the commits has a Signed-off-by line with that e-mail address. The address
// "" matches anyone.
func anySignedOff(commits []*Commit, address string) bool {
	for _, c := range commits {
		for line := range strings.Lines(strings.ToLower(c.Message)) {
			if strings.HasPrefix(line, strings.ToLower(signOffName)+":") && strings.Contains(line, strings.ToLower(address)) {
				return true
			}
		}
	}
	return false
}

// nearest returns up to limit commits: tip and its closest ancestors, breadth first.
func (r *Repo) nearest(tip ID, limit int) (commits []*Commit) {
	ids := []ID{tip}
	for i := 0; tip != "" && i < min(len(ids), limit); i++ {
		c, err := r.Commit(ids[i])
		if err != nil {
			break
		}
		commits = append(commits, c)
		for _, parent := range c.Parents {
			if !slices.Contains(ids, parent) {
				ids = append(ids, parent)
			}
		}
	}
	return commits
}
