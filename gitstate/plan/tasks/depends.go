package tasks

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/box"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// markGroups finds the parents that only group their children. One without an id,
// as in a plain checklist, may well be work of its own. So may one whose children
// have none, since those are often its acceptance criteria.
func markGroups(list *box.List) {
	isWork := func(detail string) bool { return !strings.HasPrefix(strings.TrimLeft(detail, "-*+ "), "_") } // _Requirements: 1.2_
	for _, child := range list.Boxes {
		if child.Parent == box.None || child.Optional {
			continue
		}
		parent := &list.Boxes[child.Parent]
		isHeading := parent.OwnID && child.OwnID || strings.HasSuffix(parent.Title, ":") || strings.HasPrefix(parent.Title, "Task:")
		parent.Groups = isHeading && !slices.ContainsFunc(parent.Details, isWork)
	}
	// A line with a mark that is not known may be an open child.
	for _, line := range list.Unknown {
		next, _ := slices.BinarySearchFunc(list.Boxes, line, func(b box.Box, line int) int { return b.Line - line })
		for i := next - 1; i != box.None; i = list.Boxes[i].Parent {
			list.Boxes[i].Groups = false
		}
	}
}

const rangeWord = `[–-]|\.\.| (?:through|to) `

var (
	// dependsOn matches cc-sdd's "_Depends: 1.2, 2.1-2.4_" and Spec Kit's "(depends on T012, T013)".
	// Words such as "after" count only where they start a remark.
	dependsOn = lazyregexp.New(`(?i)(?:(?:\b|_)(?:depends(?: on)?|dependencies|deps|blocked by)|(?:^[-*_ ]*|\()(?:after|requires|needs))[\s*:]+(?:tasks? )?` +
		`((?:[A-Z-]{0,4}\d[\w.–-]*(?:\s*(?:[,+&/]|\b(?:and|through|to)\b)\s*)*)+)`)
	idOrRange = lazyregexp.New(`([A-Za-z]*-?\d[\da-z]*(?:\.[\da-z]+)*)(?:(?:` + rangeWord + `)([A-Za-z]*-?\d[\da-z.]*))?`)
)

// dependsHints are words of which dependsOn needs one. Most lines have none, and are not
// matched further.
var dependsHints = []string{"depend", "deps", "blocked by", "after", "requires", "needs"}

// maxRange bounds a range of dependencies such as "2.1-2.4", so that a long list is still
// read in linear time.
const maxRange = 200

// markNeeds reads what each box depends on. An id that the list lacks is met.
func markNeeds(list *box.List) {
	index := func(id string) (int, bool) { return list.Index(strings.TrimRight(id, ".")) }
	for i := range list.Boxes {
		b := &list.Boxes[i]
		for _, text := range append([]string{b.Words}, b.Details...) {
			if !plan.Mentions(text, dependsHints...) {
				continue
			}
			for _, clause := range dependsOn().FindAllStringSubmatch(strings.ReplaceAll(text, "`", ""), -1) {
				for _, ids := range idOrRange().FindAllStringSubmatch(clause[1], -1) {
					first, known := index(ids[1])
					last, isRange := index(ids[2])
					if !isRange {
						last = first
					}
					for need := max(first, last-maxRange); known && need <= last; need++ {
						if !isAncestor(list, need, i) && !isAncestor(list, i, need) {
							b.Needs = append(b.Needs, need)
						}
					}
				}
			}
		}
	}
}

// isAncestor reports whether a box is the box i or one of its parents.
func isAncestor(list *box.List, ancestor, i int) bool {
	for i > ancestor {
		i = list.Boxes[i].Parent
	}
	return i == ancestor
}

// markWaves reads Kiro's "Task Dependency Graph". The boxes of a wave are done side
// by side, and one that is in none, such as a checkpoint, follows those above it.
func markWaves(list *box.List, text []byte) {
	_, graph, _ := bytes.Cut(text, []byte("# Task Dependency Graph"))
	_, graph, _ = bytes.Cut(graph, []byte("```json"))
	var parsed struct {
		Waves []struct{ Tasks []json.RawMessage }
	}
	if json.NewDecoder(bytes.NewReader(graph)).Decode(&parsed) != nil {
		return // a drawing is for people, and the order of the file serves
	}
	waves := map[int]int{}
	for n, wave := range parsed.Waves {
		for _, id := range wave.Tasks {
			if i, found := list.Index(strings.Trim(string(id), `"`)); found {
				waves[i] = n + 1
			}
		}
	}
	highest := 0
	for i := range list.Boxes {
		b := &list.Boxes[i]
		if waves[i] == 0 {
			waves[i] = waves[b.Parent]
		}
		b.Rank, b.Batch = highest, 0
		if waves[i] > 0 {
			b.Rank, b.Batch = waves[i], waves[i]
		}
		if !b.Optional {
			highest = max(highest, b.Rank)
		}
	}
}
