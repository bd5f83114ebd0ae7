package plan

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func listsTree(t *testing.T, files map[string]string, named ...string) *Tree {
	t.Helper()
	root := fstest.MapFS{}
	for name, text := range files {
		root[name] = &fstest.MapFile{Data: []byte(text)}
	}
	tree, err := Read(Source{Planning: fstest.MapFS{}, Root: root, Dir: ".planning", Lists: ListsAt(named)}, &Cache{})
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func TestWhatIsABox(t *testing.T) {
	for line, want := range map[string]string{
		"- [ ] T012 [P] [US1] Add it":  "T012: Add it",
		"* [X] **T-012** Add it":       "T-012: Add it",
		"1. [-] 1.2 (P) Add it":        "1.2: Add it",
		"\t+ [~] 3. Add it":            "3: Add it",
		"- [ ] [P] T039a: Add it":      "T039a: Add it",
		"- [ ] 3 retries for S3":       "3-retries-for-s3: 3 retries for S3",
		"- [x]* 依存を追加":                 "依存を追加: 依存を追加",
		"- [ ] $(rm) | <b>":            "rm-b: $(rm) | <b>",
		"- [P] tasks = other files":    "",
		"- [x](link) and [ ](another)": "",
		"<!--\n- [ ] Hidden\n-->":      "",
		"- [?] Unknown":                "passed over",
		"\x1b[1m- [ ] Coloured":        "passed over",
		"- [] Empty":                   "passed over",
		"-[ ] Tight":                   "passed over",
		"> - [ ] Quoted":               "passed over",
		"### [ ] A heading":            "passed over",
		"- [ ]":                        "passed over",
	} {
		got, text := "", parseList([]byte(line))
		if len(text.boxes) > 0 {
			got = text.boxes[0].id + ": " + text.boxes[0].title
		} else if len(text.passedOver) > 0 {
			got = "passed over"
		}
		if got != want {
			t.Errorf("%q is %q, want %q", line, got, want)
		}
	}
}

func TestStepsOfAList(t *testing.T) {
	for text, want := range map[string]string{
		"- [x] T1 a\n- [ ] T2 b\n- [ ] T3 [P] c":                 "T2",
		"- [ ] T1 [P] a\n- [x] T2 b\n- [ ] T3 [P] c\n- [ ] T4 d": "T1 T3",
		"- [ ] T1 [P] a\n## Next\n- [ ] T2 [P] b":                "T1",
		"- [ ] 1. a\n- [x] 1.1 b\n- [ ] 1.2 c":                   "1.2",
		"- [ ] 1. a\n- [ ]* 1.1 b\n- [ ] 10. c":                  "1",
		"- [ ] a\n  - [x] b\n    - [ ] c":                        "c",
		"- [ ] 1. (P) a\n  - [ ] 1.1 (P) b\n  - [ ] 1.2 (P) c":   "1.1 1.2",
		"- [x] run tests\n- [x] run tests\n- [ ] Run tests\n":    "run-tests-3",
	} {
		tree := listsTree(t, map[string]string{"specs/a/Tasks.md": text})
		if got := strings.ReplaceAll(strings.Join(IDs(tree.Ready(tree.Progress(Bearing{}))), " "), "a/", ""); got != want {
			t.Errorf("%q: ready are %q, want %q", text, got, want)
		}
	}
}

func TestGlobs(t *testing.T) {
	for _, c := range []struct {
		glob, file string
		want       bool
	}{
		{"TODO.md", "todo.MD", true}, {"TODO.md", "a/TODO.md", false}, {"a/*.md", "a/b/c.md", false},
		{"**/TODO.md", "TODO.md", true}, {"a/**/*.md", "a/b/c/d.md", true}, {"a/**", "a/b/c", true}, {"a/**/b", "a/b/c", false},
	} {
		if got := (Globs{c.glob}).Match(c.file); got != c.want {
			t.Errorf("%s on %s gives %v", c.glob, c.file, got)
		}
	}
}

func TestListsWithOneNameAreToldApart(t *testing.T) {
	tree := listsTree(t, map[string]string{"a/TODO.md": "- [ ] Go", "b/TODO.md": "- [ ] Go", "STATE.md": "- [ ] Not ours"}, "**/*.md")
	if got := IDs(tree.Candidates("go")); !slices.Equal(got, []string{"a/TODO.md/go", "b/TODO.md/go"}) || len(tree.Plans()) != 2 {
		t.Errorf("got %q of %d", got, len(tree.Plans()))
	}
}

func TestATickChangesOneByte(t *testing.T) {
	const clean = "# List\n\n- [x] T1 One\n- [-] T2 Two\n"
	utf16 := []byte("\xff\xfe")
	for _, c := range []byte(clean) {
		utf16 = append(utf16, c, 0)
	}
	for _, text := range []string{
		clean, "\uFEFF" + clean, strings.TrimSpace(clean), string(utf16),
		strings.ReplaceAll(clean, "\n", "\r\n"), strings.ReplaceAll(clean, "\n", "\r"), strings.ReplaceAll(clean, "] ", "]\u00a0"),
	} {
		tree := listsTree(t, map[string]string{"specs/a/tasks.md": text})
		id := tree.Progress(Bearing{}).Next.Plan.ID
		ticked := tree.Tick(tree.FileOf(id), []byte(text), map[ID]bool{id: true})
		at := bytes.LastIndexByte([]byte(text), '-')
		if want := text[:at] + "x" + text[at+1:]; string(ticked) != want || id.String() != "a/T2" {
			t.Errorf("%s ticked in %q gives %q", id, text, ticked)
		}
	}
}

// TestOnlyATickCompletes rewords, renumbers, reorders, moves and archives a list,
// and ticks some boxes in the same commit.
func TestOnlyATickCompletes(t *testing.T) {
	type task struct {
		title string
		done  bool
	}
	write := func(tasks []task, numbered bool) string {
		var text strings.Builder
		for i, task := range tasks {
			fmt.Fprintf(&text, "- [%c] %s%s\n", map[bool]rune{true: 'x', false: ' '}[task.done], map[bool]string{true: fmt.Sprintf("1.%d ", i)}[numbered], task.title)
		}
		return text.String()
	}
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 15))
		var was []task
		for i := range 4 + random.IntN(8) {
			was = append(was, task{fmt.Sprintf("build part%d", i%7), random.IntN(2) == 0})
		}
		is, ticks := slices.Clone(was), 0
		for i := range is {
			switch roll := random.IntN(8); {
			case roll == 0 && !is[i].done:
				is[i].done, ticks = true, ticks+1
			case roll == 1 && i%3 == 0:
				is[i].title += " with care"
			}
		}
		is = append(is, task{title: "something new"})
		random.Shuffle(len(is), func(i, j int) { is[i], is[j] = is[j], is[i] })
		numbered := random.IntN(2) == 0
		to := []string{"specs/a/tasks.md", "specs/b/tasks.md", "specs/archive/2026-01-01-a/tasks.md"}[random.IntN(3)]
		change, err := Compare(
			listsTree(t, map[string]string{"specs/a/tasks.md": write(was, numbered)}),
			listsTree(t, map[string]string{to: write(is, numbered)}), false)
		if err != nil || len(change.Completed) != ticks {
			t.Errorf("seed %d: %d ticks complete %q (%v)\n%s\n%s", seed, ticks, IDs(change.Completed), err, write(was, numbered), write(is, numbered))
		}
	}
}

func TestATickedBoxThatMovesToAnotherListCompletesNothing(t *testing.T) {
	change, err := Compare(
		listsTree(t, map[string]string{"specs/a/tasks.md": "- [x] One\n- [ ] Two", "specs/b/tasks.md": "- [ ] Three"}),
		listsTree(t, map[string]string{"specs/a/tasks.md": "- [ ] Two", "specs/b/tasks.md": "- [x] Three\n- [x] One"}), false)
	if got := IDs(change.Completed); err != nil || !slices.Equal(got, []string{"b/three"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func FuzzList(f *testing.F) {
	f.Add([]byte("- [ ] 1. a\n  - [x]* 1.1 (P) b\n- [?] c\n- [ ] 1. a\n"))
	f.Fuzz(func(t *testing.T, content []byte) {
		boxes := parseList(content).boxes
		ticked := parseList(withMarks(content, boxes, func(int, box) byte { return 'x' })).boxes
		if !slices.EqualFunc(boxes, ticked, func(a, b box) bool { return a.id == b.id && a.line == b.line }) {
			t.Errorf("ticking changed the boxes from %v to %v", boxes, ticked)
		}
	})
}
