// Package lazyregexp compiles a regular expression at its first use, so that
// hooks start quickly.
package lazyregexp

import (
	"regexp"
	"sync"
)

// New returns a function that gives the compiled expression.
func New(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}
