package run

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/gsd-state/gsd-state/gitstate/run/schedule"
)

// commandsDir, in a Home, is where commands such as "gsd-state stop" leave files for the live run to obey.
const commandsDir = "commands"

const commandInterval = 200 * time.Millisecond

// ErrNoRun is what Send returns if no run is under way.
var ErrNoRun = errors.New("no run is at work in this working tree")

// Send leaves a command for the run that is under way, and does not wait for it to be obeyed.
func (h Home) Send(c schedule.Command) error {
	if !h.isRunning() {
		return ErrNoRun
	}
	return writeJSON(h.path(commandsDir, fmt.Sprintf("%020d-%d.json", time.Now().UnixNano(), os.Getpid())), c)
}

// TakeUp tells any run on a branch, in any of the clone's working trees, that a step has been
// answered. If there is no such run, the next one will find the answer in git.
func (h Home) TakeUp(branch, step string) error {
	for _, home := range append(h.others(), h) {
		if !home.isRunning() || home.LastBranch() != branch {
			continue
		}
		err := home.Send(schedule.Command{Kind: schedule.TakeUp, Task: step})
		if err != nil && !errors.Is(err, ErrNoRun) {
			return err
		}
	}
	return nil
}

// takeCommands returns the commands that have been sent, oldest first, and deletes their files.
func (h Home) takeCommands() (commands []schedule.Command) {
	for _, file := range h.jsonFiles(commandsDir) {
		if c, err := takeCommand(file); err == nil {
			commands = append(commands, c)
		}
	}
	return commands
}

func takeCommand(file string) (c schedule.Command, err error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return c, err
	}
	if err := os.Remove(file); err != nil {
		return c, err
	}
	err = json.Unmarshal(data, &c)
	return c, err
}
