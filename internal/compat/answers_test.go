package compat

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rogpeppe/go-internal/txtar"
)

// questions are the command lines whose answers are recorded, by story. Readers
// print what the release stored, so their values must stay. The others run after
// them, in order, and only their keys and exit status must stay.
var questions = map[string]struct{ readers, others []string }{
	"phases": {[]string{"history --all --json", "work list --json", "memory get --agent agent-1 --json", "wave status --json"}, aboutPhases},
	"lists": {
		[]string{"history --all --json", "work list --json"},
		[]string{"status --json", "resume --json", "report --json", "compare --json HEAD~3", "run --dry-run", "catch-up --json", "sync --check"},
	},
}

var aboutPhases = []string{
	"status --json",
	"resume --json",
	"report --json --since 2026-01-01",
	"validate --strict --format json",
	"validate --format json .git/index",
	"sync --check",
	"section list --json .planning/ROADMAP.md",
	"work add Test --json",
	"work claim auth --agent agent-2 --json",
	"work release auth --agent agent-1 --json",
	"work claim --next --agent agent-1 --json",
	"work claim docs --agent agent-2 --json",
	"work complete docs --agent agent-2 --json",
	"wave resume --json",
	"wave start B-1 --json",
	"wave unblock A-2 --json",
	"wave complete A-2 --json",
	"wave verify A-2 --json",
	"wave validate",
	"record wrong",
	"status --wrong",
}

func TestAnswersOnPhasesStay(t *testing.T) { eachRelease(t, "phases", answersStay) }

func TestAnswersOnListsStay(t *testing.T) { eachRelease(t, "lists", answersStay) }

// answersStay lets today's programs say more than the release did, never less.
func answersStay(t *testing.T, r recording) {
	today := map[string][]string{}
	for _, answer := range answers(t, r.open(t), r.story()).Files {
		today[answer.Name] = strings.Split(string(answer.Data), "\n")
	}
	for _, answer := range txtar.Parse(readFile(t, r.answers())).Files {
		for fact := range strings.SplitSeq(string(answer.Data), "\n") {
			if !slices.Contains(today[answer.Name], fact) {
				t.Errorf("%s: the release had %s", answer.Name, fact)
			}
		}
	}
}

// answers lists the promised facts of each answer, one on a line.
func answers(t *testing.T, c clone, story string) *txtar.Archive {
	var all txtar.Archive
	add := func(name string, facts []string) {
		slices.Sort(facts)
		all.Files = append(all.Files, txtar.File{Name: name, Data: []byte(strings.Join(slices.Compact(facts), "\n") + "\n")})
	}
	if story == "phases" { // once for a release is enough
		add("commands and flags", usage(t, c, nil))
		add("MCP tools", tools(t, c))
	}
	asked := questions[story]
	for _, line := range slices.Concat(asked.readers, asked.others) {
		cmd := c.program("gsd-state", strings.Fields(line)...)
		out, _ := cmd.Output()
		facts := []string{fmt.Sprint("exit status ", cmd.ProcessState.ExitCode())}
		var value any
		if json.Unmarshal(out, &value) == nil {
			facts = append(facts, flatten("", value, slices.Contains(asked.readers, line))...)
		}
		add(line, facts)
	}
	return &all
}

var (
	commandLine = regexp.MustCompile(`(?m)^  ([a-z-]+)  +[A-Z]`)
	flagLine    = regexp.MustCompile(`(?m)^ {2,6}(?:(-\w), )?(--[\w-]+)( \S)?`)
)

// usage reads a command's help, and that of each command below it.
func usage(t *testing.T, c clone, command []string) []string {
	help, err := c.program("gsd-state", slices.Concat(command, []string{"--help"})...).Output()
	check(t, err)
	name := strings.Join(slices.Concat([]string{"gsd-state"}, command), " ")
	facts := []string{name}
	for _, flag := range flagLine.FindAllStringSubmatch(string(help), -1) {
		value := ""
		if flag[3] != "" {
			value = " VALUE"
		}
		facts = append(facts, name+" "+flag[2]+value)
		if flag[1] != "" {
			facts = append(facts, name+" "+flag[1]+value)
		}
	}
	for _, sub := range commandLine.FindAllStringSubmatch(string(help), -1) {
		facts = append(facts, usage(t, c, append(slices.Clip(command), sub[1]))...)
	}
	return facts
}

// tools lists the MCP server's tools, with their arguments.
func tools(t *testing.T, c clone) (facts []string) {
	transport := &mcp.CommandTransport{Command: c.program("gsd-state-mcp", "--agent", "agent-1")}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, nil)
	check(t, err)
	for tool, err := range session.Tools(t.Context(), nil) {
		check(t, err)
		facts = append(facts, tool.Name)
		arguments, _ := tool.InputSchema.(map[string]any)["properties"].(map[string]any)
		for name := range arguments {
			facts = append(facts, tool.Name+" "+name)
		}
	}
	check(t, session.Close())
	return facts
}

// unstored matches the keys whose values are worked out at each run.
var unstored = regexp.MustCompile(`\.(age_seconds|message|progress|path|file|dir)$`)

// flatten lists each value in a JSON value with its path, or only its type.
func flatten(path string, value any, withValues bool) (facts []string) {
	switch value := value.(type) {
	case nil:
		return nil
	case map[string]any:
		for key, member := range value {
			facts = append(facts, flatten(path+"."+key, member, withValues)...)
		}
		return facts
	case []any:
		for i, element := range value {
			index := "[]"
			if withValues {
				index = fmt.Sprintf("[%d]", i)
			}
			facts = append(facts, flatten(path+index, element, withValues)...)
		}
		return append(facts, path+" list")
	}
	if withValues && !unstored.MatchString(path) {
		return []string{fmt.Sprintf("%s = %#v", path, value)}
	}
	return []string{fmt.Sprintf("%s %T", path, value)}
}
