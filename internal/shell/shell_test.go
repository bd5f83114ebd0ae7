package shell

import (
	"os/exec"
	"testing"
)

func TestAShellGetsTheTextBack(t *testing.T) {
	for _, text := range []string{"", "001-auth/T002", "it's", "$(echo no) `echo no`", "a b\nc", "*", "~", "A=b", "é", "a;b"} {
		out, err := exec.Command("sh", "-c", "printf '[%s]' "+Word(text)).Output()
		if err != nil || string(out) != "["+text+"]" {
			t.Errorf("%q came back as %q (%v)", text, out, err)
		}
	}
}
