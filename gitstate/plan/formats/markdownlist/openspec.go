package markdownlist

import (
	"cmp"
	"io/fs"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/lists"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

const schemas = "openspec/schemas/*/schema.yaml"

var openSpec = &lists.Tool{
	Home: "openspec/changes", Folders: []string{"openspec/changes"}, File: "**/tasks.md", MoreFiles: trackedBySchemas,
	Specs: []string{"proposal.md"}, Notes: []string{"proposal.md", "design.md", "specs"},
	Commands: openSpecCommands, Reads: append(openSpecSpellings.files(), schemas),
}

var openSpecSpellings = spellings{
	{".*/commands/opsx/apply.*", "/opsx:"},
	{".claude/commands/openspec/apply.*", "/openspec:"},
	{".claude/skills/openspec-apply-change/SKILL.md", "/openspec-skill"},
	{".amazonq/prompts/opsx-apply.md", "@opsx-"},
	{".*/*/opsx-apply.*", "/opsx-"},
	{".codex/skills/openspec-apply-change/SKILL.md", "$openspec-skill"},
	{".agents/skills/openspec-apply-change/SKILL.md", "$openspec-skill"},
	{".*/skills/openspec-apply-change/SKILL.md", "/openspec-skill"},
	{".*/commands/openspec/apply.*", "/openspec:"},
	{".*/*/openspec-apply.*", "/openspec-"},
}

func openSpecCommands(root fs.FS) (lists.Commands, error) {
	prefix, err := openSpecSpellings.prefixIn(root)
	if start, isSkill := strings.CutSuffix(prefix, "skill"); isSkill {
		return commands(start, "propose", "apply-change {name}", "archive-change {name}"), err
	}
	if strings.HasPrefix(prefix, "/openspec") { // OpenSpec's commands before its version 1.0
		return commands(prefix, "proposal", "apply {name}", "archive {name}"), err
	}
	return commands(cmp.Or(prefix, "/opsx:"), "propose", "apply {name}", "archive {name}"), err
}

// trackedBySchemas returns the task files, other than tasks.md, that the project's custom OpenSpec schemas name in
// apply.tracks.
func trackedBySchemas(root fs.FS) (names []string, err error) {
	files, err := plan.Globs{schemas}.Find(root, nil, nil)
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		content, _, err := file.Read(root)
		if err != nil {
			return nil, err
		}
		var schema struct{ Apply struct{ Tracks string } }
		_ = yaml.Unmarshal(textfile.UTF8(content), &schema) // OpenSpec too falls back on tasks.md
		if name := path.Clean(schema.Apply.Tracks); name != "." && fs.ValidPath(name) && path.Base(name) != "tasks.md" {
			names = append(names, name)
		}
	}
	return seq.Distinct(names), nil
}
