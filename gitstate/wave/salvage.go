package wave

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/internal/jsondoc"
	"github.com/gsd-state/gsd-state/internal/textfile"
)

// salvage returns what can be used of a damaged file: all that comes before the damage, and
// every intact task after it.
func (s *Session) salvage(old []byte) (*state, error) {
	sides := conflictSides(reencoded(old))
	st, err := salvageStart(sides[0])
	if err != nil {
		return nil, inFile(shown(s.File()), err)
	}
	const taskDepth = 8
	for _, side := range sides {
		for _, fragment := range jsondoc.Fragments(side, taskDepth) {
			st.rescue(fragment)
		}
	}
	return st, nil
}

// reencoded returns a file as UTF-8 with plain spaces, if all that is wrong with it
// may be that it is UTF-16, or is indented with no-break spaces.
func reencoded(file []byte) []byte {
	text, err := textfile.Decode(file)
	if err != nil {
		return file
	}
	if isUTF16(file) || json.Valid(text) && !json.Valid(file) {
		return text
	}
	return file
}

// conflictSides returns the two files that a merge conflict holds, or the one
// file if there is none.
func conflictSides(content []byte) [][]byte {
	var ours, theirs []byte
	inOurs, inTheirs := true, true
	for line := range bytes.Lines(content) {
		switch string(line[:min(len(line), 7)]) {
		case "<<<<<<<":
			inOurs, inTheirs = true, false
		case "|||||||":
			inOurs, inTheirs = false, false
		case "=======":
			inOurs, inTheirs = false, true
		case ">>>>>>>":
			inOurs, inTheirs = true, true
		default:
			if inOurs {
				ours = append(ours, line...)
			}
			if inTheirs {
				theirs = append(theirs, line...)
			}
		}
	}
	return slices.CompactFunc([][]byte{ours, theirs}, bytes.Equal)
}

// salvageStart reads the file up to its damage, and fills in the rest.
func salvageStart(content []byte) (*state, error) {
	fresh, _ := jsondoc.Parse([]byte(emptyFile))
	doc := jsondoc.Salvage(content)
	if doc == nil || !doc.Root.IsObject() {
		return readDoc(fresh)
	}
	for _, part := range fresh.Root.Members() {
		if doc.Root.Get(part.Name) == nil {
			doc.Root.Add(part.Name, part)
		}
	}
	st, err := readDoc(doc)
	if problems, unusable := errors.AsType[Problems](err); !unusable || problems[0].Kind == UnknownVersion {
		return st, err
	}
	fresh.Root.Set("source", doc.Root.Get("source"))
	return readDoc(fresh)
}

// rescue adds an object from a damaged file as a task, if it looks like one. If the task is
// known already, the version that has got further wins.
func (s *state) rescue(entry *jsondoc.Value) {
	number, numbered := waveNumber(entry.Get("wave").Text())
	if _, repeated := entry.Repeated(); !numbered || repeated != nil || entry.Get("status") == nil || strings.TrimSpace(entry.Name) == "" {
		return
	}
	status, _ := parseStatus(entry.Get("status").Text())
	order := []Status{Pending, InProgress, Blocked, Failed, Skipped, Completed, Verified}
	switch t := s.find(entry.Name); {
	case t == nil:
		t = s.register(s.root.Ensure("task_registry", emptyObject{}).Add(entry.Name, entry))
		t.wave = s.wave(number)
		t.wave.tasks = append(t.wave.tasks, t)
	case t.text("reopened_at") > entry.Get("reopened_at").Text(): // that entry is from before the reopening
	case t.unregistered, t.text("reopened_at") < entry.Get("reopened_at").Text(), slices.Index(order, status) > slices.Index(order, t.status):
		t.entry.Replace(entry)
		t.entry.Set("wave", t.wave.number)
		t.status, t.unregistered, t.passedOver = status, false, false
	}
}
