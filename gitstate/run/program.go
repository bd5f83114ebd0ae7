package run

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/board"
	"github.com/gsd-state/gsd-state/gitstate/git"
	"github.com/gsd-state/gsd-state/gitstate/run/agent"
	"github.com/gsd-state/gsd-state/gitstate/run/process"
	"github.com/gsd-state/gsd-state/internal/ospath"
	"github.com/gsd-state/gsd-state/internal/seq"
	"github.com/gsd-state/gsd-state/internal/shell"
)

// A program is an agent program. It is started anew for each attempt, and reads its prompt from standard input.
type program struct {
	agent.Program
	// file is the absolute path of its executable.
	file string
	// isPreset is set for a program named by --agent, such as claude, and not for a command line given after "--".
	isPreset bool
}

// CheckAgents returns an error if the options name agents that do not exist, or do not fit the other options.
func (o Options) CheckAgents() error {
	_, err := o.knownPrograms()
	return err
}

func (o Options) knownPrograms() (programs []program, err error) {
	if len(o.Presets) > 1 && len(o.Agent) > 0 {
		return nil, errors.New("with several agents, give each its own arguments, as in --agent 'claude --model opus'")
	}
	if len(o.Presets) == 0 {
		programs = []program{{Program: agent.Typed(o.Agent)}}
	}
	for _, words := range o.Presets {
		known, err := agent.Named(words[0], slices.Concat(words[1:], o.Agent))
		if err != nil {
			return nil, err
		}
		programs = append(programs, program{Program: known, isPreset: true})
	}
	for _, p := range programs {
		if o.BudgetUSD > 0 && !p.ReportsCost() {
			return nil, fmt.Errorf("--budget cannot be kept, since no cost is known for %s; bound the run with --for", p.Name())
		}
	}
	return programs, nil
}

// findPrograms looks on PATH for the agents, and for a shell if the options need one.
func (r *run) findPrograms() (err error) {
	if r.programs, err = r.knownPrograms(); err != nil {
		return err
	}
	for i, p := range r.programs {
		file, err := exec.LookPath(p.Command(agent.Job{}).Args[0])
		if err != nil {
			return fmt.Errorf("%w the agent: %w; install it, or put it on PATH", process.ErrStart, err)
		}
		if r.programs[i].file, err = filepath.Abs(file); err != nil {
			return err
		}
	}
	if len(r.Checks) > 0 || r.PlanChecks || r.Setup != "" || r.Notify != "" {
		_, err = r.shell()
	}
	return err
}

// withScriptPath gives the script in a command such as "sh agent.sh" its full path if git does
// not track the script, since the workspaces then have no copy.
func withScriptPath(dir string, words []string) []string {
	if len(words) < 2 || !filepath.IsLocal(words[1]) {
		return words
	}
	script := filepath.Join(dir, words[1])
	if !ospath.Exists(script) || ospath.IsDir(script) {
		return words
	}
	if _, err := (git.Client{Top: dir}).Run("cat-file", "-e", "HEAD:./"+filepath.ToSlash(words[1])); err == nil {
		return words
	}
	return slices.Concat([]string{words[0], script}, words[2:])
}

// introduceAgents shows the command line for each --agent. If a known program such as claude was given after "--"
// instead, it tells the user what --agent would add.
func (r *run) introduceAgents() {
	example, _ := r.origin.Open(r.origin.Dir("STEP"))
	for _, p := range r.programs {
		if p.isPreset {
			r.note("the agent is: " + commandLine(p.Command(r.jobIn(example, r.BudgetUSD))))
		} else if _, err := agent.Named(p.Name(), nil); err == nil {
			r.note(fmt.Sprintf("%s is run as typed; with `--agent %[1]s` it would be allowed to commit, and its events would be read", p.Name()))
		}
	}
}

func commandLine(c agent.Command) string {
	var words []string
	for _, variable := range c.Env {
		name, value, _ := strings.Cut(variable, "=")
		words = append(words, name+"="+shell.Word(value))
	}
	return strings.Join(append(words, seq.Map(c.Args, shell.Word)...), " ")
}

// programLabels returns the agents' names, with their arguments if two have the same name.
func (r *run) programLabels() []string {
	names := seq.Map(r.programs, program.Name)
	if len(seq.Distinct(names)) == len(names) {
		return names
	}
	return seq.Map(r.Presets, func(words []string) string { return r.branch.Secrets.Mask(strings.Join(words, " ")) })
}

// agentName returns the agent's name on the work board, such as "claude-3fa2-1": the program, a hash, and the
// number of the parallel job. The hash differs between machines and checkouts, whose runs may share a board.
func (r *run) agentName(p program, job int) string {
	given := os.Getenv(board.AgentVariable)
	if given != "" && r.Jobs == 1 {
		return given
	}
	name := cmp.Or(given, strings.TrimSuffix(p.Name(), filepath.Ext(p.Name())))
	if board.CheckAgent(name) != nil {
		name = "agent"
	}
	host, _ := os.Hostname() // without it the name is only less distinct
	return fmt.Sprintf("%.60s-%.4s-%d", name, checksum(host+r.git.Top), job+1)
}
