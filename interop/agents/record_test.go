//go:build agents && linux

package agents

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

const transcripts = "../../gitstate/run/agent/testdata"

var recording = flag.Bool("record", false, "write the transcripts that the tests of the package agent replay")

// recorder stands in for the program once, and keeps its output and exit status.
const recorder = `#!/bin/bash
ln -sf %[1]q "$0"
%[1]q "$@" 2>&1 | tee -i %[2]q
status=${PIPESTATUS[0]}
echo "exit status $status" >>%[2]q
exit $status
`

// record keeps what the program prints at its next start, if the test passes.
func (l *lab) record(name string) {
	if !*recording {
		return
	}
	link, raw := filepath.Join(l.root, "bin", l.program), filepath.Join(l.root, "raw")
	file, err := os.Readlink(link)
	must(l.TB, err)
	must(l.TB, os.Remove(link))
	must(l.TB, os.WriteFile(link, fmt.Appendf(nil, recorder, file, raw), 0o777))
	l.TB.Cleanup(func() {
		if l.TB.Failed() {
			return
		}
		text := strings.NewReplacer(l.root, "", strings.ReplaceAll(l.root, "/", "-"), "", sources+"/interop/agents", "").Replace(l.At("/").Read(raw))
		// One line of a stack trace will do, and none of Claude Code's lists of its features.
		text = regexp.MustCompile(`(?m)(^    at .*\n)+`).ReplaceAllString(text, "$1")
		text = regexp.MustCompile(`"(tools|\w*commands|skills|agents|plugins|capabilities)":\[[^\]]*\],`).ReplaceAllString(text, "")
		l.At(transcripts).Write(filepath.Join(l.program, name+".txt"), text)
	})
}
