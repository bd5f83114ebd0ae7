// Bench times git commands with and without gsd-state's hooks, and prints the median times, their ratios and peak
// memory. "make bench" runs it.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gsd-state/gsd-state/internal/testenv"
)

func main() {
	log.SetFlags(0)
	bin := flag.String("bin", "bin", "the directory of gsd-state")
	modules := flag.String("modules", "interop/node_modules", "where husky, lefthook and gsd-tools are; without them their rows are left out")
	rounds := flag.Int("rounds", 101, "runs of each process")
	keep := flag.String("keep", "", "make the repositories in this new directory, and leave them there")
	peak := flag.Bool("peak", false, "only run the arguments, and print their peak memory")
	flag.Parse()
	if *peak {
		printPeak(flag.Args())
		return
	}

	dir := *keep
	if dir == "" {
		dir = must(os.MkdirTemp("", "gsd-state-bench-"))
		defer func() { _ = os.RemoveAll(dir) }()
	}
	b := &bench{dir: dir, rounds: *rounds, modules: must(filepath.Abs(*modules)), bin: must(filepath.Abs(*bin))}
	b.env = append(must(testenv.GitEnv(filepath.Join(dir, "home"))), "PATH="+b.bin+":"+b.modules+"/.bin:"+os.Getenv("PATH"))
	start := time.Now()
	for _, part := range []struct {
		name string
		run  func()
	}{{"commit", b.commits}, {"status", b.status}, {"rebase", b.rebase}, {"scale", b.scale}, {"tags", b.tags}, {"large", b.large}} {
		if flag.NArg() == 0 || slices.Contains(flag.Args(), part.name) {
			part.run()
		}
	}
	fmt.Printf("\nThis run took %s.\n", time.Since(start).Round(time.Second))
}

// A bench holds the settings of one benchmark run, and its scratch directory.
type bench struct {
	dir, bin, modules string
	env               []string
	rounds            int
	serial            int
}

// unique returns a new word each time, for directory names and for content that git has not stored yet.
func (b *bench) unique() string {
	b.serial++
	return fmt.Sprint("n", b.serial)
}

func (b *bench) hasModules() bool {
	_, err := os.Stat(b.modules)
	return err == nil
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
