package gsd

import (
	"bytes"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/textfile"
	"github.com/gsd-state/gsd-state/markdown"
)

// lastGiven finds the commit that last wrote a real result into a VERIFICATION or UAT
// file. It skips commits that only tidy the file or move its directory.
func (g *project) lastGiven(v verdict) (given plan.Revision, found bool, err error) {
	file := g.source.FromTop(v.path)
	// The first version may lie in a directory of another name.
	namesakes := plan.Globs{path.Join(plan.Literally(g.source.Dir), "**", plan.Literally(path.Base(file)))}
	for revision, err := range g.source.Past(namesakes) {
		if err != nil {
			return plan.Revision{}, false, err
		}
		before, isChanged, err := earlierPath(revision.Versions, namesakes, file)
		if err != nil {
			return plan.Revision{}, false, err
		}
		if !isChanged {
			continue
		}
		if before == "" || revision.Shallow {
			return revision, true, nil
		}
		if givesAgain(textOf(revision.Before.Root, before), textOf(revision.After.Root, file)) {
			return revision, true, nil
		}
		file = before
	}
	return plan.Revision{}, false, nil
}

// earlierPath returns where a file was before a change, or "" if it is new.
func earlierPath(c plan.Versions, namesakes plan.Globs, file string) (before string, isChanged bool, err error) {
	err = namesakes.Diff(c.Before.Root, c.After.Root, func(was, is plan.File) error {
		isChanged = isChanged || is.Path == file
		if was.Path == file || is.Path == "" && before != file {
			before = was.Path
		}
		return nil
	})
	return before, isChanged, err
}

func textOf(root fs.FS, file string) []byte {
	content, _ := fs.ReadFile(root, file) // a version that cannot be read says nothing
	text, _ := textfile.Decode(content)
	return text
}

// findingWord matches a date, a count, a plan's id, or a word for having looked.
var findingWord = lazyregexp.New(`\d|^(?:re)?(?:verif(?:ied|ication)|checked|tested)$|^(?:passe[ds]|confirmed|approved)$`)

// givesAgain reports whether an edit of a VERIFICATION or UAT file records a new check of
// the work, and is more than tidying.
func givesAgain(was, is []byte) bool {
	const mostTypos = 3
	oldFront, oldBody := wordsOf(was)
	front, body := wordsOf(is)
	if !slices.Equal(oldFront, front) {
		return true
	}
	added := without(body, oldBody)
	if slices.ContainsFunc(added, findingWord().MatchString) {
		return true
	}
	// GSD puts the time of each check into the frontmatter. That is unchanged, so there
	// was no new check.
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

// without returns words, less one copy for each word of others.
func without(words, others []string) (left []string) {
	spare := map[string]int{}
	for _, word := range others {
		spare[word]++
	}
	for _, word := range words {
		if spare[word] == 0 {
			left = append(left, word)
		} else {
			spare[word]--
		}
	}
	return left
}
