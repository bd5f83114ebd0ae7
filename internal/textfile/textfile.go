// Package textfile decodes a file to UTF-8 text, and saves edited text in the file's original encoding and line
// endings.
package textfile

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// The largest text that is read. Parsing costs memory for each line as well as
// for each byte, so both are bounded.
const (
	MaxSize  = 16 << 20
	MaxLines = 250_000
)

// ErrTooLarge is wrapped by the error of a reader that refuses a file for its size.
var ErrTooLarge = errors.New("too large")

// An Error says why a file cannot be read as text, and what to do about it. Its
// message is meant to follow the file's name and a colon.
type Error struct{ What, Fix string }

func (e *Error) Error() string { return e.What + "; " + e.Fix }

const moveOldText = "move old text to another file"

var (
	cr   = []byte("\r")
	lf   = []byte("\n")
	crlf = []byte("\r\n")
)

// Decode returns a file's text for reading: UTF-8 with no byte order mark, whose lines end in
// LF or CRLF and whose no-break spaces are spaces. Its error is an *Error.
func Decode(file []byte) ([]byte, error) {
	text, _, err := decode(file)
	return Spaces(text), err
}

// Spaces returns text with a space in place of each no-break space.
func Spaces[T string | []byte](text T) T {
	if !HasNoBreakSpace([]byte(text)) {
		return text
	}
	spaced := string(text)
	for _, space := range NoBreakSpaces {
		spaced = strings.ReplaceAll(spaced, string(space), " ")
	}
	return T(spaced)
}

// HasNoBreakSpace reports whether a text has one of the NoBreakSpaces.
func HasNoBreakSpace(text []byte) bool {
	// On a large text this is far quicker than bytes.ContainsAny.
	return strings.ContainsFunc(NoBreakSpaces, func(space rune) bool { return bytes.ContainsRune(text, space) })
}

// EndsLinesInCR reports whether most lines end in CR alone. A few stray CRs, as in pasted terminal output, do not
// count as line ends.
func EndsLinesInCR(text []byte) bool {
	returns := bytes.Count(text, cr)
	return returns > 0 && returns-bytes.Count(text, crlf) > bytes.Count(text, lf)
}

// NoBreakSpaces are Unicode's no-break space, narrow no-break space and figure space.
const NoBreakSpaces = "\u00a0\u202f\u2007"

// Rewrite decodes a file, passes the text to edit, and returns the result in the file's own encoding and line
// ends. Unlike Decode it keeps no-break spaces. It refuses a file that decoding and encoding would alter, so no
// byte outside the edit ever changes.
func Rewrite(file []byte, edit func(text []byte) ([]byte, error)) ([]byte, error) {
	text, endsInCR, err := decode(file)
	if err != nil {
		return nil, err
	}
	edited, err := edit(text)
	switch {
	case err != nil:
		return nil, err
	case bytes.Equal(edited, text):
		return file, nil
	case !bytes.Equal(encode(text, file, endsInCR), file):
		return nil, &Error{"its line ends are mixed with lone CRs, or its UTF-16 is damaged", "save it as UTF-8 with LF or CRLF"}
	}
	return encode(edited, file, endsInCR), nil
}

func decode(file []byte) (text []byte, endsInCR bool, err error) {
	if len(file) == 0 {
		return file, false, nil
	}
	if len(file) > MaxSize {
		return nil, false, &Error{fmt.Sprintf("it has %d bytes, over the limit of %d MB", len(file), MaxSize>>20), moveOldText}
	}
	text = UTF8(file)
	if bytes.IndexByte(text, 0) >= 0 {
		return nil, false, &Error{"it has NUL bytes, so it is damaged, or UTF-16 with no byte order mark", "save it as UTF-8"}
	}
	endsInCR = EndsLinesInCR(text)
	if endsInCR {
		text = bytes.ReplaceAll(bytes.ReplaceAll(text, crlf, lf), cr, lf)
	}
	if lines := CountLines(text); lines > MaxLines {
		return nil, false, &Error{fmt.Sprintf("it has %d lines, over the limit of %d", lines, MaxLines), moveOldText}
	}
	return text, endsInCR, nil
}

// CountLines counts the line ends of a text.
func CountLines(text []byte) int {
	if EndsLinesInCR(text) {
		return bytes.Count(text, cr) + bytes.Count(text, lf) - bytes.Count(text, crlf)
	}
	return bytes.Count(text, lf)
}

// UTF8 converts a file to UTF-8 according to its byte order mark, and drops the mark. Line ends are unchanged.
func UTF8(file []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), file) // invalid input becomes U+FFFD, not an error
	return text
}

// encode gives text the encoding and byte order mark of the original file, and CR line ends if endsInCR is set.
func encode(text, original []byte, endsInCR bool) []byte {
	if endsInCR {
		text = bytes.ReplaceAll(text, lf, cr)
	}
	var encoder transform.Transformer
	switch {
	case bytes.HasPrefix(original, []byte("\xff\xfe")):
		encoder = unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder()
	case bytes.HasPrefix(original, []byte("\xfe\xff")):
		encoder = unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder()
	case bytes.HasPrefix(original, []byte("\uFEFF")):
		return append([]byte("\uFEFF"), text...)
	default:
		return text
	}
	encoded, _, _ := transform.Bytes(encoder, text) // UTF-16 can hold any text
	return encoded
}
