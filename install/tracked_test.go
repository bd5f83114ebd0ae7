package install

import "testing"

func TestLeavesEarly(t *testing.T) {
	for script, want := range map[string]bool{
		"npx lint-staged\n":                false,
		"make lint || exit 1\n":            false,
		"make lint || exit $?\n":           false,
		"cd src || exit\n":                 false,
		"# exit 0\n":                       false,
		"exec 1>&2\n":                      false,
		"pnpm exec lint-staged\n":          false,
		"make lint\nexit 0\n":              true,
		"make lint; exit $?\n":             true,
		"[ -n \"$CI\" ] && exit 0\n":       true,
		"[ -f Makefile ] || exit 0\n":      true,
		"exec make lint\n":                 true,
		"if true; then exec make lint; fi": true,
	} {
		if got := leavesEarly(script); got != want {
			t.Errorf("leavesEarly(%q) = %v", script, got)
		}
	}
}

func TestAfterPreamble(t *testing.T) {
	for _, c := range []struct{ preamble, rest string }{
		{"", "git push\n"},
		{"#!/bin/sh\n", "# Push.\ngit push\n"},
		{"#!/usr/bin/env sh\n. \"$(dirname -- \"$0\")/_/husky.sh\"\n", "\ngit push\n"},
	} {
		if got := afterPreamble(c.preamble + c.rest); got != len(c.preamble) {
			t.Errorf("afterPreamble(%q) = %d", c.preamble+c.rest, got)
		}
	}
}
