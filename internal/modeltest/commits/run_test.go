package commits

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

// A quick run has one short seed for each layout.
const operationsPerSeed, quickOperations = 50, 20

var (
	firstSeed  = flag.Uint64("seed", 1, "the first `seed`")
	operations = flag.Int("operations", 0, "how many operations to run, 50 for each seed; 0 is a quick run")
	keep       = flag.String("keep", "", "copy the repositories of a failed run to this `directory`")
)

func TestMain(m *testing.M) { testenv.Main(m) }

func TestModel(t *testing.T) {
	total, perSeed := *operations, operationsPerSeed
	if total == 0 {
		total, perSeed = len(layouts)*quickOperations, quickOperations
	}
	for left, seed := total, *firstSeed; left > 0; left, seed = left-perSeed, seed+1 {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			t.Parallel()
			w := newWorld(t, seed)
			for range min(left, perSeed) {
				w.step()
			}
			w.catchUp()
		})
	}
}

// A world is one run: its repositories, and what the model knows of them.
type world struct {
	*testing.T
	*rand.Rand
	// site is where commands run now, and now how it stood when last seen.
	*site
	now status

	layout layout
	// disk is the model in the untracked layout, whose commits have none.
	disk inPlace

	home, colleague *site
	window, cap     int
	commits         map[string]*commit
	branches        []string
	tagged          []*commit
	// visited are the commits that HEAD has been at, at home.
	visited []*commit
	// clock gives every commit its date, and serial every text its own words.
	clock, serial int64
	transcript    []string
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{T: t, Rand: rand.New(rand.NewPCG(seed, 0)), window: 15, cap: 50, commits: map[string]*commit{}, branches: []string{"main"}, clock: 1768800000}
	w.layout = layouts[seed%uint64(len(layouts))]
	w.disk = inPlace{possible: map[attempt]bool{}, owed: map[attempt]bool{}}
	w.note("layout %s", w.layout)
	w.home = openSite(testenv.NewRepo(t).WithPrograms())
	w.site = w.home
	t.Cleanup(func() {
		if !t.Failed() {
			return
		}
		t.Logf("run it again with -seed %d -operations %d\n%s", seed, operationsPerSeed, strings.Join(w.transcript, "\n"))
		if *keep != "" {
			_ = os.CopyFS(filepath.Join(*keep, fmt.Sprint(seed)), os.DirFS(filepath.Dir(w.home.Dir)))
		}
	})
	if seed%8 != 0 {
		w.window, w.cap = 3, 6
		w.Write(".gsd-state.yml", "window: 3\ncap: 6\n")
	}
	w.arrange()
	w.writeProject()
	w.run("gsd-state init")
	w.run("git add -A")
	w.run("git commit -m", "docs: start")
	w.now = w.status()
	w.learn(w.now.head, effect{})
	w.visited = append(w.visited, w.now.head)
	return w
}

func (w *world) chance(percent int) bool { return w.IntN(100) < percent }

func oneOf[T any](w *world, choices ...T) T { return choices[w.IntN(len(choices))] }

func (w *world) word(prefix string) string {
	w.serial++
	return fmt.Sprint(prefix, w.serial)
}

func (w *world) note(format string, args ...any) {
	w.transcript = append(w.transcript, fmt.Sprintf(format, args...))
}

// try runs a line of words, which may start with NAME=value, with some more
// arguments that are not split.
func (w *world) try(line string, more ...string) (output string, ok bool) {
	words := append(strings.Fields(line), more...)
	date := fmt.Sprintf("%d +0100", w.clock)
	env := []string{"GIT_AUTHOR_DATE=" + date, "GIT_COMMITTER_DATE=" + date}
	for strings.Contains(words[0], "=") {
		env, words = append(env, words[0]), words[1:]
	}
	for i, word := range words {
		words[i] = w.realPath(word)
	}
	cmd := w.Command(words[0], words[1:]...)
	cmd.Env = append(cmd.Env, env...)
	out, err := cmd.CombinedOutput()
	w.note("  %s$ %s %s", filepath.Base(w.Dir), line, strings.Trim(fmt.Sprintf("%q", more), "[]"))
	if err != nil {
		w.note("    %v", err)
	}
	for _, sign := range []string{"panic:", "was not updated", "was not checked"} {
		if strings.Contains(string(out), sign) {
			w.Fatalf("%s:\n%s", line, out)
		}
	}
	return string(out), err == nil
}

func (w *world) run(line string, more ...string) string {
	out, ok := w.try(line, more...)
	if !ok {
		w.Fatalf("%s failed:\n%s", line, out)
	}
	return out
}

// moveTo makes another working tree the place where commands run.
func (w *world) moveTo(s *site) {
	w.site = s
	w.now = w.status()
}
