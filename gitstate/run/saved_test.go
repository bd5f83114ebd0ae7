package run

import (
	"reflect"
	"strings"
	"testing"

	"github.com/gsd-state/gsd-state/gitstate/internal/worktree"
)

func TestStagesOfVersion1(t *testing.T) {
	for saved, want := range map[string]stage{
		`{"Start":"s"}`: unguarded,
		`{"Start":"s","Verdict":{"Outcome":"failure","Undo":true}}`: unguarded,
		`{"Worktree":"w"}`:                                                 opening,
		`{"Worktree":"w","Start":"s"}`:                                     working,
		`{"Worktree":"w","Start":"s","Tip":"t"}`:                           working,
		`{"Worktree":"w","Start":"s","Tip":"t","Verdict":{"Outcome":"x"}}`: closing,
	} {
		if a, err := parseAttempt([]byte(saved)); err != nil || a.Stage != want {
			t.Errorf("%s: got %+v and %v, want the stage %s", saved, a, err, want)
		}
	}
}

func TestAnAttemptIsReadAsItWasSaved(t *testing.T) {
	home := Home(t.TempDir())
	// A file's name need not be UTF-8, which JSON's strings must.
	edit := worktree.Change{Path: "caf\xe9 \n\"é\"", New: worktree.File{Mode: "100644", ID: "e"}}
	a := &attempt{ID: "1", Step: Step{ID: "a/1"}, Loan: worktree.Loan{Base: "b", Edited: []worktree.Change{edit}, Untouched: []string{"\xff"}}, recovered: true}
	if err := home.save(a, judging); err != nil {
		t.Fatal(err)
	}
	if read, err := home.unfinished(); err != nil || len(read) != 1 || !reflect.DeepEqual(read[0], a) {
		t.Errorf("got %+v and %v, want %+v", read[0].Loan, err, a.Loan)
	}
}

func TestADamagedAttemptSaysWhatToDo(t *testing.T) {
	if _, err := parseAttempt([]byte(`{"Version":2,"Stage"`)); err == nil || !strings.Contains(err.Error(), "delete the file") {
		t.Errorf("got %v", err)
	}
}
