package lists

import (
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/markdown"
)

// datePrefix matches the date that OpenSpec puts before the name of a folder that it archives.
var datePrefix = lazyregexp.New(`^\d{4}-\d\d-\d\d-`)

// plainName returns a list's name before clashes are resolved: the folder for a tasks.md or a tool's usual file
// (001-auth), and otherwise the file's name without its extension (TODO).
func (p *project) plainName(file string) string {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	tool, below := p.toolOf(file)
	isUsual := strings.EqualFold(name, "tasks") || slices.ContainsFunc(p.tools, func(t *Tool) bool {
		return strings.EqualFold(path.Base(t.File), path.Base(file)) && (t == tool || t.Archive.Match(file))
	})
	archived := p.places.isArchived(file)
	switch {
	case below != "" && archived && isUsual:
		_, below, _ = strings.Cut(path.Dir(below), "/")
		name = datePrefix().ReplaceAllString(below, "")
	case below != "" && isUsual:
		name = path.Dir(below)
	case below != "" && !p.source.Named.Match(file) && !archived:
		name = path.Join(path.Dir(below), name)
	case path.Dir(file) != "." && isUsual && archived:
		name = datePrefix().ReplaceAllString(path.Base(path.Dir(file)), "")
	case path.Dir(file) != "." && isUsual:
		name = path.Base(path.Dir(file))
	}
	return asWord(name)
}

// asWord joins the words of a list's name with dashes and drops colons, so that a history row's "LIST/ID: Title"
// can be parsed.
func asWord(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(markdown.OneLine(text), ":", " ")), "-")
}

// nameOf returns a list's unique name; own is the name that the file itself states, if any. When names clash, the
// file that is oldest in git keeps its name, so existing ids never change, and the others are named by their
// paths.
func (p *project) nameOf(file, own string) (plan.Number, error) {
	name := p.plainName(file)
	if files := p.namesakes[strings.ToLower(name)]; len(files) > 1 && slices.Contains(files, file) {
		oldest, err := p.oldestOf(files)
		if err != nil {
			return "", err
		}
		if file != oldest {
			name = asWord(file)
		}
	}
	return plan.Number(strings.TrimSuffix(name+"-"+asWord(own), "-")), nil
}

// oldestOf returns the file that was added to git first, or "" if several were added in that commit.
func (p *project) oldestOf(files []string) (string, error) {
	key := strings.Join(files, "\x00")
	oldest, known := p.oldest[key]
	if known || p.source.Past == nil {
		return oldest, nil
	}
	globs := plan.Globs(seq.Map(files, plan.Literally))
	waiting := slices.Clone(files)
	for revision, err := range p.source.Past(globs) {
		if err != nil {
			return "", err
		}
		pairs, err := globs.Diff(revision.Before.Root, revision.After.Root)
		if err != nil {
			return "", err
		}
		added := seq.Filter(addedFiles(pairs), func(file string) bool { return slices.Contains(waiting, file) })
		waiting = slices.DeleteFunc(waiting, func(file string) bool { return slices.Contains(added, file) })
		switch {
		case len(added) == 1:
			oldest = added[0]
		case len(added) > 1:
			oldest = ""
		}
		// Cache the answer only once every file is found in git: an uncommitted file could still change it.
		if len(waiting) == 0 {
			p.oldest[key] = oldest
			break
		}
	}
	return oldest, nil
}
