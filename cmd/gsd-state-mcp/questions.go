package main

type askArgs struct {
	Question string `json:"question" jsonschema:"The question, with the choices and all else that a person needs to answer it. Up to 4,000 characters."`
	Task     string `json:"task,omitempty" jsonschema:"The id of the plan or task, such as 02-01. The default is the step that a run gave you, or else the project's next plan."`
}

type answerArgs struct {
	Task   string `json:"task" jsonschema:"The id of the plan or task, as the questions of get_status have it."`
	Answer string `json:"answer" jsonschema:"The person's answer. Up to 4,000 characters."`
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
