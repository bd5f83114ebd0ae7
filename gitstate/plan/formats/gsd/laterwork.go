package gsd

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/markdown"
)

// laterWork has the plans that were completed or added in a phase after its VERIFICATION or UAT file was written.
type laterWork struct {
	// known is false if git cannot show when that file was written. isShallow is set if the cause is a shallow
	// clone.
	known, isShallow bool
	completed, added []plan.Plan
}

// workSince returns the work in a phase since a VERIFICATION or UAT file was written. It reads
// git's history, so call it only where the answer decides the next step.
func (g *project) workSince(v verdict, n plan.Number) laterWork {
	if later, asked := g.laterWork[v.path]; asked || g.source.Past == nil || g.source.Committed != nil {
		return later
	}
	revision, err := g.lastChecked(v)
	g.failed(err)
	if revision.ID == "" {
		return laterWork{}
	}
	d, err := g.Diff(plan.Versions{Before: revision.After, After: g.source})
	g.failed(err)
	hadSummary := func(p plan.Plan) bool {
		_, err := fs.Stat(revision.After.Planning, p.Summary.Path)
		return err == nil
	}
	// A PLAN file that is committed after its summary is no new work.
	isLater := func(p plan.Plan) bool { return p.ID.Phase == n && (p.Was != plan.ID{} || !hadSummary(p)) }
	g.laterWork[v.path] = laterWork{
		known: !revision.Shallow, isShallow: revision.Shallow,
		completed: seq.Filter(d.Completed, isLater), added: seq.Filter(d.Added, isLater),
	}
	return g.laterWork[v.path]
}

// passing returns the phase's VERIFICATION and UAT files that say it has passed.
func (g *project) passing(n plan.Number) []verdict {
	return seq.Filter(g.verdicts[n], func(v verdict) bool { return v.says() == plan.Complete })
}

// unlessOutdated returns f, the phase's state, but turns Complete into Unverified if a plan was completed after
// the phase's last passing check. Where a shallow clone cannot tell, it does so if STATE.md's next step is to
// verify the phase.
func (g *project) unlessOutdated(phase plan.Phase, f finding, from plan.Hints) finding {
	passing := g.passing(phase.Number)
	isStated := strings.HasPrefix(from.StatedNext+" ", verifyWord+"phase "+string(phase.Number)+" ")
	holds := func(v verdict) bool {
		after := g.workSince(v, phase.Number)
		return len(after.completed) == 0 && (!after.isShallow || !isStated)
	}
	if f.state != plan.Complete || len(passing) == 0 || slices.ContainsFunc(passing, holds) {
		return f
	}
	if completed := g.workSince(passing[0], phase.Number).completed; len(completed) > 0 {
		return passing[0].finding(plan.Unverified, ", and plan "+completed[0].ID.Text+" was completed since")
	}
	return passing[0].finding(plan.Unverified, ", but STATE.md asks for a new verdict, and this shallow clone cannot tell which is later")
}

// passedDespiteOpen reports whether a phase passed its verification at a time when its open plans
// existed already.
func (g *project) passedDespiteOpen(phase plan.Phase) bool {
	return g.judgeVerdicts(phase).state == plan.Complete && slices.ContainsFunc(g.passing(phase.Number), func(v verdict) bool {
		after := g.workSince(v, phase.Number)
		return after.known && len(after.added)+len(after.completed) == 0
	})
}

// lastChecked finds the commit that last wrote a new result into a VERIFICATION or UAT file, or
// returns the zero Revision. It skips commits that only tidy the file or move its directory.
func (g *project) lastChecked(v verdict) (plan.Revision, error) {
	file := g.source.FromTop(v.path)
	// Search for the file's name in every directory, since its phase's directory may have been renamed.
	namesakes := plan.Globs{path.Join(plan.Literally(g.source.Dir), "**", plan.Literally(path.Base(file)))}
	for revision, err := range g.source.Past(namesakes) {
		if err != nil {
			return plan.Revision{}, err
		}
		pairs, err := namesakes.Diff(revision.Before.Root, revision.After.Root)
		if err != nil {
			return plan.Revision{}, err
		}
		if !slices.ContainsFunc(pairs, func(pair plan.FilePair) bool { return pair.Is.Path == file }) {
			continue
		}
		before := earlierPath(pairs, file)
		if before == "" || revision.Shallow || isNewCheck(textOf(revision.Before.Root, before), textOf(revision.After.Root, file)) {
			return revision, nil
		}
		file = before
	}
	return plan.Revision{}, nil
}

// earlierPath returns the path that a file had before a commit, or "" if the file is new. pairs are the commit's
// changes to files with the same base name; a deleted file among them is taken for the old path.
func earlierPath(pairs []plan.FilePair, file string) (before string) {
	for _, pair := range pairs {
		if pair.Was.Path == file {
			return file
		}
		if pair.Is.Path == "" {
			before = pair.Was.Path
		}
	}
	return before
}

// textOf returns a file's text, or nil if the file cannot be read.
func textOf(fsys fs.FS, name string) []byte {
	text, _, _ := plan.File{Path: name}.Text(fsys)
	return text
}

// findingWord matches a word that, when added to a VERIFICATION or UAT file, suggests that the work was checked
// again: a date, a count, a plan's id, or a word such as "verified".
var findingWord = lazyregexp.New(`\d|^(?:re)?(?:verif(?:ied|ication)|checked|tested)$|^(?:passe[ds]|confirmed|approved)$`)

// isNewCheck reports whether an edit of a VERIFICATION or UAT file records a new check of the work,
// and does not just tidy the text.
func isNewCheck(was, is []byte) bool {
	const mostTypos = 3
	oldFront, oldBody := wordsOf(was)
	front, body := wordsOf(is)
	if !slices.Equal(oldFront, front) {
		return true
	}
	added := plan.Subtract(body, oldBody, func(word string) string { return word })
	if slices.ContainsFunc(added, findingWord().MatchString) {
		return true
	}
	// The file's frontmatter has a date, which GSD renews at each check. It is unchanged, so this edit is no
	// check.
	fields := markdown.ParseFrontmatter(is)
	if fields.Value("verified") != "" || fields.Value("updated") != "" {
		return false
	}
	return len(body) > len(oldBody) || len(added) > mostTypos
}

// wordsOf returns the words of the frontmatter and of the rest.
func wordsOf(text []byte) (front, body []string) {
	doc := markdown.Parse(bytes.ToLower(text))
	words := func(from, to int) []string { return plan.SplitWords(strings.Join(doc.Text(from, to), " ")) }
	return words(0, doc.Body), words(doc.Body, len(doc.Lines))
}
