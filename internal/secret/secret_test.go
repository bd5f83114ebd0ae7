package secret

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func sample(t *testing.T) *Secrets {
	t.Helper()
	file := write(t, t.TempDir(), ".env", strings.Join([]string{
		"\ufeffFIRST_TOKEN=first-9f8e7d6c5b4a", "an odd line", "# OLD=x", "PORT=3000", "NODE_ENV=development", "APP_NAME=my-project",
		"BASE=http://localhost:3000", "export STRIPE = 'made 4 up $value'", "HOOK=https://hooks.example.com/T01/a1b2c3 # ours",
		"TLS_KEY=\"-----BEGIN PRIVATE KEY-----", "MIIEvQIBADANBgkqhkiG9w0B", "-----END PRIVATE KEY-----\"", "JWT_SECRET=your-secret-here-123",
		"SESSION_SECRET=test-secret-key-123", "NEXT_PUBLIC_MAP_KEY=pk1a2b3c4d5e6f7g8h", "LAST_PASSWORD=swordfish",
	}, "\r\n"))
	return New([]string{
		"RATES_API_KEY=madeup-0123456789abcdef", "DATABASE_URL=postgres://app:p%40ss4Word77xyz@db/app", "POSTGRES_PASSWORD=postgres",
		"PWD=/home/pat/shop", "OLDPWD=/home/pat", "SSH_AUTH_SOCK=/tmp/ssh-Xa81kQz0pL/agent.1", "GIT_AUTHOR_NAME=Pat Doe", "USE_AUTH=true",
		"AUTH_PROVIDER=google", "GIT_CONFIG_KEY_0=core.hooksPath", "GOOGLE_APPLICATION_CREDENTIALS=/etc/keys/a1b2c3d4e5.json",
		"AWS_SECRET_ACCESS_KEY=/k7MDENGbPxRfiCY+wJalrXUtnFEMI/K7MDENGbP", "SECRET_KEY_BASE=0a1b2c3d4e5f6a7b", "MAX_TOKENS=100000",
		"DB_PASS=hunter2", "ADMIN_PASSWORD=correct-horse-battery", "EMPTY_TOKEN=",
	}, []string{file, "missing"})
}

func TestMaskHides(t *testing.T) {
	s := sample(t)
	for text, want := range map[string]string{
		"got madeup-0123456789abcdef.":                        "got ***.",
		"p@ss4Word77xyz, p%40ss4Word77xyz, hunter2":           "***, ***, ***",
		"first-9f8e7d6c5b4a made 4 up $value swordfish":       "*** *** ***",
		"POST https://hooks.example.com/T01/a1b2c3":           "POST ***",
		"MIIEvQIBADANBgkqhkiG9w0B 0a1b2c3d4e5f6a7b":           "*** ***",
		"/k7MDENGbPxRfiCY+wJalrXUtnFEMI/K7MDENGbP":            "***",
		"redis://:a@b@cache:6379/0":                           "redis://:***@cache:6379/0",
		"https://0123456789abcdef01234567@example.com/a.git":  "https://***@example.com/a.git",
		"API_KEY=abc PGPASSWORD='a b' sh check.sh":            "API_KEY=*** PGPASSWORD='***' sh check.sh",
		`sh -c "CI=1 npmToken=abc make"`:                      `sh -c "CI=1 npmToken=*** make"`,
		`TOKEN="abc`:                                          `TOKEN="***`,
		"`deploy --token=abc` --env=DB_PW=abc":                "`deploy --token=***` --env=DB_PW=***",
		"deploy --fast --password s3cret":                     "deploy --fast --password ***",
		"curl -H 'Authorization: Bearer abc.1' x?a=1&token=b": "curl -H 'Authorization: Bearer ***' x?a=1&token=***",
		"curl -u pat:abc -H 'X-Api-Key: a1b2c3d4e5'":          "curl -u pat:*** -H 'X-Api-Key: ***'",
		`{"password": "a1b2c3d4e5"}`:                          `{"password": "***"}`,
		"bad key sk-madeup-a1b2c3d4e5f6a7b8c9d0.":             "bad key ***.",
		"sh check.sh madeup-01234…":                           "sh check.sh ***…",
		"caf\xe9":                                             "caf\uFFFD",
	} {
		if got := s.Mask(text); got != want {
			t.Errorf("Mask(%q) = %q, want %q", text, got, want)
		}
	}
}

func TestMaskLeavesOrdinaryText(t *testing.T) {
	s := sample(t)
	for _, text := range []string{
		"", "true on port 3000 in development with postgres, by Pat Doe, for google and my-project, 100000 times",
		"PWD=/home/pat/shop SSH_AUTH_SOCK=/tmp/ssh-Xa81kQz0pL/agent.1 GIT_AUTHOR_NAME=Pat core.hooksPath /etc/keys/a1b2c3d4e5.json",
		`API_KEY=$API_KEY TOKEN="${TOKEN}" PASSWORD=$(cat pw) postgres://app:$PW@db Authorization: Bearer $TOKEN`,
		"fix: token refresh", "key=value pairs", "auth: handleLogin fails", "add a --token flag, and --password-stdin", "use Authorization: Bearer tokens",
		"primary_key=True sort_key=name max_tokens=4096 TOKEN_FILE=token TOKEN_TTL=15m --pass=2 bypass=cache monkey=patch", "if token==other",
		"http://localhost:3000/a@b git@example.com:a/b.git ssh://git@example.com:22/a", "-----BEGIN PRIVATE KEY-----",
		"task-0123456789abcdef0123456789 commit 0123456789abcdef0123456789abcdef01234567", "docker run -u 1000:1000 app",
		"sk-learn-is-a-library-for-python",
	} {
		if got := s.Mask(text); got != text {
			t.Errorf("Mask(%q) = %q", text, got)
		}
	}
}

func TestMaskIsIdempotent(t *testing.T) {
	s := sample(t)
	pieces := []string{"TOKEN", "--token", "=", " ", ":", "@", "://", `"`, "'", `\`, "*", "hunter2", "hunt", "a1b2c3d4e5", "\xff", "\n", "$"}
	rapid.Check(t, func(t *rapid.T) {
		once := s.Mask(strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "text"), ""))
		if s.Mask(once) != once || !utf8.ValidString(once) || strings.Contains(once, "hunter2") {
			t.Fatalf("got %q", once)
		}
	})
}

func TestFindKnowsOnlyWhatIsCertain(t *testing.T) {
	s := sample(t)
	for line, want := range map[string]string{
		`key = "madeup-0123456789abcdef"`: "RATES_API_KEY", "pw: p@ss4Word77xyz": "DATABASE_URL", "MIIEvQIBADANBgkqhkiG9w0B": "TLS_KEY",
		"hunter2 postgres correct-horse-battery your-secret-here-123 test-secret-key-123 pk1a2b3c4d5e6f7g8h": "",
		"https://hooks.example.com/T01/a1b2c3 -----BEGIN PRIVATE KEY----- API_KEY=a1b2c3d4e5f6a7b8":          "",
	} {
		var names []string
		for _, v := range s.Find([]byte(line)) {
			names = append(names, v.Name)
		}
		if got := strings.Join(names, " "); got != want {
			t.Errorf("Find(%q) names %q, want %q", line, got, want)
		}
	}
}

func TestNilKnowsOnlyForms(t *testing.T) {
	var s *Secrets
	if s.Find([]byte("a")) != nil || s.HasAny() || s.Mask("TOKEN=abc") != "TOKEN=***" {
		t.Error("nil is not an empty set")
	}
}

func TestInCheckout(t *testing.T) {
	dir := t.TempDir()
	t.Setenv("OUR_TOKEN", "ours-1a2b3c4d5e")
	write(t, dir, ".env", "A_KEY=copied-1a2b3c4d5e\nB_KEY=plain-1a2b3c4d5e")
	write(t, dir, ".env.local", "C_KEY=local-1a2b3c4d5e")
	write(t, dir, ".env.example", "A_KEY=copied-1a2b3c4d5e\nB_KEY=shown-1a2b3c4d5e")
	s := InCheckout(dir)
	for prefix, private := range map[string]bool{"ours": true, "plain": true, "local": true, "copied": false, "shown": false} {
		value := prefix + "-1a2b3c4d5e"
		if found := s.Find([]byte(value)) != nil; found != private || (s.Mask(value) == hidden) != private {
			t.Errorf("%s: found %v, masked as %s", value, found, s.Mask(value))
		}
	}
}
