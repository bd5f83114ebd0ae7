package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"
)

// pollEvery is how often a run looks for commands.
const pollEvery = 200 * time.Millisecond

// A CommandKind is what a Command asks of a run.
type CommandKind string

// The commands.
const (
	// Stop lets the attempts in hand end, and starts no more.
	Stop CommandKind = "stop"
	// StopNow ends them too.
	StopNow CommandKind = "stop-now"
	// PassOver sets a step aside for the rest of the run.
	PassOver CommandKind = "pass-over"
	// TakeUp gives a step a new start, as after an answer.
	TakeUp CommandKind = "take-up"
)

// A Command steers a run from another process.
type Command struct {
	Kind CommandKind
	// Task is the step's id, for the kinds that are about one.
	Task string
}

// ErrNoRun is the error for a command that no run is there to take.
var ErrNoRun = errors.New("no run is at work in this working tree")

// Send leaves a command for the run that is under way, and does not wait for it.
func (h Home) Send(c Command) error {
	if !h.queue().Busy() {
		return ErrNoRun
	}
	data, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return h.write(h.path("commands", fmt.Sprintf("%020d-%d.json", time.Now().UnixNano(), os.Getpid())), data)
}

// TakeUp tells the runs that are under way on a branch, in any of the clone's working
// trees, that a step has been answered. One that has just ended leaves that to the next.
func (h Home) TakeUp(branch, step string) error {
	for _, home := range append(h.others(), h) {
		if home.Live() == nil || home.LastBranch() != branch {
			continue
		}
		if err := home.Send(Command{Kind: TakeUp, Task: step}); err != nil && !errors.Is(err, ErrNoRun) {
			return err
		}
	}
	return nil
}

// takeCommands returns those that have been sent, oldest first, and deletes them.
func (h Home) takeCommands() (commands []Command) {
	for _, file := range h.files("commands") {
		if c, err := takeCommand(file); err == nil {
			commands = append(commands, c)
		}
	}
	return commands
}

func takeCommand(file string) (c Command, err error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return Command{}, err
	}
	if err := os.Remove(file); err != nil {
		return Command{}, err
	}
	err = json.Unmarshal(data, &c)
	return c, err
}
