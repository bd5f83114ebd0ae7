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
	// private is what Mask hides. The longest comes first, since it may contain another.
	private []string
	// certain is what Find looks for.
	certain []variable
}

type variable struct{ name, value string }

// New collects the values of secret-looking variables and of .env files.
// A file that cannot be read has none.
func New(environ []string, envFiles []string) *Secrets {
	s := &Secrets{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		s.add(variable{name, value})
	}
	for _, v := range readEnvFiles(envFiles) {
		s.add(v)
		if isPrivateSetting(v.value) {
			s.private = append(s.private, v.value)
		}
	}
	slices.SortFunc(s.private, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	s.private = slices.Compact(s.private)
	return s
}

// InCheckout is New for our own environment and the .env files at the top of a
// working tree. What an example such as .env.example shows is no secret.
func InCheckout(top string) *Secrets {
	files, examples := envFilesIn(top)
	s := New(os.Environ(), files)
	for _, example := range readEnvFiles(examples) {
		shown := append(urlPasswords(example.value), example.value)
		s.private = slices.DeleteFunc(s.private, func(value string) bool { return slices.Contains(shown, value) })
		s.certain = slices.DeleteFunc(s.certain, func(v variable) bool { return slices.Contains(shown, v.value) })
	}
	return s
}

func (s *Secrets) add(v variable) {
	values := urlPasswords(v.value)
	if len(values) == 0 && isSecret(v.name, v.value) {
		values = lines(v.value)
	}
	for _, value := range values {
		if len(value) < shortestMasked || isOrdinary(value) {
			continue
		}
		s.private = append(s.private, value)
		if isUnmistakable(value) {
			s.certain = append(s.certain, variable{v.name, value})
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

// Find names the variable whose value is in a line. It knows only the values
// that cannot be anything but a secret.
func (s *Secrets) Find(line []byte) (name string, found bool) {
	if s == nil {
		return "", false
	}
	for _, v := range s.certain {
		if bytes.Contains(line, []byte(v.value)) {
			return v.name, true
		}
	}
	return "", false
}

// HasAny reports whether Find can find anything.
func (s *Secrets) HasAny() bool { return s != nil && len(s.certain) > 0 }

// Values returns the secret values of the variable with that name, as Find knows them.
func (s *Secrets) Values(name string) (values []string) {
	for _, v := range s.certain {
		if v.name == name {
			values = append(values, v.value)
		}
	}
	return values
}
