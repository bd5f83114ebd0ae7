package git

import (
	"slices"
	"strings"
)

const (
	signOffName = "Signed-off-by"
	// A user counts as signing off if they did so in one of their last 3 commits, among the
	// project's last 30.
	habitCommits, recentCommits = 3, 30
)

// SignOff returns the committer's Signed-off-by, if format.signOff is set or if
// they have signed off one of their last commits up to tip.
func (r *Repo) SignOff(tip ID) (Trailer, bool) {
	always := r.Config("format.signOff") != "" && !r.IsOff("format.signOff")
	recent := r.nearest(tip, recentCommits)
	if !always && !slices.ContainsFunc(recent, func(c *Commit) bool { return c.isSignedOffBy("") }) {
		return Trailer{}, false
	}
	line, err := r.run("var", "GIT_COMMITTER_IDENT")
	if err != nil {
		return Trailer{}, false // the commit fails too, and git says why
	}
	user := parseIdentity(line)
	own := slices.DeleteFunc(recent, func(c *Commit) bool {
		is := func(role string) bool { return strings.EqualFold(parseIdentity(c.header(role)).email, user.email) }
		return len(c.Parents) > 1 || !is("author") && !is("committer")
	})
	address := "<" + user.email + ">"
	if !always && !slices.ContainsFunc(own[:min(len(own), habitCommits)], func(c *Commit) bool { return c.isSignedOffBy(address) }) {
		return Trailer{}, false
	}
	return Trailer{signOffName, user.name + " " + address}, true
}

func (c *Commit) isSignedOffBy(address string) bool {
	for line := range strings.Lines(strings.ToLower(c.Message)) {
		if strings.HasPrefix(line, strings.ToLower(signOffName)+":") && strings.Contains(line, strings.ToLower(address)) {
			return true
		}
	}
	return false
}

// nearest returns up to most commits from the history of tip, breadth first.
func (r *Repo) nearest(tip ID, most int) (commits []*Commit) {
	ids := []ID{tip}
	for i := 0; tip != "" && i < min(len(ids), most); i++ {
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
