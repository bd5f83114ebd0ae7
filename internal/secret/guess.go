package secret

import (
	"strings"

	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

const (
	// shortestMasked is the length of the shortest value that is masked. A shorter one turns
	// up in other text by chance.
	shortestMasked = 6
	// shortestSetting is the shortest .env value that is masked although its name does not look secret.
	shortestSetting = 8
	// shortestCertain is the shortest secret that Find searches a text for.
	shortestCertain = 12
	// longestName is the longest .env value of plain words, such as my-project, that is left unmasked.
	longestName = 20
)

// secretWord matches the part of a name, in snake case, that suggests a secret: "_key" in api_key.
const secretWord = `(?:token|secret|password|passwd|passphrase|credentials?|(?:api|access|secret|private)key|[a-z\d]_(?:key|pwd|pw|pat|salt)|(?:^|_)(?:pass|auth|authorization|cookie))`

var (
	endsInSecretWord = lazyregexp.New(secretWord + `[_\d]*$`)
	hasSecretWord    = lazyregexp.New(secretWord + `(?:_|$)|^key$`)
	harmlessName     = lazyregexp.New(`(?:^|_)(?:public|publishable)_|(?:^|_)(?:pub|anon|site|gpg|primary|foreign|sort|partition|cache|config|idempotency|project)_key[_\d]*$|_(?:id|file|path|dir|sock|url|uri|host|domain|name|arn|sha|fingerprint)$`)
	wordBoundary     = lazyregexp.New(`([a-z\d])([A-Z])|[.-]`)
)

// These patterns recognise kinds of values, most of which are no secrets.
var (
	commonValue = lazyregexp.New(`(?i)^(?:true|false|yes|no|on|off|none|null|nil|undefined|enabled|disabled|required|optional|default|value|string|` +
		`dev|development|test|testing|staging|prod|production|local|localhost|example|changeme|password|secret|token|admin|root|guest|user|` +
		`postgres|postgresql|mysql|mariadb|redis|mongo|mongodb|rabbitmq|elastic|minioadmin|docker|\d{1,5}[a-z]{0,2}|[^\pL\d]*)$`)
	reference    = lazyregexp.New("^(?:\\$[{(]|\\$[A-Za-z_]+$|\\$[A-Z_][A-Z_\\d]*\\b|%\\w+%|`|<|\\{\\{|op://|process\\.env|os\\.(?:environ|[gG]etenv))")
	path         = lazyregexp.New(`^(?:~?/|\.\.?[/\\]|[A-Za-z]:\\)|^[\w./-]+\.(?:json|pem|key|txt|ya?ml|db|sqlite3?|log)$`)
	base64Key    = lazyregexp.New(`^[A-Za-z\d+/]{32,}=*$`)
	localAddress = lazyregexp.New(`^(?:\w+://)?(?:localhost|127\.0\.0\.1|0\.0\.0\.0)(?:[:/][\w/]*)?$|^v?\d+(?:\.\d+)+$`)
	plainWords   = lazyregexp.New(`^(?:[A-Z]?[a-z]{2,}|[A-Z]+\b|[a-z]\b|[ _./-]|[A-Z]+_)+$`)
	longRun      = lazyregexp.New(`[A-Za-z\d]{8,}`)
	placeholder  = lazyregexp.New(`(?i)example|change[_ -]?(?:me|this|in|it)|replace|placeholder|dummy|sample|insecure|your[_ -]|not[_ -]?(?:a[_ -])?(?:real|secret)|xxxx|0{8}|\.\.\.|` +
		`^(?:(?:my|dev|development|test|testing|local|fake|mock|super|very|top|jwt|api|app|sk|secret|key|token|password|pass|admin|postgres)[_ -]?)+\d{0,6}!?$`)
)

// isSecret reports whether a variable holds a secret, judging by its name, such as API_TOKEN. If the telling word
// is not last, as in AUTH_PROVIDER or SECRET_KEY_BASE, the value must also look random.
func isSecret(name, value string) bool {
	name = strings.ToLower(wordBoundary().ReplaceAllString(strings.TrimLeft(name, "-"), "${1}_$2"))
	if harmlessName().MatchString(name) {
		return false
	}
	return endsInSecretWord().MatchString(name) || hasSecretWord().MatchString(name) && looksRandom(value)
}

// isOrdinary reports whether a value is plainly no secret: a common word, a path, or a reference such as $TOKEN.
func isOrdinary(value string) bool {
	if base64Key().MatchString(value) && looksRandom(value) {
		return false // a base64 key that starts with a slash is not a path
	}
	return commonValue().MatchString(value) || reference().MatchString(value) || path().MatchString(value)
}

// isPrivateSetting reports whether a value is worth masking just because a .env file has it.
func isPrivateSetting(value string) bool {
	if len(value) < shortestSetting || isOrdinary(value) || localAddress().MatchString(value) {
		return false
	}
	return len(value) > longestName || !plainWords().MatchString(value)
}

// isUnmistakable reports whether a secret's value is so unusual that it cannot appear in a
// commit by chance.
func isUnmistakable(value string) bool {
	if len(value) < shortestCertain || localAddress().MatchString(value) {
		return false
	}
	return !plainWords().MatchString(value) && !placeholder().MatchString(value)
}

// looksRandom reports whether a value has a long run of letters and digits that is neither words nor a number.
func looksRandom(value string) bool {
	for _, run := range longRun().FindAllString(value, -1) {
		if !plainWords().MatchString(run) && strings.Trim(run, "0123456789") != "" {
			return true
		}
	}
	return false
}
