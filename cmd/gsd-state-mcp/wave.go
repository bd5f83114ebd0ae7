package main

import (
	"github.com/gsd-state/gsd-state/gitstate/wave"
	"github.com/gsd-state/gsd-state/internal/seq"
)

type sessionArgs struct {
	Dir string `json:"session_dir,omitempty" jsonschema:"The session directory, which holds qa-outputs/. Leave it out for the active session."`
}

type overviewResult struct {
	done
	wave.Overview
}

type briefingResult struct {
	done
	wave.Briefing
}

type stepArgs struct {
	Action     string      `json:"action" jsonschema:"What happened to the task."`
	Task       string      `json:"task,omitempty" jsonschema:"The task's id, such as W2-001 or 02-01. Leave it out only to unblock an issue that names no task."`
	Message    string      `json:"message,omitempty" jsonschema:"For fail, block, verify, skip and reopen: why. For unblock: how it was resolved. The next agent reads it."`
	Checks     []checkArgs `json:"checks,omitempty" jsonschema:"For verify: the checks that you made. If one does not meet its expectation, the task fails."`
	Reject     bool        `json:"reject,omitempty" jsonschema:"For verify: true fails the task because its work is not good."`
	IssueType  string      `json:"issue_type,omitempty" jsonschema:"For block: the kind of block, such as FILE_SIZE_LIMIT, SCRIPT_FAILURE or VALIDATION_FAILED."`
	Resolution string      `json:"resolution,omitempty" jsonschema:"For block: how it could be resolved."`
	Workaround bool        `json:"workaround,omitempty" jsonschema:"For unblock: true if you went round the cause, which is still there."`
	sessionArgs
}

type checkArgs struct {
	Command  string `json:"command" jsonschema:"What you ran or looked at. It is recorded, never run."`
	Expected string `json:"expected" jsonschema:"The result that passes: a text, a bound such as >=50, or exit 0."`
	Actual   string `json:"actual" jsonschema:"The result that you got, such as 52 or exit 0."`
	Output   string `json:"output,omitempty" jsonschema:"What it printed. If the check fails, the end of this is stored for the next attempt."`
}

type stepResult struct {
	done
	wave.Result
}

func (s server) addWaveTools() {
	tool[sessionArgs, overviewResult]{
		name:  "get_wave_status",
		title: "Show the waves",
		description: "List every wave and task of a wave session, with statuses, blocking issues, counts and the best next step. " +
			"A session is work split into waves of tasks: a wave's tasks may run side by side, and start once the waves before it are verified. " +
			"Sessions are made with the command `gsd-state wave init`; without one, error_reason is no_session. " +
			"To find only what to do next, get_wave_resume is shorter.",
		effect: reads,
		call: inSession(func(session *wave.Session, _ sessionArgs) (overviewResult, error) {
			overview, err := session.Overview()
			return overviewResult{succeeded(overview.Progress), overview}, err
		}),
	}.addTo(s)

	tool[sessionArgs, briefingResult]{
		name:  "get_wave_resume",
		title: "Resume a wave session",
		description: "Get what you need to go on with a wave session. Call it first when you take one up, and after your context was compacted. " +
			"Never redo the tasks in do_not_repeat, though those in unverified still need verifying. " +
			"Those in passed_over count as done although their own entry says otherwise: reopen one only if its work is really missing. " +
			"Deal with blocking_issues and failed environment_checks, then take the step in next with update_wave_task. " +
			"The tasks in ready may all start now; those in incomplete_scripts were killed halfway.",
		effect: reads,
		call: inSession(func(session *wave.Session, _ sessionArgs) (briefingResult, error) {
			briefing, err := session.Resume()
			return briefingResult{succeeded(briefing.Progress), briefing}, err
		}),
	}.addTo(s)

	tool[stepArgs, stepResult]{
		name:  "update_wave_task",
		title: "Say what happened to a wave task",
		description: `Record one step of a task in a wave session, as soon as it happens. Wave statuses and counts are derived, so never edit the wave file. The actions:
- start: pending or failed to in_progress. Refused while the task's wave waits for another.
- complete: in_progress to completed, when the work is done.
- verify: completed to verified, or to failed if a check does not pass. A wave is complete when all its tasks are verified or skipped.
- fail: in_progress to failed.
- block: in_progress to blocked, when you cannot go on.
- unblock: blocked to in_progress.
- skip: a task that is not done to skipped, when it is no longer wanted. Nothing waits for it any more.
- reopen: completed, verified, skipped or passed over to pending, when the work must be done again.
Success means that the step was recorded: read status for where the task now stands, and next for the best next step. ` +
			`A refusal changes nothing, and its hint names the legal steps. This tool runs no commands.`,
		effect:  adds,
		choices: map[string][]string{"action": seq.Map(wave.Actions(), wave.Action.String)},
		call:    inSession(takeStep),
	}.addTo(s)
}

func (a sessionArgs) session() (*wave.Session, error) { return wave.Find(a.Dir) }

// inSession wraps a tool's function so that it gets the wave session which the call's session_dir names.
func inSession[In interface{ session() (*wave.Session, error) }, Out any](call func(*wave.Session, In) (Out, error)) func(In) (Out, error) {
	return func(args In) (none Out, err error) {
		session, err := args.session()
		if err != nil {
			return none, err
		}
		return call(session, args)
	}
}

func takeStep(session *wave.Session, args stepArgs) (stepResult, error) {
	step := wave.Step{
		Action: wave.Action(args.Action), Task: args.Task, Message: args.Message, Rejected: args.Reject,
		IssueType: args.IssueType, Resolution: args.Resolution, Workaround: args.Workaround,
	}
	if step.Action != wave.Verify && (len(args.Checks) > 0 || args.Reject) {
		return stepResult{}, &wave.Refusal{Reason: wave.InvalidInput, Message: "checks and reject are only for the action verify", Hint: "call again without them"}
	}
	// The client runs each check itself and sends the result, so that it cannot run commands through this server.
	step.Checks = seq.Map(args.Checks, func(c checkArgs) wave.Check { return wave.Compare(c.Command, c.Expected, c.Actual, c.Output) })
	result, err := session.Apply(step)
	if err != nil {
		return stepResult{}, err
	}
	message := result.Task + " is " + string(result.Status)
	if result.Task == "" {
		message = "the issue is resolved"
	}
	return stepResult{succeeded(message), result}, nil
}
