package install

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func checkRoundTrip(t interface{ Fatalf(string, ...any) }, text string) {
	text, _ = withoutBlock(text)
	lines := []string{"one", "two"}
	for _, where := range []func(string) int{atEnd, afterPreamble} {
		added := withBlock(text, where(text), lines)
		if b, _ := findBlock(added); !slices.Equal(b.lines, lines) {
			t.Fatalf("the block in %q has the lines %q", added, b.lines)
		}
		if rest, _ := withoutBlock(added); rest != text {
			t.Fatalf("%q came back as %q", text, rest)
		}
	}
}

func TestBlockGivesBackTheSameBytes(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"\n", "\r\n", " ", "\ufeff", "#!/bin/sh", "# note", "*.log", `. "$d/husky.sh"`, blockStart, blockEnd})
	testenv.Property(t, func(t *rapid.T) {
		checkRoundTrip(t, strings.Join(rapid.SliceOf(pieces).Draw(t, "pieces"), ""))
	})
}

func FuzzBlock(f *testing.F) {
	f.Add("#!/bin/sh\n# note\nmake lint")
	f.Add(blockStart + addedBreak + "\r\nold\r\n" + blockEnd)
	f.Fuzz(func(t *testing.T, text string) {
		checkRoundTrip(t, text)
		leavesEarly(text)
	})
}

func TestBlockSurvivesConversionToCRLF(t *testing.T) {
	text := strings.ReplaceAll(withBlock("a\nb\n", 2, []string{"ours"}), "\n", "\r\n")
	if b, _ := findBlock(text); !slices.Equal(b.lines, []string{"ours"}) {
		t.Errorf("lines are %q", b.lines)
	}
	if rest, _ := withoutBlock(text); rest != "a\r\nb\r\n" {
		t.Errorf("rest is %q", rest)
	}
}
