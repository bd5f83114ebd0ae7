package agent

// An Exit is how an agent's process ended, and what its output said. A run saves it,
// so that the attempt can be finished after a crash.
type Exit struct {
	// Status is how the process ended, such as "exit status 2".
	Status string
	// Cut says why the run ended the agent, such as "timed out after 1h". It is empty
	// if the agent ended by itself.
	Cut string
	// Failed is set if the agent ended by itself, with an error.
	Failed bool
	Report
}
