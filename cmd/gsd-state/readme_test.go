package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func TestReadmeExamples(t *testing.T) {
	t.Parallel()
	readme, err := os.ReadFile("../../README.md")
	if err != nil {
		t.Fatal(err)
	}
	_, usage, _ := strings.Cut(string(readme), "## Use it in your project")
	repo := testenv.NewRepo(t).WithPrograms()
	var printed strings.Builder
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(usage, -1) {
		printed.WriteString(repo.Run("sh", "-ec", "exec 2>&1\n"+block[1]) + "\n")
	}
	quoted := regexp.MustCompile("```text\n(.*now )").FindStringSubmatch(usage)[1]
	for _, want := range []string{quoted, "- FAILURE 01-02: tests time out", "SUCCESS  01-01: Write the roadmap"} {
		if !strings.Contains(printed.String(), want) {
			t.Errorf("the examples do not print %q:\n%s", want, printed.String())
		}
	}
	if dirt := repo.Git("status", "--porcelain"); dirt != "" {
		t.Errorf("the examples leave a dirty tree:\n%s", dirt)
	}
}

func TestDemo(t *testing.T) {
	t.Parallel()
	script, err := filepath.Abs("../../scripts/demo.sh")
	if err != nil {
		t.Fatal(err)
	}
	printed := testenv.NewRepo(t).WithPrograms().Run("sh", script)
	if !regexp.MustCompile(`(?s)33% .*the tests fail\n[^\n]*\nProgress: [^\n]* 33% .*FAILURE 01-02.*## Phase 1 Boundary.*66%.*committed nothing.*the check.*all done`).MatchString(printed) {
		t.Errorf("the demo printed:\n%s", printed)
	}
}

// TestManual keeps the links of the manual whole, and every command in it.
func TestManual(t *testing.T) {
	pages, _ := filepath.Glob("../../docs/*.md")
	read := func(path string) string {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Error(err)
		}
		return string(text)
	}
	for _, page := range append(pages, "../../README.md") {
		for _, link := range regexp.MustCompile(`\]\(([\w./-]*)#?([\w-]*)\)`).FindAllStringSubmatch(read(page), -1) {
			target := page
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(page), link[1])
			}
			heading := regexp.MustCompile(`(?mi)^#+ ` + strings.ReplaceAll(link[2], "-", "[ -]") + `$`)
			if text := read(target); link[2] != "" && !heading.MatchString(text) {
				t.Errorf("%s links to a missing heading: %s", page, link[0])
			}
		}
	}
	for _, c := range rootCommand().visible() {
		if !strings.Contains(read("../../docs/commands.md"), "`"+c.name) {
			t.Errorf("docs/commands.md lacks %s", c.name)
		}
	}
}
