// Package secret keeps passwords, keys and tokens out of what gets published.
package secret

import (
	"bytes"
	"cmp"
	"net/url"
	"os"
	"slices"
	"strings"
)

// Secrets are the private values of an environment and of .env files. They are safe for
// concurrent use. A nil *Secrets has no values.
type Secrets struct {
	// private are the values that Mask hides, longest first, since one may contain another.
	private []string
	// certain are the secrets too unusual to appear by chance, which Find searches for.
	certain []Variable
}

// A Variable is a name and a value. One name may have several values, as in .env.development and .env.production.
type Variable struct{ Name, Value string }

// New collects the values of secret-looking variables and of .env files. It skips a file that it cannot read.
func New(environ []string, envFiles []string) *Secrets {
	s := &Secrets{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		s.add(Variable{name, value})
	}
	for _, v := range readEnvFiles(envFiles) {
		s.add(v)
		if isPrivateSetting(v.Value) {
			s.private = append(s.private, v.Value)
		}
	}
	slices.SortFunc(s.private, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	s.private = slices.Compact(s.private)
	return s
}

// InCheckout collects the secrets of this process's environment and of the .env files at the top of a working
// tree. A value that is also in a sample file, such as .env.example, is left out.
func InCheckout(top string) *Secrets {
	files, examples := envFilesIn(top)
	s := New(os.Environ(), files)
	for _, example := range readEnvFiles(examples) {
		shown := append(urlPasswords(example.Value), example.Value)
		s.private = slices.DeleteFunc(s.private, func(value string) bool { return slices.Contains(shown, value) })
		s.certain = slices.DeleteFunc(s.certain, func(v Variable) bool { return slices.Contains(shown, v.Value) })
	}
	return s
}

func (s *Secrets) add(v Variable) {
	values := urlPasswords(v.Value)
	if len(values) == 0 && isSecret(v.Name, v.Value) {
		values = lines(v.Value)
	}
	for _, value := range values {
		if len(value) < shortestMasked || isOrdinary(value) {
			continue
		}
		s.private = append(s.private, value)
		if isUnmistakable(value) {
			s.certain = append(s.certain, Variable{v.Name, value})
		}
	}
}

// urlPasswords returns the passwords of the URLs in a text, as written and decoded.
func urlPasswords(text string) []string {
	var passwords []string
	for _, match := range urlPassword().FindAllStringSubmatch(text, -1) {
		passwords = append(passwords, match[1])
		if decoded, err := url.PathUnescape(match[1]); err == nil && decoded != match[1] {
			passwords = append(passwords, decoded)
		}
	}
	return passwords
}

// lines returns a value, and also its lines if it has several, as a PEM key does. Lines such
// as "-----BEGIN" are left out, since every key has them.
func lines(value string) []string {
	parts := strings.Split(strings.ReplaceAll(strings.TrimSpace(value), `\n`, "\n"), "\n")
	if len(parts) == 1 {
		return parts
	}
	own := []string{value}
	for _, part := range parts {
		if looksRandom(part) {
			own = append(own, strings.TrimSpace(part))
		}
	}
	return own
}

// Find returns the secret variables whose values occur in a text. It looks only for values too unusual to appear
// by chance.
func (s *Secrets) Find(text []byte) []Variable {
	if s == nil {
		return nil
	}
	var found []Variable
	for _, v := range s.certain {
		if bytes.Contains(text, []byte(v.Value)) {
			found = append(found, v)
		}
	}
	return found
}

// HasAny reports whether s has any secret for Find to search for.
func (s *Secrets) HasAny() bool { return s != nil && len(s.certain) > 0 }
