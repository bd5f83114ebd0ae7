package plan

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/gsd-state/gsd-state/markdown"
)

// maxTitle keeps a title, its plan's id and a few words on one short line.
const maxTitle = 100

// Facts are kept as text in the Cache. None holds a control character.
const (
	fileSeparator  = "\x1e"
	fieldSeparator = "\x1f"
	itemSeparator  = "\x1d"
)

// facts is all that we need of a plan's or a summary's content.
type facts struct {
	status    string
	wave      int
	dependsOn []string
	objective string
	// invalid says where and why the frontmatter is not YAML.
	invalid string
}

func readFacts(content []byte) facts {
	front := markdown.ParseFrontmatter(content)
	f := facts{status: firstWord(front.Value("status")), wave: 1, objective: objective(content)}
	if wave, err := strconv.Atoi(firstWord(front.Value("wave"))); err == nil {
		f.wave = wave
	}
	for _, dependency := range front.List("depends_on") {
		if dependency = markdown.OneLine(dependency); dependency != "" {
			f.dependsOn = append(f.dependsOn, dependency)
		}
	}
	if front.Invalid != "" {
		f.invalid = strconv.Itoa(front.InvalidLine+1) + ": " + markdown.OneLine(front.Invalid)
	}
	return f
}

func firstWord(text string) string {
	text = strings.ToLower(text)
	return text[:len(text)-len(strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyz0123456789_"))]
}

// objective returns the first sentence of a plan's <objective>.
func objective(content []byte) string {
	_, text, ok := bytes.Cut(content, []byte("<objective>"))
	if !ok {
		_, text, _ = bytes.Cut(content, []byte("<OBJECTIVE>"))
	}
	text = bytes.TrimLeft(text, " \t\r\n#")
	paragraph := strings.ReplaceAll(string(text[:min(len(text), 10*maxTitle)]), "\r\n", "\n")
	for _, end := range []string{"</objective>", "</OBJECTIVE>", "\n\n", "\nPurpose:", ". ", ".\n"} {
		paragraph, _, _ = strings.Cut(paragraph, end)
	}
	return tidyTitle(strings.TrimSuffix(strings.TrimSpace(paragraph), "."))
}

func tidyTitle(title string) string {
	return markdown.Shorten(markdown.OneLine(strings.ReplaceAll(title, "**", "")), maxTitle)
}

func (f facts) encode() string {
	return strings.Join([]string{f.status, strconv.Itoa(f.wave), strings.Join(f.dependsOn, itemSeparator), f.objective, f.invalid}, fieldSeparator)
}

func decodeFacts(text string) facts {
	next := func() (field string) {
		field, text, _ = strings.Cut(text, fieldSeparator)
		return field
	}
	f := facts{status: next()}
	f.wave, _ = strconv.Atoi(next())
	if list := next(); list != "" {
		f.dependsOn = strings.Split(list, itemSeparator)
	}
	f.objective, f.invalid = next(), next()
	return f
}

// completes reports whether a summary with these facts completes its plan.
func (f facts) completes() bool {
	switch f.status {
	case "blocked", "failed", "halted", "partial":
		return false
	}
	return true
}

// An Invalid is a file whose frontmatter is not YAML.
type Invalid struct {
	Path string
	Line int
	Why  string
}

func invalidAt(path, fact string) Invalid {
	where, why, _ := strings.Cut(fact, ": ")
	line, _ := strconv.Atoi(where)
	return Invalid{path, line, why}
}
