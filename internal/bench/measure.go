package main

import (
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"time"
)

// A trial is one command to time. Its run function prepares the command, runs it once and returns its duration.
type trial struct {
	name string
	run  func() time.Duration
}

func timed(cmd *exec.Cmd) time.Duration {
	start := time.Now()
	if err := cmd.Run(); err != nil {
		log.Panicf("%s: %v", cmd, err)
	}
	return time.Since(start)
}

// compare prints each trial's median time, and its ratio to the first trial's. Every round runs the trials in a
// new order, so that a busy machine slows them all alike.
func compare(title string, rounds int, trials ...trial) {
	times := make([][]time.Duration, len(trials))
	order := rand.New(rand.NewPCG(1, 1))
	for range rounds + 1 {
		for _, i := range order.Perm(len(trials)) {
			times[i] = append(times[i], trials[i].run())
		}
	}
	fmt.Printf("\n%s (median of %d)\n", title, rounds)
	median := func(i int) float64 { return slices.Sorted(slices.Values(times[i][1:]))[rounds/2].Seconds() } // round 0 is a warm-up
	for i, t := range trials {
		fmt.Printf("  %-34s %8.1f ms %7.2f×\n", t.name, 1000*median(i), median(i)/median(0))
	}
}

// peak prints the peak memory of a command. On Linux a child's peak is at least its parent's, so the command is
// started from a new, small copy of this program.
func (r *repo) peak(name string, command ...string) {
	fmt.Printf("  %-34s %s\n", name, r.run(must(os.Executable()), append([]string{"-peak"}, command...)...))
}
