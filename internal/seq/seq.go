// Package seq has the few operations on slices that package slices lacks. None
// changes its argument.
package seq

import "slices"

// Map returns the result of convert for each value. The slice is never nil.
func Map[T, R any](values []T, convert func(T) R) []R {
	results := make([]R, len(values))
	for i, value := range values {
		results[i] = convert(value)
	}
	return results
}

// Filter returns the values that are wanted.
func Filter[S ~[]T, T any](values S, wanted func(T) bool) S {
	return slices.DeleteFunc(slices.Clone(values), func(value T) bool { return !wanted(value) })
}

// Distinct returns the values without repeats, in order of first appearance.
func Distinct[T comparable](values []T) []T {
	seen := map[T]bool{}
	return Filter(values, func(value T) bool {
		repeated := seen[value]
		seen[value] = true
		return !repeated
	})
}
