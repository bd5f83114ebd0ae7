package lists

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/markdown"
)

// OpenSpec puts a date before the name of a folder that it archives.
var datePrefix = lazyregexp.New(`^\d{4}-\d\d-\d\d-`)

// plainName returns the folder of a tool's list or of a tasks.md, or else the
// file's own name.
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

// asWord returns text as one word, which can stand before the colon of a task.
func asWord(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(markdown.OneLine(text), ":", " ")), "-")
}

func (p *project) findNamesakes() {
	p.namesakes = make(map[string][]string, len(p.files))
	for _, file := range p.files {
		name := strings.ToLower(p.plainName(file.Path))
		p.namesakes[name] = append(p.namesakes[name], file.Path)
	}
}

// nameOf names a list. Of several with one name, the one that git has had longest
// keeps it, so that no new list changes its ids. The others go by their paths.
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

// oldestOf returns "" if the oldest files came together.
func (p *project) oldestOf(files []string) (string, error) {
	key := strings.Join(files, "\x00")
	oldest, known := p.oldest[key]
	if known || p.source.Past == nil {
		return oldest, nil
	}
	var globs plan.Globs
	for _, file := range files {
		globs = append(globs, plan.Literally(file))
	}
	waiting := slices.Clone(files)
	for revision, err := range p.source.Past(globs) {
		added, _, filesErr := revision.Files(globs)
		if err := cmp.Or(err, filesErr); err != nil {
			return "", err
		}
		added = slices.DeleteFunc(added, func(file string) bool { return !slices.Contains(waiting, file) })
		waiting = slices.DeleteFunc(waiting, func(file string) bool { return slices.Contains(added, file) })
		switch {
		case len(added) == 1:
			oldest = added[0]
		case len(added) > 1:
			oldest = ""
		}
		if len(waiting) == 0 {
			p.oldest[key] = oldest // a file that is only on disk may yet come with another
			break
		}
	}
	return oldest, nil
}
