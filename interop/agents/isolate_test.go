//go:build agents && linux

package agents

import (
	"errors"
	"flag"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// Inside, all that the tests use is below room. That is not /tmp, which Codex's
// sandbox lets any command write.
const (
	room    = "/var/tmp"
	sources = room + "/sources"
	// insideVariable has, for the isolated process, the user's home.
	insideVariable = "GSD_STATE_ISOLATED_FROM"
	// exitNotIsolated is the status of a process that could not isolate itself.
	exitNotIsolated = 77
)

var nodeProgram = flag.String("node", "", "the `path` of Node.js")

// TestMain starts the tests anew in namespaces of their own. The programs call
// their makers' hosts by default, and look for keys and settings all over.
func TestMain(m *testing.M) {
	flag.Parse()
	home, inside := os.LookupEnv(insideVariable)
	if !inside {
		os.Exit(startInside())
	}
	if err := errors.Join(hideFiles(home), startLoopback()); err != nil {
		fmt.Println(err)
		os.Exit(exitNotIsolated)
	}
	os.Exit(m.Run())
}

func startInside() (status int) {
	cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
	cmd.Env = []string{insideVariable + "=" + os.Getenv("HOME"), "TMPDIR=" + room, "PATH=/usr/bin:/bin"}
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWNS | syscall.CLONE_NEWPID,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		Pdeathsig:   syscall.SIGKILL,
	}
	err := cmd.Run()
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() == exitNotIsolated {
		fmt.Printf("SKIPPED: no agent program was run, since they cannot be isolated here (%v).\n"+
			"That needs Linux, with user namespaces allowed for this user.\n", err)
		return 0
	}
	return cmd.ProcessState.ExitCode()
}

// hideFiles covers the places in which a program would find the user's keys and
// settings, and keeps only this repository and Node.js in sight.
func hideFiles(home string) error {
	if err := errors.Join(
		unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, ""),
		unix.Mount("proc", "/proc", "proc", unix.MS_NOSUID|unix.MS_NODEV|unix.MS_NOEXEC, ""),
		unix.Mount("tmpfs", room, "tmpfs", 0, ""),
		os.Mkdir(sources, 0o777),
		unix.Mount("../..", sources, "", unix.MS_BIND|unix.MS_REC, ""),
		os.WriteFile(filepath.Join(room, "node"), nil, 0o777),
		unix.Mount(*nodeProgram, filepath.Join(room, "node"), "", unix.MS_BIND, ""),
		os.Chdir(filepath.Join(sources, "interop/agents")),
	); err != nil {
		return fmt.Errorf("cannot mount: %w", err)
	}
	for _, dir := range []string{home, "/tmp", "/run", "/etc/claude-code", "/etc/codex", "/etc/gemini-cli", "/etc/opencode"} {
		if err := unix.Mount("tmpfs", dir, "tmpfs", 0, ""); err != nil && !errors.Is(err, unix.ENOENT) {
			return fmt.Errorf("cannot hide %s: %w", dir, err)
		}
	}
	return nil
}

// startLoopback also makes sure that there is no other way out.
func startLoopback() error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(socket) }()
	request, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	if err := unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request); err != nil {
		return fmt.Errorf("cannot start the loopback: %w", err)
	}
	interfaces, err := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 && i.Flags&net.FlagLoopback == 0 {
			return fmt.Errorf("the network interface %s is up", i.Name)
		}
	}
	return err
}
