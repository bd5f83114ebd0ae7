//go:build interop && unix

package tools

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

const giteaSettings = `RUN_MODE = prod
WORK_PATH = %[1]s
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %[2]d
ROOT_URL = http://127.0.0.1:%[2]d/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
PATH = %[1]s/gitea.db
[security]
INSTALL_LOCK = true
DISABLE_WEBHOOKS = true
PASSWORD_HASH_ALGO = pbkdf2$1000$50
[cron.update_checker]
ENABLED = false
[picture]
DISABLE_GRAVATAR = true
ENABLE_FEDERATED_AVATAR = false
[mirror]
ENABLED = false
[actions]
ENABLED = false
[federation]
ENABLED = false
; Handled late, the deletion of a merged branch would close the next pull request from that name.
[queue.push_update]
TYPE = immediate
[log]
LEVEL = Warn
`

// A gitea is a forge on loopback, with one user.
type gitea struct {
	t *testing.T
	// url has the user and the password in it.
	url string
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// startGitea runs a copy of the program in a scratch folder, since Gitea does not
// run as root, and another user may not reach the folder that it is installed in.
func startGitea(t *testing.T) gitea {
	t.Helper()
	installed, err := exec.LookPath("gitea")
	if err != nil {
		t.Fatalf("%v; .ci/run installs it", err)
	}
	dir := must(os.MkdirTemp("", "gitea-")) //nolint:usetesting // no other user can enter t.TempDir
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	port := listener.Addr().(*net.TCPAddr).Port
	program, settings := filepath.Join(dir, "gitea"), filepath.Join(dir, "app.ini")
	must(0, listener.Close())
	must(0, os.WriteFile(program, must(os.ReadFile(installed)), 0o755))
	must(0, os.WriteFile(settings, fmt.Appendf(nil, giteaSettings, dir, port), 0o644))
	owner := &syscall.SysProcAttr{}
	env := []string{"HOME=" + dir, "PATH=/usr/local/bin:/usr/bin:/bin", "USER=gitea"}
	if os.Geteuid() == 0 {
		const nobody = 65534
		owner.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
		must(0, os.Chown(dir, nobody, nobody))
		must(0, os.Chown(settings, nobody, nobody))
	}
	command := func(args ...string) *exec.Cmd {
		cmd := exec.Command(program, append([]string{"--config", settings}, args...)...)
		cmd.Dir, cmd.Env, cmd.SysProcAttr = dir, env, owner
		return cmd
	}
	const password = "only-for-this-test"
	for _, args := range []string{"migrate", "admin user create --username team --email team@example.com --must-change-password=false --password " + password} {
		if out, err := command(strings.Fields(args)...).CombinedOutput(); err != nil {
			t.Fatalf("gitea %s: %v\n%s", args, err, out)
		}
	}
	server := command("web")
	must(0, server.Start())
	t.Cleanup(func() {
		_ = server.Process.Kill()
		_ = server.Wait()
	})
	forge := gitea{t, fmt.Sprintf("http://team:%s@127.0.0.1:%d", password, port)}
	forge.call(http.MethodGet, "/version", "")
	return forge
}

// call asks until the answer is a success: Gitea starts, and judges a pull
// request, in the background.
func (g gitea) call(method, path, body string) {
	g.t.Helper()
	client := http.Client{Transport: &http.Transport{}} // with no proxy
	defer client.CloseIdleConnections()
	var answer string
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		request := must(http.NewRequestWithContext(g.t.Context(), method, g.url+"/api/v1"+path, strings.NewReader(body)))
		request.Header.Set("Content-Type", "application/json")
		response, err := client.Do(request)
		if err != nil {
			answer = err.Error()
			continue
		}
		answer = response.Status + " " + string(must(io.ReadAll(response.Body)))
		_ = response.Body.Close()
		if response.StatusCode < http.StatusMultipleChoices {
			return
		}
	}
	g.t.Fatalf("%s %s: %s", method, path, answer)
}
