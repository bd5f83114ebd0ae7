package wave

import (
	"slices"
	"strings"
)

// sortAfter sorts items topologically: each comes after those that after returns for it. If
// there is a cycle it returns that instead, with its first item repeated at the end.
func sortAfter[T comparable](items []T, after func(T) []T) (order, cycle []T) {
	const onPath, placed = 1, 2
	marks := make(map[T]int, len(items))
	var path []T
	var place func(item T) bool
	place = func(item T) bool {
		switch marks[item] {
		case placed:
			return true
		case onPath:
			cycle = append(slices.Clone(path[slices.Index(path, item):]), item)
			return false
		}
		marks[item] = onPath
		path = append(path, item)
		for _, earlier := range after(item) {
			if !place(earlier) {
				return false
			}
		}
		marks[item] = placed
		path = path[:len(path)-1]
		order = append(order, item)
		return true
	}
	for _, item := range items {
		if !place(item) {
			return nil, cycle
		}
	}
	return order, nil
}

func describeCycle[T any](cycle []T, name func(T) string) string {
	const most = 8
	var names []string
	for i, item := range cycle {
		if i < most || i == len(cycle)-1 {
			names = append(names, name(item))
		} else if i == most {
			names = append(names, "…")
		}
	}
	return "dependency cycle: " + strings.Join(names, " waits for ")
}
