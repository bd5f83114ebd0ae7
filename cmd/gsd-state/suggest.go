package main

import (
	"slices"
	"strings"
)

// suggestCommands returns the commands below c that a mistyped name may mean.
// Failing a near one, a name such as "claim" leads to "work claim".
func (c command) suggestCommands(typed string) []string {
	var names, deeper []string
	for _, sub := range c.visible() {
		names = append(names, sub.name)
		if leaf, ok := sub.find(typed); ok {
			deeper = append(deeper, sub.name+" "+leaf.name)
		}
	}
	if deeper != nil {
		return deeper
	}
	return nearest(typed, names)
}

// suggestFlags returns the flags of c that a mistyped one, without dashes, may mean.
func (c command) suggestFlags(typed string) []string {
	names := []string{"help"}
	options, _ := c.syntax()
	for _, o := range options {
		names = append(names, strings.TrimLeft(o.long, "-"))
	}
	near := nearest(typed, names)
	for i := range near {
		near[i] = "--" + near[i]
	}
	return near
}

// didYouMean returns a hint line, with its leading line break, or "".
func didYouMean(prefix string, suggestions []string) string {
	if len(suggestions) == 0 {
		return ""
	}
	return "\nhint: did you mean `" + prefix + strings.Join(suggestions, "` or `"+prefix) + "`?"
}

// nearest returns the names that typed begins, else those that the fewest slips
// turn into it: at most one for every three letters.
func nearest(typed string, names []string) []string {
	typed = strings.ToLower(typed)
	begun := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !strings.HasPrefix(name, typed) })
	if len(typed) > 1 && len(begun) > 0 {
		return begun
	}
	var near []string
	fewest := min(len(typed)/3, 3)
	for _, name := range names {
		if len(typed) > len(name)+fewest {
			continue
		}
		switch n := slips(typed, name); {
		case n < fewest:
			fewest, near = n, []string{name}
		case n == fewest:
			near = append(near, name)
		}
	}
	return near
}

// slips counts the letters to add, drop, change or swap to turn a into b.
func slips(a, b string) int {
	cost := make([][]int, len(a)+1)
	for i := range cost {
		cost[i] = make([]int, len(b)+1)
		for j := range cost[i] {
			if i == 0 || j == 0 {
				cost[i][j] = i + j
				continue
			}
			cost[i][j] = 1 + min(cost[i-1][j], cost[i][j-1], cost[i-1][j-1])
			if a[i-1] == b[j-1] {
				cost[i][j] = cost[i-1][j-1]
			} else if i > 1 && j > 1 && a[i-1] == b[j-2] && a[i-2] == b[j-1] {
				cost[i][j] = min(cost[i][j], 1+cost[i-2][j-2])
			}
		}
	}
	return cost[len(a)][len(b)]
}
