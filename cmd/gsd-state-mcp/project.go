package main

import (
	"fmt"
	"os"

	"github.com/gsd-state/gsd-state/gitstate"
	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/status"
	"github.com/gsd-state/gsd-state/internal/runenv"
)

type statusResult struct {
	done
	status.Status
	Notices []string `json:"notices,omitempty"`
}

type claimArgs struct {
	Any bool `json:"any,omitempty" jsonschema:"True takes an available item that was added by hand, if no plan is free."`
}

type recordArgs struct {
	Outcome string `json:"outcome" jsonschema:"How the attempt ended. failure, retry and aborted count as failed attempts."`
	Task    string `json:"task,omitempty" jsonschema:"The id of the plan or task, such as 02-01. The default is the project's next plan, which beside other agents may not be yours."`
	Message string `json:"message,omitempty" jsonschema:"What happened, in one line of up to 100 characters, such as: tests time out in the login flow."`
}

type askArgs struct {
	Question string `json:"question" jsonschema:"The question, with the choices and all else that a person needs to answer it. Up to 4,000 characters."`
	Task     string `json:"task,omitempty" jsonschema:"The id of the plan or task, such as 02-01. The default is the step that a run gave you, or else the project's next plan."`
}

type answerArgs struct {
	Task   string `json:"task" jsonschema:"The id of the plan or task, as the questions of get_status have it."`
	Answer string `json:"answer" jsonschema:"The person's answer. Up to 4,000 characters."`
}

type recordResult struct {
	done
	Commit  string   `json:"commit"`
	Notices []string `json:"notices,omitempty"`
}

// A project is an open repository, with the warnings and hints that it has given during a call.
type project struct {
	*gitstate.Repo
	notices []string
}

func (s server) addProjectTools() {
	tool[struct{}, statusResult]{
		name:  "get_status",
		title: "Show progress and what comes next",
		description: "Get the project's progress and next step, computed from the current git commit and so never out of date. " +
			"next gives the action (execute, plan, verify or done), its plan, the command to run, the files to read first, " +
			"and the failures of earlier attempts with their reasons: read those before you try again. " +
			"notes has the questions about that step and a person's answers, and questions all that still await one. " +
			"claims shows what each agent holds, uncommitted the plans whose summary still needs committing, " +
			"and left_behind the incomplete plans of earlier phases. next is the plan that you have claimed, or else one that nobody holds: beside other agents, take it with claim_next_plan.",
		effect: reads,
		call: inProject(func(p *project, _ struct{}) (statusResult, error) {
			status, err := p.StatusFor(s.agent)
			// In a run, the agent's prompt has the command that finishes the step. Leave the command out here:
			// Gemini CLI refuses to run a command with a flag that it has read in an MCP result.
			if os.Getenv(runenv.Workspace) != "" {
				status.Next.Command = ""
			}
			message := fmt.Sprintf("%d%% (%d/%d plans). %s", status.Percent, status.Plans.Completed, status.Plans.Total, status.Next.Description)
			return statusResult{succeeded(message), status, p.notices}, err
		}),
	}.addTo(s)

	tool[claimArgs, board.Reply]{
		name:  "claim_next_plan",
		title: "Claim the next ready plan",
		description: "Become the only owner of the next plan that is ready, by wave and dependencies, and that no agent holds. Plans that have just failed come last. " +
			"item.description starts with the plan's id, such as 02-01. Every call claims one more plan, so finish or release yours first. " +
			"Committing the plan's SUMMARY completes the item; if you stop before that, release it with update_work_item. " +
			"error_reason not_available means that all ready plans are taken, so wait or stop; not_found means that none is ready, so call get_status.",
		effect:  adds,
		onBoard: true,
		call: inProject(func(p *project, args claimArgs) (board.Reply, error) {
			result, err := p.ClaimNext(s.agent, s.remote, args.Any)
			return result.Reply(), err
		}),
	}.addTo(s)

	tool[recordArgs, recordResult]{
		name:  "record_outcome",
		title: "Record how an attempt ended",
		description: "Add a row to the history in STATE.md, so that the next agent knows what was tried. Use it when an attempt ends with nothing to commit, " +
			"above all when it failed. It makes one git commit of the state alone: your uncommitted and staged work stays as it is, and so does your claim. " +
			"A plan that you finish needs no call, since committing its SUMMARY records it. " +
			"success completes no plan that lacks a SUMMARY; in a project with only a checklist roadmap it ticks the task's box.",
		effect:  adds,
		choices: map[string][]string{"outcome": {"success", "failure", "retry", "skipped", "aborted"}},
		call: inProject(func(p *project, args recordArgs) (recordResult, error) {
			commit, err := p.Record(args.Outcome, args.Task, args.Message)
			return recordResult{succeeded("recorded " + args.Outcome), commit, p.notices}, err
		}),
	}.addTo(s)
}

func (s server) addQuestionTools() {
	tool[askArgs, recordResult]{
		name:  "ask",
		title: "Ask a person",
		description: "Ask what only a person knows, rather than guess at it or weaken a test. It counts as no failure. " +
			"The step then waits for the answer, which the next agent at it is told: so leave it open, and stop working on it. " +
			"It makes one git commit of the state alone: your uncommitted and staged work stays as it is.",
		effect: adds,
		call: inProject(func(p *project, args askArgs) (recordResult, error) {
			step, commit, err := p.Ask(args.Task, args.Question)
			return recordResult{succeeded(step + " waits for an answer; leave it open, and stop working on it"), commit, p.notices}, err
		}),
	}.addTo(s)

	tool[answerArgs, recordResult]{
		name:  "answer",
		title: "Pass on a person's answer",
		description: "Record what a person has told you in answer to one of the questions of get_status, or as a note on any step. Never make up an answer. " +
			"The next agent at that step is told the text, and the step's count of failures starts anew. It makes one git commit of the state alone.",
		effect: adds,
		call: inProject(func(p *project, args answerArgs) (recordResult, error) {
			step, commit, err := p.Answer(args.Task, args.Answer)
			return recordResult{succeeded("the next agent at " + step + " is told the answer"), commit, p.notices}, err
		}),
	}.addTo(s)
}

// inProject wraps a tool's function so that each call opens the project anew, with its settings, and collects its
// warnings.
func inProject[In, Out any](call func(*project, In) (Out, error)) func(In) (Out, error) {
	return func(args In) (none Out, err error) {
		p := &project{}
		keepNotice := func(notice string) { p.notices = append(p.notices, notice) }
		p.Repo, err = gitstate.Open(".", keepNotice)
		if err != nil {
			return none, err
		}
		defer p.Close()
		return call(p, args)
	}
}
