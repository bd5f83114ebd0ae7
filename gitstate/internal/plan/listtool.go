package plan

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/markdown"
)

// A tool is one that keeps task lists in a place of its own.
type tool struct {
	globs Globs
	// home is a directory that shows the tool is in use before it has a list.
	home string
	// spec is the file that comes before a list, and notes are all that an
	// agent should read beside one.
	spec  string
	notes []string
	// These commands write, work through and archive a list, whose name is NAME.
	write, work, archive string
}

var tools = [...]tool{
	{ // Spec Kit
		globs: Globs{"specs/*/tasks.md", ".specify/specs/*/tasks.md"}, home: ".specify", spec: "spec.md", notes: []string{"plan.md", "spec.md"},
		write: "/speckit.tasks", work: "/speckit.implement",
	},
	{ // OpenSpec
		globs: Globs{"openspec/changes/*/tasks.md"}, home: "openspec/changes", spec: "proposal.md", notes: []string{"proposal.md", "design.md"},
		write: "/opsx:propose", work: "/opsx:apply NAME", archive: "/opsx:archive NAME",
	},
	{ // Kiro
		globs: Globs{".kiro/specs/*/tasks.md"}, home: ".kiro/specs", spec: "requirements.md", notes: []string{"requirements.md", "design.md"},
	},
}

// toolOf returns the tool whose list is at a path, or nil.
func toolOf(file string) *tool {
	for i := range tools {
		if tools[i].globs.Match(file) {
			return &tools[i]
		}
	}
	return nil
}

func exists(root fs.FS, name string) bool {
	_, err := fs.Stat(root, name)
	return err == nil
}

// Lists says where a repository keeps its task lists.
type Lists struct {
	live, archived Globs
	// named is set if the settings name any, which then stand over a roadmap.
	named bool
}

// ListsAt returns the places of the known tools, and those that some patterns name.
func ListsAt(named []string) *Lists {
	l := &Lists{live: slices.Clone(named), named: len(named) > 0}
	for _, t := range tools {
		l.live = append(l.live, t.globs...)
	}
	// An archive is a folder beside the lists: openspec/changes/archive/*/tasks.md.
	for _, glob := range l.live {
		wild := strings.IndexAny(glob, "*?[")
		if wild < 0 {
			continue
		}
		at := strings.LastIndex(glob[:wild], "/") + 1
		for _, folder := range [...]string{"archive", "archived", "_archive", "completed", "done"} {
			l.archived = append(l.archived, glob[:at]+folder+"/"+glob[at:])
		}
	}
	return l
}

// Live returns the patterns for the lists that count.
func (l *Lists) Live() Globs { return l.live }

// All adds to Live the patterns for archived lists.
func (l *Lists) All() Globs { return slices.Concat(l.live, l.archived) }

// Watched adds to All the files whose coming or going changes what is next.
func (l *Lists) Watched() Globs {
	watched := l.All()
	for _, t := range tools {
		watched = append(watched, t.home+"/**")
		for _, note := range t.notes {
			watched = append(watched, path.Join(path.Dir(t.globs[0]), note))
		}
	}
	return watched
}

// isOwnFile keeps a pattern such as **/*.md off the files that we write.
func isOwnFile(file string) bool {
	return path.Base(file) == "STATE.md" || path.Base(file) == "iteration-history.md"
}

var datePrefix = pattern(`^\d{4}-\d\d-\d\d-`)

// nameOfList returns the folder of a tasks.md, or else the file's own name.
// OpenSpec puts a date before the folder's when it archives.
func nameOfList(file string, archived bool) Number {
	name := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if dir := path.Dir(file); dir != "." && strings.EqualFold(name, "tasks") {
		if name = path.Base(dir); archived {
			name = datePrefix().ReplaceAllString(name, "")
		}
	}
	return asName(name)
}

// asName returns text as one word, which can stand before the colon of a task.
func asName(text string) Number {
	return Number(strings.Join(strings.Fields(strings.ReplaceAll(markdown.OneLine(text), ":", " ")), "-"))
}
