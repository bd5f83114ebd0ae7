package main

import (
	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
)

type memoryResult struct {
	done
	board.Memory
}

type memoryArgs struct {
	Section string `json:"section" jsonschema:"scratchpad for what you are in the middle of, subtasks for your checklist, notes for what should last."`
	Content string `json:"content" jsonschema:"Markdown of any number of lines. Empty content clears the section, unless append is true."`
	Append  bool   `json:"append,omitempty" jsonschema:"True adds the content on a new line at the section's end. False, the default, replaces the whole section."`
}

func (s server) addMemoryTools() {
	tool[struct{}, memoryResult]{
		name:  "get_agent_memory",
		title: "Read your memory",
		description: "Read what you have saved with update_agent_memory, in this session or an earlier one: your scratchpad, subtasks and notes. " +
			"Call it when a session starts and after your context was compacted. A section that was never written is an empty string.",
		effect: reads,
		call: inGit(func(repo *git.Repo, _ struct{}) (memoryResult, error) {
			memory, err := board.ReadMemory(repo, s.agent)
			return memoryResult{succeeded("the memory of " + s.agent), memory}, err
		}),
	}.addTo(s)

	tool[memoryArgs, done]{
		name:  "update_agent_memory",
		title: "Write to your memory",
		description: "Save text in one section of your own memory, which outlives this session and is never committed. " +
			"Use it for what you would need to go on after losing your context: the current step, decisions, dead ends. " +
			"It replaces the section unless append is true, and leaves the other sections alone. " +
			"To give work to other agents, use update_work_item with the action add instead.",
		effect:  overwrites,
		choices: map[string][]string{"section": {"scratchpad", "subtasks", "notes"}},
		call: inGit(func(repo *git.Repo, args memoryArgs) (done, error) {
			section, err := board.ParseMemorySection(args.Section)
			if err != nil {
				return done{}, err
			}
			err = board.WriteMemory(repo, board.MemoryEdit{Agent: s.agent, Section: section, Text: args.Content, Append: args.Append})
			return succeeded("saved " + args.Section), err
		}),
	}.addTo(s)
}
