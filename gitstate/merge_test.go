package gitstate

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

const (
	stateFile   = ".planning/STATE.md"
	roadmapFile = ".planning/ROADMAP.md"
	listFile    = "TODO.md"
)

func TestMerge(t *testing.T) {
	const conflict = "conflict"
	// ";" ends a line.
	for _, c := range []struct{ name, file, base, ours, theirs, want string }{
		{"a tick beside a tick", listFile, "- [ ] a;- [ ] b;", "- [x] a;- [ ] b;", "- [ ] a;- [x] b;", "- [x] a;- [x] b;"},
		{"a tick on a moved box", listFile, "- [ ] a;- [ ] b;- [ ] c;", "- [x] a;- [ ] b;- [ ] c;", "- [ ] b;- [ ] c;- [ ] a;", "- [ ] b;- [ ] c;- [x] a;"},
		{
			"a tick and a new twin", listFile,
			"# A;- [ ] a;- [ ] test;", "# A;- [ ] a;- [x] test;", "# B;- [ ] test;# A;- [ ] a;- [ ] test;", "# B;- [ ] test;# A;- [ ] a;- [x] test;",
		},
		{
			"the same, where git conflicts", listFile,
			"# A;# B;- [ ] test;- [ ] b;", "# A;# B;- [x] test;- [ ] b;", "# A;- [ ] test;# B;- [ ] test;- [x] b;", "# A;- [ ] test;# B;- [x] test;- [x] b;",
		},
		{
			"two plans with one id", roadmapFile,
			"# v1;- [x] 01-01: a;# v2;- [ ] 01-01: b;- [ ] 01-02: c;- [ ] 01-03: d;",
			"# v1;- [x] 01-01: a;# v2;- [ ] 01-01: b;- [x] 01-02: c;- [ ] 01-03: d;",
			"# v1;- [x] 01-01: a;# v2;- [ ] 01-01: b;- [ ] 01-02: c;- [x] 01-03: d;",
			"# v1;- [x] 01-01: a;# v2;- [ ] 01-01: b;- [x] 01-02: c;- [x] 01-03: d;",
		},
		{"a file that is no markdown", "prd.json", "[;1;];", "[;1;;2;];", "[;1;;3;];", conflict},
		{"a move beside an addition", stateFile, "- a;- b;- c;", "- c;- a;- b;", "- d;- a;- b;- c;", "- c;- d;- a;- b;"},
		{"both prune and add", stateFile, "- Use Go;- b;", "- b;- Ship weekly;", "- b;- Keep it small;", "- b;- Ship weekly;- Keep it small;"},
		{"both move, one rewords", stateFile, "- a;- b;- Postgres;", "- SQLite;- a;- b;", "- Postgres;- a;- b;", conflict},
		{"both move and reword", stateFile, "- a;- b;- Use Postgres;", "- Use SQLite;- a;- b;", "- Use MySQL;- a;- b;", conflict},
		{"both move, apart", stateFile, "- a;- b;- c;- d;", "- d;- a;- b;- c;", "- e;- a;- d;- b;- c;", conflict},
		{"moved and removed", stateFile, "- a;- b;- c;", "- c;- a;- b;", "- d;- a;- b;", conflict},
		{"a moved phase", roadmapFile, "- a;- b;- c;- Web app;", "- Web app;- a;- b;- c;", "- A;- b;- Web site;- c;", conflict},
	} {
		text := func(s string) []byte { return []byte(strings.ReplaceAll(s, ";", "\n")) }
		merged, conflicted, err := Merge(c.file, text(c.base), text(c.ours), text(c.theirs), 7)
		if err != nil || conflicted != (c.want == conflict) || !conflicted && string(merged) != string(text(c.want)) {
			t.Errorf("%s: got %v and\n%s", c.name, err, merged)
		}
	}
}

// An entry is a line of the property test. Its id stays through every edit.
type entry struct {
	id     int
	text   string
	ticked bool
}

func (e entry) isHeading() bool { return strings.HasPrefix(e.text, "#") }

func render(file string, entries []entry) []byte {
	var text []byte
	for _, e := range entries {
		switch {
		case e.isHeading():
			text = fmt.Appendf(text, "\n%s\n\n", e.text)
		case file == stateFile:
			text = fmt.Appendf(text, "- %s\n", e.text)
		case e.ticked:
			text = fmt.Appendf(text, "- [x] %s\n", e.text)
		default:
			text = fmt.Appendf(text, "- [ ] %s\n", e.text)
		}
	}
	return text
}

const repeatedText = "Run the tests"

func drawEntry(t *rapid.T, id int) entry {
	if rapid.IntRange(0, 3).Draw(t, "repeats") == 0 {
		return entry{id: id, text: repeatedText}
	}
	return entry{id: id, text: fmt.Sprintf("Build%[1]d part%[1]d now%[1]d", id)}
}

func drawBase(t *rapid.T) (base []entry) {
	for section := range rapid.IntRange(1, 3).Draw(t, "sections") {
		base = append(base, entry{id: -1, text: fmt.Sprint("## Section ", section)})
		for range rapid.IntRange(1, 4).Draw(t, "entries") {
			base = append(base, drawEntry(t, len(base)))
		}
	}
	return base
}

// drawSide ticks, rewords, moves, removes and adds. Its new ids start at firstID.
func drawSide(t *rapid.T, base []entry, firstID int) []entry {
	side := slices.Clone(base)
	insert := func(e entry) { side = slices.Insert(side, rapid.IntRange(1, len(side)).Draw(t, "to"), e) }
	for n := range rapid.IntRange(1, 4).Draw(t, "edits") {
		i := rapid.IntRange(0, len(side)-1).Draw(t, "at")
		e, edit := side[i], rapid.SampledFrom([]string{"tick", "reword", "move", "move and reword", "remove", "add"}).Draw(t, "edit")
		if strings.HasSuffix(edit, "reword") && len(strings.Fields(e.text)) == 3 {
			e.text += fmt.Sprint(" as", firstID+n)
		}
		switch {
		case edit == "add" || side[i].isHeading():
			insert(drawEntry(t, firstID+n))
		case edit == "tick":
			side[i].ticked = true
		case edit == "reword":
			side[i] = e
		case edit == "remove":
			side = slices.Delete(side, i, i+1)
		default:
			side = slices.Delete(side, i, i+1)
			insert(e)
		}
	}
	return side
}

func mergeFile(t *rapid.T, dir string, base, ours, theirs []byte) (merged []byte, clean bool) {
	for name, text := range map[string][]byte{"base": base, "ours": ours, "theirs": theirs} {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cmd := exec.Command("git", "merge-file", "--stdout", "ours", "base", "theirs")
	cmd.Dir = dir
	merged, err := cmd.Output()
	return merged, err == nil
}

// Where git merges, we give the same. Where only we do, each entry is there once
// at most, in its latest wording and with its own tick.
func TestMergesAreNeverWorseThanGits(t *testing.T) {
	for _, file := range []string{stateFile, roadmapFile, listFile} {
		t.Run(filepath.Base(file), func(t *testing.T) {
			dir := t.TempDir()
			testenv.Property(t, func(t *rapid.T) {
				base := drawBase(t)
				ours, theirs := drawSide(t, base, 100), drawSide(t, base, 200)
				baseText, ourText, theirText := render(file, base), render(file, ours), render(file, theirs)
				merged, conflicted, err := Merge(file, baseText, ourText, theirText, 7)
				if err != nil {
					t.Fatal(err)
				}
				fault := ""
				if gits, clean := mergeFile(t, dir, baseText, ourText, theirText); clean && (conflicted || string(merged) != string(gits)) {
					fault = "git gives\n" + string(gits)
				} else if !clean && !conflicted {
					fault = cmp.Or(faultOf(file, base, ours, theirs, string(merged)), strayedTick(file, base, ours, theirs, string(merged)))
				}
				if fault != "" {
					t.Fatalf("%s\nbase:%s\nours:%s\ntheirs:%s\nmerged:%s", fault, baseText, ourText, theirText, merged)
				}
			})
		})
	}
}

func faultOf(file string, base, ours, theirs []entry, merged string) (fault string) {
	ticks, total := map[int]int{}, 0
	for _, e := range slices.Concat(ours, theirs) {
		if e.ticked {
			ticks[e.id]++
			total++
		}
	}
	if strings.Count(merged, "[x]") > total {
		return "a box is ticked that nobody ticked"
	}
	for _, e := range slices.Concat(ours, theirs) {
		if e.isHeading() || strings.HasPrefix(e.text, repeatedText) {
			continue
		}
		in := func(side []entry) int { return slices.IndexFunc(side, func(o entry) bool { return o.id == e.id }) }
		name, _, _ := strings.Cut(e.text, " ")
		copies := strings.Count(merged, name+" ")
		removed := in(base) >= 0 && (in(ours) < 0 || in(theirs) < 0)
		isOld := in(base) >= 0 && base[in(base)].text == e.text
		e.ticked = ticks[e.id] > 0
		switch {
		case copies > 1:
			return name + " is doubled"
		case removed && isOld && copies > 0:
			return name + " is back"
		case !removed && copies == 0, !isOld && !strings.Contains(merged, e.text+"\n"):
			return e.text + " is lost"
		case !removed && !isOld && !strings.Contains(merged, string(render(file, []entry{e}))),
			!removed && file != stateFile && e.ticked != strings.Contains(merged, "[x] "+name+" "):
			return name + " has the wrong mark"
		}
	}
	return ""
}

// twinsOf returns the heading of each entry that has the repeated text, by id.
func twinsOf(entries []entry) map[int]string {
	twins, heading := map[int]string{}, ""
	for _, e := range entries {
		if e.isHeading() {
			heading = e.text
		} else if e.text == repeatedText {
			twins[e.id] = heading
		}
	}
	return twins
}

// strayedTick finds a twin's tick that has left its section. Once a twin itself
// has left, nobody can tell which is which.
func strayedTick(file string, base, ours, theirs []entry, merged string) (fault string) {
	twins, ourTwins, theirTwins := twinsOf(base), twinsOf(ours), twinsOf(theirs)
	for id, heading := range twins {
		if file == stateFile || ourTwins[id] != heading || theirTwins[id] != heading {
			return ""
		}
	}
	for _, e := range slices.Concat(ours, theirs) {
		_, section, _ := strings.Cut(merged, twins[e.id])
		section, _, _ = strings.Cut(section, "#")
		if e.ticked && twins[e.id] != "" && !strings.Contains(section, "[x] "+repeatedText) {
			return "a tick has left " + twins[e.id]
		}
	}
	return ""
}
