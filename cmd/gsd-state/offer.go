package main

import (
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// An offer is what may stand at the cursor. All of it is read off the commands:
// their names, their flags, and the placeholders of their usage lines.
type offer struct {
	kind offerKind
	// words may each have a description, after a tab.
	words []string
}

type offerKind string

const (
	offerWords       offerKind = "words"
	offerFiles       offerKind = "files"
	offerDirectories offerKind = "directories"
)

// completeLine completes the word current, which follows the words before.
func completeLine(before []string, current string) offer {
	for len(before) > 0 && strings.HasPrefix(before[0], "-C") {
		switch {
		case before[0] != "-C":
			before = before[1:]
		case len(before) == 1:
			return offer{kind: offerDirectories}
		default:
			before = before[2:]
		}
	}
	next := rootCommand().offer(before, current)
	if len(before) == 0 && strings.HasPrefix(current, "-") {
		next.words = append(next.words, "--version\tPrint the version", "-C\tRun in another directory")
	}
	next.words = slices.DeleteFunc(next.words, func(word string) bool { return !strings.HasPrefix(word, current) })
	return next
}

const helpOffer = "--help\tShow the help, with an example"

func (c command) offer(before []string, current string) offer {
	switch {
	case c.sub == nil:
		return c.offerArgument(before, current)
	case len(before) == 0 && strings.HasPrefix(current, "-"):
		return offer{offerWords, []string{helpOffer}}
	case len(before) == 0:
		next := offer{kind: offerWords}
		for _, sub := range c.visible() {
			next.words = append(next.words, sub.name+"\t"+sub.summary)
		}
		return next
	case before[0] == "help":
		return c.offer(before[1:], current)
	}
	if sub, ok := c.find(before[0]); ok {
		return sub.offer(before[1:], current)
	}
	return offer{kind: offerWords}
}

func (c command) offerArgument(before []string, current string) offer {
	options, placeholders := c.syntax()
	valueOf := func(word string) string {
		for _, o := range options {
			if word == o.long || word == o.short {
				return o.placeholder
			}
		}
		return ""
	}

	given := 0
	for i := 0; i < len(before); i++ {
		switch word := before[i]; {
		case word == "--":
			return offer{kind: offerFiles}
		case valueOf(word) != "" && i == len(before)-1:
			return offerFor(valueOf(word), "")
		case valueOf(word) != "":
			i++
		case !strings.HasPrefix(word, "-"):
			given++
		}
	}

	switch name, _, hasValue := strings.Cut(current, "="); {
	case hasValue && strings.HasPrefix(name, "--"):
		return offerFor(valueOf(name), name+"=")
	case strings.HasPrefix(current, "-"):
		next := offer{kind: offerWords}
		for _, o := range options {
			next.words = append(next.words, strings.TrimSpace(o.long+"\t"+o.usage))
		}
		next.words = append(next.words, helpOffer)
		return next
	case c.verbatim:
		return offer{kind: offerFiles}
	case given >= c.maxArgs || len(placeholders) == 0:
		return offer{kind: offerWords}
	}
	return offerFor(placeholders[min(given, len(placeholders)-1)], "")
}

// offerFor returns what a placeholder of a usage line stands for.
func offerFor(placeholder, prefix string) offer {
	placeholder = strings.TrimRight(placeholder, ".…")
	switch upper := strings.ToUpper(placeholder); {
	case upper == "FILE":
		return offer{kind: offerFiles}
	case strings.HasSuffix(upper, "DIR"):
		return offer{kind: offerDirectories}
	case upper == "OUTCOME":
		placeholder = "success|failure|retry|skipped|aborted"
	}
	next := offer{kind: offerWords}
	if strings.Contains(placeholder, "|") {
		for word := range strings.SplitSeq(placeholder, "|") {
			next.words = append(next.words, prefix+word)
		}
	}
	return next
}

// An option is a flag as it is typed. It takes a value if it has a placeholder.
type option struct{ long, short, placeholder, usage string }

// syntax returns the command's flags, and the placeholders of its other arguments.
func (c command) syntax() (options []option, placeholders []string) {
	flags, _ := c.flags()
	flags.VisitAll(func(flag *pflag.Flag) {
		placeholder, usage := pflag.UnquoteUsage(flag)
		if flag.NoOptDefVal != "" {
			placeholder = ""
		}
		if !flag.Hidden {
			usage, _, _ = strings.Cut(usage, "\n")
			options = append(options, option{"--" + flag.Name, "-" + flag.Shorthand, placeholder, usage})
		}
	})

	words := strings.Fields(c.args)
	for i := 0; i < len(words); i++ {
		word := strings.Trim(words[i], "[]()")
		if word == "|" || word == "--" {
			continue
		}
		if !strings.HasPrefix(word, "-") {
			placeholders = append(placeholders, word)
			continue
		}
		at := slices.IndexFunc(options, func(o option) bool { return word == o.long || word == o.short })
		valueFollows := i+1 < len(words) && !strings.HasSuffix(words[i], "]") && !strings.ContainsAny(words[i+1][:1], "-[|")
		if at < 0 {
			// A verbatim command's flags stand only in its usage line.
			at, options = len(options), append(options, option{long: word})
		} else if options[at].placeholder == "" {
			continue
		}
		if valueFollows {
			i++
			if value := strings.Trim(words[i], "[]()"); !strings.Contains(options[at].placeholder, "|") {
				options[at].placeholder = value
			}
		}
	}
	return options, placeholders
}
