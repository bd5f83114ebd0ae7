package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

const commandsPage = "../../docs/commands.md"

func readPage(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Error(err)
	}
	return strings.ReplaceAll(string(text), "\r\n", "\n")
}

func TestManualLinksAreWhole(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	if !slices.Contains(pages, filepath.FromSlash(commandsPage)) {
		t.Fatalf("the manual has only %q", pages)
	}
	for _, page := range append(pages, readme, "../../CHANGELOG.md") {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)#?([\w-]*)\)`).FindAllStringSubmatch(readPage(t, page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			text := readPage(t, target)
			heading := regexp.MustCompile(`(?mi)^#+ ` + strings.ReplaceAll(link[2], "-", "[ -]") + `$`)
			if link[2] != "" && !heading.MatchString(text) {
				t.Errorf("%s links to a missing heading: %s", page, link[0])
			}
		}
	}
}

// TestManual wants each command to have its own heading or table row in the
// reference, and each of its flags to stand there.
func TestManual(t *testing.T) {
	page := readPage(t, commandsPage)
	for _, cmd := range ourCommands(rootCommand()) {
		name := "Commands"
		if cmd.HasParent() {
			name = strings.TrimPrefix(cmd.CommandPath(), programName+" ")
		}
		entry, ok := entryOf(page, name)
		if !ok {
			t.Errorf("docs/commands.md has no heading or table row for %s", name)
			continue
		}
		named := flagName.FindAllString(entry, -1)
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			for _, spelling := range []string{"--" + flag.Name, "-" + flag.Shorthand} {
				if spelling != "-" && !flag.Hidden && !slices.Contains(named, spelling) {
					t.Errorf("docs/commands.md lacks %s under %s", spelling, name)
				}
			}
		})
	}
}

var (
	flagName    = regexp.MustCompile(`\B--?\w[\w-]*`)
	nextHeading = regexp.MustCompile(`(?m)^#+ `)
)

// entryOf returns the text from a command's heading to the next one, or else the
// first table row that starts with the command.
func entryOf(page, name string) (entry string, ok bool) {
	if heading := regexp.MustCompile("(?m)^#+ `?" + name + "`?$").FindStringIndex(page); heading != nil {
		return nextHeading.Split(page[heading[1]:], 2)[0], true
	}
	// The header keeps the tables of JSON keys and of variables out.
	for _, table := range regexp.MustCompile(`(?m)^\| command \|.*\n(\|.*\n)+`).FindAllString(page, -1) {
		if row := regexp.MustCompile("(?m)^\\| `" + name + "[ `].*").FindString(table); row != "" {
			return row, true
		}
	}
	return "", false
}
