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

// isPlainASCII reports whether text reads the same in every encoding that git
// allows. ISO 2022 spells other alphabets in ASCII, after an escape.
func isPlainASCII(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || r == '\x1b' })
}

// messageIn has git convert a commit's message to an encoding.
func (r *Repo) messageIn(encoding string, id ID) (string, error) {
	return r.run("--no-replace-objects", "rev-list", "--no-walk", "--no-commit-header", "--encoding="+encoding, "--format=%B", string(id), "--")
}

// encode converts one line of ours to the encoding in which the user commits.
// Git converts nothing but messages, so it is given a commit that no ref holds.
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
	encoded = strings.TrimSuffix(encoded, "\n")
	if err == nil && encoded == line {
		err = fmt.Errorf("%q cannot be written in %s, which is your %s; reword it", line, encoding, commitEncoding)
	}
	return encoded, err
}
