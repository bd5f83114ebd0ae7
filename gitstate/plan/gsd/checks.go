package gsd

import (
	"io/fs"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

func (g *project) Checks(p plan.Plan) ([]string, error) {
	if p.File == "" {
		return nil, nil
	}
	content, err := fs.ReadFile(g.source.Planning, p.Path())
	if err != nil {
		return nil, err
	}
	return automatedCommands(string(textfile.UTF8(content))), nil
}

var automatedTag = lazyregexp.New(`(?i)<(/?)automated(?:\s[^<>]*)?>`)

// automatedCommands returns the commands in a plan's <automated> elements.
func automatedCommands(text string) []string {
	var commands []string
	start := -1
	for _, tag := range automatedTag().FindAllStringSubmatchIndex(text, -1) {
		if closes := tag[3] > tag[2]; !closes {
			start = tag[1] // an earlier one that is never closed is prose
		} else if start >= 0 {
			// GSD writes MISSING where a test is yet to be made.
			if command := unwrap(text[start:tag[0]]); command != "" && !strings.HasPrefix(command, "MISSING") {
				commands = append(commands, command)
			}
			start = -1
		}
	}
	return commands
}

// unwrap takes a command out of the XML and markdown that planners put around it.
func unwrap(text string) string {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	if data, ok := strings.CutPrefix(text, "<![CDATA["); ok {
		return strings.TrimSpace(strings.TrimSuffix(data, "]]>"))
	}
	if strings.HasPrefix(text, "```") {
		_, text, _ = strings.Cut(strings.TrimSuffix(text, "```"), "\n")
	} else if strings.Count(text, "`") == 2 && strings.HasPrefix(text, "`") && strings.HasSuffix(text, "`") {
		text = strings.Trim(text, "`")
	}
	return strings.TrimSpace(strings.NewReplacer("&amp;", "&", "&lt;", "<", "&gt;", ">", "&quot;", `"`, "&apos;", "'").Replace(text))
}
