package agents

import (
	"bytes"
	"fmt"
	"path"
	"slices"

	"github.com/gsd-state/gsd-state/internal/jsondoc"
)

// Agent programs look for a project's instructions in these files.
const (
	agentsFile = "AGENTS.md"
	geminiFile = "GEMINI.md"
)

// claudeFiles are the instruction files of Claude Code, which reads AGENTS.md only if neither exists.
var claudeFiles = []string{"CLAUDE.md", ".claude/CLAUDE.md"}

// Unreached returns a hint for each agent program that would not read the instructions, saying
// how to fix that.
func (p Project) Unreached() (hints []string) {
	hint := func(program, file string) {
		advice := fmt.Sprintf("run `gsd-state setup agents %s`", file)
		if p.exists(file) && p.teaches(agentsFile) {
			advice = fmt.Sprintf("add the line %s to it, or %s", importLine(file), advice)
		}
		hints = append(hints, fmt.Sprintf("%s reads %s; %s", program, file, advice))
	}
	if i := slices.IndexFunc(claudeFiles, p.exists); i >= 0 && !slices.ContainsFunc(claudeFiles, p.teaches) {
		hint("Claude Code", claudeFiles[i])
	}
	if !p.teaches(agentsFile) {
		hint("Codex, like opencode,", agentsFile)
	}
	if files := p.geminiFiles(); !slices.ContainsFunc(files, p.teaches) {
		hint("Gemini CLI", files[0])
	}
	return hints
}

// geminiFiles returns the files in which Gemini CLI looks for instructions: those that
// .gemini/settings.json names, or else GEMINI.md.
func (p Project) geminiFiles() []string {
	settings, _ := p.read(".gemini/settings.json") // if it is unreadable, fall back to GEMINI.md
	if doc, err := jsondoc.Parse(settings); err == nil {
		names := doc.Root.Get("context").Get("fileName")
		if files := slices.DeleteFunc(append(names.Texts(), names.Text()), func(name string) bool { return name == "" }); len(files) > 0 {
			return files
		}
	}
	return []string{geminiFile}
}

// exists reports whether a file is there and can be read.
func (p Project) exists(file string) bool {
	src, _ := p.read(file)
	return src != nil
}

// teaches reports whether a file has gsd-state's instructions, or imports an AGENTS.md that has them.
func (p Project) teaches(file string) bool {
	src, _ := p.read(file)
	imports := file != agentsFile && bytes.Contains(bytes.ReplaceAll(src, []byte("@./"), []byte("@")), []byte(importLine(file)))
	return hasInstructions(src) || imports && p.teaches(agentsFile)
}

func importLine(file string) string {
	if path.Dir(file) != "." {
		return "@../" + agentsFile
	}
	return "@" + agentsFile
}
