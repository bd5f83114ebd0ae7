package board

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// A MemorySection is a part of an agent's memory.
type MemorySection string

// The sections of an agent's memory.
const (
	Scratchpad MemorySection = "Scratchpad"
	Subtasks   MemorySection = "Subtasks"
	Notes      MemorySection = "Notes"
)

func memorySections() []MemorySection { return []MemorySection{Scratchpad, Subtasks, Notes} }

// ParseMemorySection reads a section's name in any letter case.
func ParseMemorySection(name string) (MemorySection, error) {
	for _, section := range memorySections() {
		if strings.EqualFold(name, string(section)) {
			return section, nil
		}
	}
	return "", refusal(InvalidInput, fmt.Sprintf("%.120q is not a section of the memory", name), "use scratchpad, subtasks or notes")
}

// A Memory is what an agent has written down for itself.
type Memory struct {
	Agent      string `json:"agent_id"`
	Scratchpad string `json:"scratchpad"`
	Subtasks   string `json:"subtasks"`
	Notes      string `json:"notes"`
}

// Text returns the text of a section.
func (m Memory) Text(section MemorySection) string {
	return map[MemorySection]string{Scratchpad: m.Scratchpad, Subtasks: m.Subtasks, Notes: m.Notes}[section]
}

// String returns all sections as markdown.
func (m Memory) String() string {
	var blocks []string
	for _, section := range memorySections() {
		blocks = append(blocks, strings.TrimSpace("## "+string(section)+"\n\n"+m.Text(section)))
	}
	return strings.Join(blocks, "\n\n")
}

// ReadMemory returns an agent's memory, which is empty until its first write.
// It never waits for a writer.
func ReadMemory(repo *git.Repo, agent string) (Memory, error) {
	if err := CheckAgent(agent); err != nil {
		return Memory{}, err
	}
	f := memoryFile(repo, agent)
	src, err := f.read()
	if err != nil {
		return Memory{}, err
	}
	// Rewrite is used only to read here, because Decode would replace the agent's no-break
	// spaces.
	var n notebook
	_, err = textfile.Rewrite(src, func(text []byte) ([]byte, error) {
		n = parseNotebook(text, agent)
		return text, nil
	})
	if err != nil {
		return Memory{}, naming(f, err)
	}
	return Memory{agent, n.text(Scratchpad), n.text(Subtasks), n.text(Notes)}, nil
}

// A MemoryEdit replaces a section of an agent's memory, or adds lines to it.
type MemoryEdit struct {
	Agent   string
	Section MemorySection
	Text    string
	Append  bool
}

// WriteMemory makes a change to an agent's memory.
func WriteMemory(repo *git.Repo, c MemoryEdit) error {
	if err := CheckAgent(c.Agent); err != nil {
		return err
	}
	if !slices.Contains(memorySections(), c.Section) {
		return fmt.Errorf("%q is not a section of the memory", c.Section)
	}
	f := memoryFile(repo, c.Agent)
	if err := checkSize(f, []byte(c.Text)); err != nil {
		return err
	}
	return f.update(func(old []byte) ([]byte, string, error) {
		edited, err := textfile.Rewrite(old, c.apply)
		return edited, "", naming(f, err)
	})
}

func memoryFile(repo *git.Repo, agent string) file {
	return fileAt(repo, "memory", filepath.Join("agents", agent+".md"))
}
