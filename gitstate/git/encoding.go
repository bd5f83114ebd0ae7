package git

import (
	"fmt"
	"strings"
	"unicode"
)

const (
	commitEncoding = "i18n.commitEncoding"
	utf8Name       = "UTF-8"
)

// isPlainASCII reports whether text has the same bytes in every encoding that git allows. The
// escape character rules that out, since ISO 2022 uses it to switch alphabets.
func isPlainASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || r == '\x1b' })
}

// messageIn has git convert a commit's message to an encoding.
func (r *Repo) messageIn(encoding string, id ID) (string, error) {
	return r.run("--no-replace-objects", "rev-list", "--no-walk", "--no-commit-header", "--encoding="+encoding, "--format=%B", string(id), "--")
}

// encode converts a line from UTF-8 to the user's i18n.commitEncoding. Git converts only
// commit messages, so the line is put in a throwaway commit and read back.
func (r *Repo) encode(line string) (string, error) {
	encoding := r.Config(commitEncoding)
	if encoding == "" || strings.EqualFold(encoding, utf8Name) || strings.EqualFold(encoding, "utf8") || isPlainASCII(line) {
		return line, nil
	}
	id, err := r.CommitFile("", "empty", nil, line)
	if err != nil {
		return "", err
	}
	encoded, err := r.messageIn(encoding, id)
	if err != nil {
		return "", err
	}
	encoded = strings.TrimSuffix(encoded, "\n")
	if encoded == line {
		return "", fmt.Errorf("%q cannot be written in %s, which is your %s; reword it", line, encoding, commitEncoding)
	}
	return encoded, nil
}
