package plan

import (
	"fmt"
	"reflect"
	"slices"
	"testing"
)

func TestNumbersCompareByPart(t *testing.T) {
	var numbers []Number
	for _, text := range []string{"10", "2.10", "03", "2.9", "02.1-slug", "2", "00", "12.3.1."} {
		n, _ := CutNumber(text)
		numbers = append(numbers, n)
	}
	slices.SortFunc(numbers, Number.Compare)
	if got := fmt.Sprint(numbers); got != "[0 2 2.1 2.9 2.10 3 10 12.3.1]" {
		t.Error(got)
	}
}

func TestTheCacheGivesBackWhatWasPut(t *testing.T) {
	type record struct {
		Files []File
		Doubt Doubt
		Words []string
	}
	want := record{
		Files: []File{{Path: "not \xff UTF-8", ID: "1", Link: true}, {}},
		Doubt: Doubt{Place: Place{Line: -1}, Message: "a\ttab, a \"quote\" and\na line\\"},
	}
	var cache Cache
	cache.Put("key", want)
	saved, _ := cache.Changes()
	var got record
	if !NewCache(saved).Get("key", &got) || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v from %q", got, saved)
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
