package main

import (
	"cmp"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
)

type listArgs struct {
	Status string `json:"status,omitempty" jsonschema:"List only the items with this status. Leave it out for all."`
}

type listResult struct {
	done
	board.Listing
}

type updateArgs struct {
	Description    string `json:"description" jsonschema:"The item: its description as get_work_items gives it, a part of it that fits no other item, or its plan's id such as 02-01. For add, the new item's description, in one line."`
	Action         string `json:"action" jsonschema:"What to do with the item."`
	NewDescription string `json:"new_description,omitempty" jsonschema:"Only for add, where it is used in place of description. It renames nothing."`
}

type memoryArgs struct {
	Section string `json:"section" jsonschema:"scratchpad for what you are in the middle of, subtasks for your checklist, notes for what should last."`
	Content string `json:"content" jsonschema:"Markdown of any number of lines. Empty content clears the section, unless append is true."`
	Append  bool   `json:"append,omitempty" jsonschema:"True adds the content on a new line at the section's end. False, the default, replaces the whole section."`
}

type memoryResult struct {
	done
	board.Memory
}

func (s server) addBoardTools() {
	tool[listArgs, listResult]{
		name:  "get_work_items",
		title: "List work items",
		description: `List the items of the work board that you share with other agents. Use it to find work (status "available"), ` +
			`or to see who is doing what, your own claims included (status "in_progress"). Each item has a description and a status; ` +
			`one in progress also has claimed_by and claimed_at, and a completed one completed_by and completed_at. The counts cover the whole board. ` +
			`Listing reserves nothing: claim an item with update_work_item before you work on it.`,
		effect:  reads,
		onBoard: true,
		choices: map[string][]string{"status": {string(board.Available), string(board.InProgress), string(board.Completed), "all"}},
		call:    inGit(s.listItems),
	}.addTo(s)

	tool[updateArgs, board.Reply]{
		name:  "update_work_item",
		title: "Claim, complete, release or add a work item",
		description: `Change one item of the shared work board. The actions:
- claim: become the only owner of an available item. Do this before you start, and start only if success is true: of several agents that claim at once, one wins.
- complete: mark an item that you own as done. A plan's item needs no call: the commit that completes the plan completes it.
- release: give back an item that you own and will not finish. Claims never expire, so always release before you stop.
- add: put newly found work on the board for anyone to claim. It does not claim the item.
A refusal changes nothing. Its error_reason is not_found or ambiguous (see candidates), not_available (item.claimed_by has it), ` +
			`not_owner, already_complete, duplicate, invalid_input or lock_timeout (try again).`,
		effect:  adds,
		onBoard: true,
		choices: map[string][]string{"action": {string(board.Claim), string(board.Complete), string(board.Release), string(board.Add)}},
		call:    inGit(s.updateItem),
	}.addTo(s)
}

func (s server) listItems(repo *git.Repo, args listArgs) (listResult, error) {
	listing, err := board.Open(repo, s.remote).List(args.Status)
	return listResult{succeeded(listing.Counts.String()), listing}, err
}

func (s server) updateItem(repo *git.Repo, args updateArgs) (board.Reply, error) {
	request := board.Request{Action: board.Action(args.Action), Text: cmp.Or(args.NewDescription, args.Description), Agent: s.agent}
	if request.Action != board.Add && request.Text != args.Description {
		return board.Reply{}, board.Refuse(board.InvalidInput, "new_description is only for the action add", "call again without it")
	}
	result, err := board.Open(repo, s.remote).Apply(request)
	return result.Reply(), err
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
