//go:build interop

package main

import (
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// typist starts the shell $1 on a terminal and types the file $2 into it. It
// waits for the prompt: before that the terminal would take the keys itself.
const typist = `
zmodload zsh/zpty
zpty shell "env PS1='ready> ' TERM=xterm $1"
while IFS= read -r line; do
	zpty -r shell screen '*ready> *'
	zpty -w shell $line
done <$2
while zpty -r shell screen; do :; done
`

func TestCompletionInRealShells(t *testing.T) {
	lines := [][2]string{
		{"ver", "version"},
		{"setup cl", "setup claude"},
		{"help set", "help setup"},
		{"setup agents --rem", "setup agents --remove"},
		{"setup agents NOT", "setup agents NOTES.md"},
		{"completion z", "completion zsh"},
		{"completion NOT", "completion NOT"},
		{"-C su", "-C sub/"}, // not the file "summary", which only fish offers too,
		{"-C sub ver", "-C sub version"},
		{"report --html=NOT", "report --html=NOTES.md"},
		{"validate --format gi", "validate --format github"},
		{"validate --format=gi", "validate --format=github"},
		{"commit --outcome fa", "commit --outcome failure"},
		{"commit --outcome=fa", "commit --outcome=failure"},
		{"commit -m x NOT", "commit -m x NOTES.md"},
		{"work cla", "work claim"},
	}
	newRepo := func(t *testing.T) *testenv.Repo {
		repo := testenv.NewRepo(t).WithPrograms()
		repo.Write("NOTES.md", "")
		repo.Write("sub/file", "")
		repo.Write("summary", "")
		return repo
	}
	for name, shell := range map[string]struct{ command, setup string }{
		"bash":      {"bash --norc", `. /usr/share/bash-completion/bash_completion; eval "$(gsd-state completion bash)"`},
		"zsh":       {"zsh -f", `bindkey -e; autoload compinit; compinit -uD; eval "$(gsd-state completion zsh)"`},
		"zsh fpath": {"zsh -f", `bindkey -e; mkdir .f; gsd-state completion zsh >.f/_gsd-state; fpath=(.f $fpath); autoload compinit; compinit -uD`},
	} {
		t.Run(name, func(t *testing.T) {
			repo := newRepo(t)
			keys := []string{shell.setup}
			for _, line := range lines {
				// Tab, and then Ctrl-A to put an echo before what the line has become.
				keys = append(keys, "gsd-state "+line[0]+"\t\x01echo >>.got ")
			}
			repo.Write(".keys", strings.Join(append(keys, "exit\n"), "\n"))
			repo.Run("timeout", "20", "zsh", "-fc", typist, "zsh", shell.command, ".keys")
			got := strings.Split(repo.Read(".got"), "\n")
			for i, line := range lines {
				if i >= len(got) || strings.TrimSuffix(got[i], "/") != strings.TrimSuffix("gsd-state "+line[1], "/") {
					t.Errorf("%q should become %q; the lines became %q", line[0], line[1], got)
				}
			}
		})
	}
	t.Run("fish", func(t *testing.T) {
		repo := newRepo(t)
		for _, line := range lines {
			offers := repo.Run("fish", "--no-config", "-c", `gsd-state completion fish | source; complete -C "gsd-state $argv"`, "--", line[0])
			got, _, _ := strings.Cut(strings.TrimSuffix(offers, "\nsummary"), "\t")
			if want := line[1][strings.LastIndexByte(line[1], ' ')+1:]; line[0] == line[1] && got != "" || line[0] != line[1] && got != want {
				t.Errorf("%q offers %q, want %q", line[0], offers, want)
			}
		}
	})
}
