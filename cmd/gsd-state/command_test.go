package main

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// eachCommand visits every visible command, with the words that call it.
func eachCommand(c command, words []string, visit func(c command, words []string)) {
	visit(c, words)
	for _, sub := range c.visible() {
		eachCommand(sub, append(slices.Clone(words), sub.name), visit)
	}
}

func TestEveryHelpShowsAnExample(t *testing.T) {
	program := filepath.Join(testenv.BinDir(t), programName)
	eachCommand(rootCommand(), nil, func(_ command, words []string) {
		out, err := exec.Command(program, append(slices.Clone(words), "--help")...).Output()
		_, example, _ := strings.Cut(string(out), "\nexample:\n")
		if call := strings.Join(append([]string{programName}, words...), " "); err != nil || !strings.Contains(example, call) {
			t.Errorf("%s --help shows no example of the command (%v):\n%s", call, err, out)
		}
	})
}

func offered(next offer) string {
	words := []string{string(next.kind)}
	for _, word := range next.words {
		word, _, _ = strings.Cut(word, "\t")
		words = append(words, word)
	}
	return strings.Join(words, " ") + " "
}

func TestEveryCommandAndFlagIsOffered(t *testing.T) {
	eachCommand(rootCommand(), nil, func(c command, words []string) {
		for _, sub := range c.sub {
			if got := offered(completeLine(words, "")); strings.Contains(got, " "+sub.name+" ") == sub.hidden {
				t.Errorf("%v offers %s; %s is hidden: %t", words, got, sub.name, sub.hidden)
			}
		}
		flags, _ := c.flags()
		flags.VisitAll(func(flag *pflag.Flag) {
			if got := offered(completeLine(words, "--")); strings.Contains(got, " --"+flag.Name+" ") == flag.Hidden {
				t.Errorf("%v offers %s; --%s is hidden: %t", words, got, flag.Name, flag.Hidden)
			}
		})
	})
}

func TestOffersFollowTheUsageLine(t *testing.T) {
	parsed := command{
		args:    "OUTCOME [--all | --rev R | FILE...] [--format a|b] [-m WHY]",
		maxArgs: unlimited,
		define: func(flags *pflag.FlagSet) action {
			flags.Bool("all", false, "")
			flags.String("rev", "", "")
			flags.String("format", "", "")
			flags.StringP("message", "m", "", "")
			flags.String("in", "", "look in `SESSION_DIR`")
			return nil
		},
	}
	verbatim := command{args: "[--outcome OUTCOME] [ARGUMENTS]", verbatim: true}
	const outcomes = "words success failure retry skipped aborted"
	for _, test := range []struct {
		command    command
		line, want string
	}{
		{parsed, "", outcomes},
		{parsed, "--all -m why ", outcomes},
		{parsed, "retry ", "files"},
		{parsed, "retry a b ", "files"},
		{parsed, "--rev ", "words"},
		{parsed, "--format ", "words a b"},
		{parsed, "--format=", "words --format=a --format=b"},
		{parsed, "--in ", "directories"},
		{parsed, "-", "words --all --rev --format --message --in --help"},
		{verbatim, "-", "words --outcome --help"},
		{verbatim, "--outcome ", outcomes},
		{verbatim, "--outcome retry ", "files"},
	} {
		words := strings.Split(test.line, " ")
		if got := offered(test.command.offer(words[:len(words)-1], words[len(words)-1])); got != test.want+" " {
			t.Errorf("%q offers %s, want %s", test.line, got, test.want)
		}
	}
}

func TestNearest(t *testing.T) {
	names := []string{"init", "install", "uninstall", "status", "sync", "record", "report", "tag"}
	for typed, want := range map[string]string{
		"stauts": "status", "STATUS": "status", "snyc": "sync", "instal": "install", "unistall": "uninstall",
		"in": "init install", "repord": "record report", "tags": "tag", "x": "", "": "", "frobnicate": "",
	} {
		if got := strings.Join(nearest(typed, names), " "); got != want {
			t.Errorf("%q suggests %q, want %q", typed, got, want)
		}
	}
}
