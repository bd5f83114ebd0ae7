package lists

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
)

// foreignTools keep tasks in ways that are not read here, each in a folder named after it.
var foreignTools = []string{"beads", "beans"}

// dataExtensions are of files that programs keep, and in which nobody writes a box.
var dataExtensions = []string{".jsonl", ".yaml", ".yml", ".toml", ".csv", ".xml", ".db"}

// foreignOwner names the tool that a file is of, if it is not read here, or returns "".
func foreignOwner(file string) string {
	for _, tool := range foreignTools {
		if strings.Contains("/"+file, "/."+tool+"/") {
			return tool
		}
	}
	if slices.Contains(dataExtensions, strings.ToLower(path.Ext(file))) {
		return "another tool"
	}
	return ""
}

// foreignDoubts returns a doubt for each tool whose files the settings name, and that
// gsd-state cannot read.
func (p *project) foreignDoubts() (doubts []plan.Doubt) {
	isTold := map[string]bool{}
	for _, file := range p.files {
		if owner := foreignOwner(file.Path); owner != "" && !isTold[owner] {
			isTold[owner] = true
			doubts = append(doubts, plan.Doubt{
				Place: plan.Place{Path: p.source.FromPlanning(file.Path)}, HidesWork: true,
				Message: "it is a file of " + owner + ", which gsd-state does not read; leave it as it is, and take it out of `tasks` in .gsd-state.yml",
			})
		}
	}
	return doubts
}

// foreignInUse returns the tools that have their folder in a repository.
func foreignInUse(root fs.FS) (tools []string, err error) {
	for _, tool := range foreignTools {
		found, err := exists(root, "."+tool)
		if err != nil {
			return nil, err
		}
		if found {
			tools = append(tools, tool)
		}
	}
	return tools, nil
}
