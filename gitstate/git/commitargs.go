package git

import (
	"slices"
	"strings"
)

// CommitOptions are the arguments of "git commit" that change what gsd-state does.
type CommitOptions struct {
	NoVerify bool

	amend bool
	// pathsFromFile is set by --pathspec-from-file. That file may be a pipe, which can be read
	// only once.
	pathsFromFile bool
}

// ReadCommitOptions parses arguments as "git commit" does. Short options may be joined, as in
// -anm, and long ones abbreviated. An option's value is never taken for an option.
func ReadCommitOptions(args []string) CommitOptions {
	var o CommitOptions
	for i := 0; i < len(args) && args[i] != "--" && args[i] != "--end-of-options"; i++ {
		takesNext := false
		if long, ok := strings.CutPrefix(args[i], "--"); ok {
			takesNext = o.readLong(long)
		} else if letters, ok := strings.CutPrefix(args[i], "-"); ok {
			takesNext = o.readShort(letters)
		}
		if takesNext {
			i++
		}
	}
	return o
}

// readShort reads joined options, such as "anm" for -a -n -m. It reports whether the last option takes the next
// argument as its value.
func (o *CommitOptions) readShort(letters string) (takesNext bool) {
	for i, letter := range letters {
		switch letter {
		case 'n':
			o.NoVerify = true
		case 'm', 'F', 'C', 'c', 't', 'U':
			return i == len(letters)-1
		case 'S', 'u': // the value of -S or -u is attached, as in -uno, and never the next argument
			return false
		}
	}
	return false
}

// readLong reads a long option, such as "amend" or "message=text". It reports whether the option takes the next
// argument as its value.
func (o *CommitOptions) readLong(option string) (takesNext bool) {
	name, _, joined := strings.Cut(option, "=")
	// Git itself rejects an ambiguous abbreviation, so the first match is good enough.
	is := func(full string) bool { return strings.HasPrefix(full, name) }
	switch {
	case is("no-verify"):
		o.NoVerify = true
	case is("verify"), is("no-no-verify"):
		o.NoVerify = false
	case is("amend"):
		o.amend = true
	case is("no-amend"):
		o.amend = false
	case is("pathspec-from-file"):
		o.pathsFromFile = true
	}
	return !joined && slices.ContainsFunc([]string{
		"author", "cleanup", "date", "file", "fixup", "inter-hunk-context", "message", "pathspec-from-file",
		"reedit-message", "reuse-message", "squash", "template", "trailer", "unified",
	}, is)
}
