package commits

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"maps"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// A site is a working tree, with a git process that reads its objects.
type site struct {
	*testenv.Repo
	// executor is set for a GSD executor's worktree, where the hooks hold back.
	executor bool

	ask     io.Writer
	answers *bufio.Reader
	objects map[string][]byte
}

func openSite(repo *testenv.Repo) *site {
	cmd := repo.Command("git", "cat-file", "--batch")
	ask, _ := cmd.StdinPipe()
	answers, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		repo.TB.Fatal(err)
	}
	repo.TB.Cleanup(func() {
		_ = ask.Close()
		_ = cmd.Wait()
	})
	return &site{Repo: repo, ask: ask, answers: bufio.NewReader(answers), objects: map[string][]byte{}}
}

func (s *site) object(id string) []byte {
	if content, ok := s.objects[id]; ok {
		return content
	}
	fmt.Fprintln(s.ask, id)
	var kind string
	var size int
	if _, err := fmt.Fscanln(s.answers, &id, &kind, &size); err != nil {
		s.TB.Fatalf("cannot read %s: %v", id, err)
	}
	content := make([]byte, size+1)
	if _, err := io.ReadFull(s.answers, content); err != nil {
		s.TB.Fatal(err)
	}
	s.objects[id] = content[:size]
	return content[:size]
}

func (s *site) readTree(id, prefix string, into files) {
	for rest := s.object(id); len(rest) > 0; rest = rest[len(id)/2:] {
		var entry []byte
		entry, rest, _ = bytes.Cut(rest, []byte{0})
		mode, name, _ := strings.Cut(string(entry), " ")
		if child := fmt.Sprintf("%x", rest[:len(id)/2]); mode == "40000" {
			s.readTree(child, prefix+name+"/", into)
		} else {
			into[modelPath(prefix+name)] = string(s.object(child))
		}
	}
}

type commit struct {
	id, message string
	time        int64
	parents     []*commit
	files       files
	// model is nil until the model has learnt of the commit.
	*model
}

func (c *commit) subject() string {
	subject, _, _ := strings.Cut(c.message, "\n")
	return subject
}

// parent returns the first parent, which for the root is an empty commit.
func (c *commit) parent() *commit {
	if len(c.parents) == 0 {
		return &commit{model: &model{}}
	}
	return c.parents[0]
}

func (c *commit) reaches(other *commit) bool {
	seen := map[*commit]bool{}
	for queue := []*commit{c}; len(queue) > 0; queue = queue[1:] {
		if !seen[queue[0]] {
			seen[queue[0]] = true
			queue = append(queue, queue[0].parents...)
		}
	}
	return seen[other]
}

func (w *world) commitAt(id string) *commit {
	if c := w.commits[id]; c != nil {
		return c
	}
	header, message, _ := strings.Cut(string(w.object(id)), "\n\n")
	c := &commit{id: id, message: message, files: files{}}
	for line := range strings.Lines(header) {
		switch words := strings.Fields(line); words[0] {
		case "tree":
			w.readTree(words[1], "", c.files)
		case "parent":
			c.parents = append(c.parents, w.commitAt(words[1]))
		case "author":
			c.time, _ = strconv.ParseInt(words[len(words)-2], 10, 64)
		}
	}
	w.commits[id] = c
	return c
}

// list runs a git command that prints commits.
func (w *world) list(args ...string) []*commit {
	var commits []*commit
	for id := range strings.FieldsSeq(w.Git(args...)) {
		commits = append(commits, w.commitAt(id))
	}
	return commits
}

type status struct {
	head           *commit
	branch         string
	index, working files
	// changed are the paths that git lists; unmerged has a conflict's code.
	changed  []string
	unmerged map[string]string
}

func (w *world) status() status {
	s := status{unmerged: map[string]string{}}
	for line := range strings.Lines(w.Git("status", "--porcelain=v2", "--branch", "--no-renames", "--untracked-files=all")) {
		words := strings.Fields(line)
		last := modelPath(words[len(words)-1])
		switch {
		case words[1] == "branch.oid":
			s.head = w.commitAt(last)
			s.index, s.working = maps.Clone(s.head.files), maps.Clone(s.head.files)
		case words[1] == "branch.head":
			s.branch = last
		case words[0] == "u":
			s.unmerged[last] = words[1]
		case words[0] == "1" && strings.Trim(words[7], "0") == "":
			delete(s.index, last)
		case words[0] == "1":
			s.index[last] = string(w.object(words[7]))
		}
		if words[0] != "#" {
			s.changed = append(s.changed, last)
			if s.working[last] = w.Read(last); s.working[last] == "" {
				delete(s.working, last)
			}
		}
	}
	return s
}
