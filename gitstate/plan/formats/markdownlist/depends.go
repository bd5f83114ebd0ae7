package markdownlist

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"

	"github.com/gsd-state/gsd-state/gitstate/plan"
	"github.com/gsd-state/gsd-state/gitstate/plan/checkbox"
	"github.com/gsd-state/gsd-state/internal/lazyregexp"
)

// markGroups sets Groups on each parent box that has no work besides its children: parent and child both have ids,
// or the parent ends in a colon or starts with "Task:". Otherwise the children are often just acceptance criteria.
func markGroups(list *checkbox.List) {
	isWork := func(detail string) bool { return !strings.HasPrefix(strings.TrimLeft(detail, "-*+ "), "_") } // a line in italics, such as _Requirements: 1.2_, is no work
	for _, child := range list.Boxes {
		if child.Parent == checkbox.None || child.Optional {
			continue
		}
		parent := &list.Boxes[child.Parent]
		isHeading := parent.OwnID && child.OwnID || strings.HasSuffix(parent.Title, ":") || strings.HasPrefix(parent.Title, "Task:")
		parent.Groups = isHeading && !slices.ContainsFunc(parent.Details, isWork)
	}
	// A malformed box such as "- [?] Title" may be an open child of the box before it, or of that box's ancestors.
	// So those boxes must not count as done just because their readable children are.
	for _, line := range list.Unknown {
		next, _ := slices.BinarySearchFunc(list.Boxes, line, func(b checkbox.Box, line int) int { return b.Line - line })
		for i := next - 1; i != checkbox.None; i = list.Boxes[i].Parent {
			list.Boxes[i].Groups = false
		}
	}
}

const rangeWord = `[–-]|\.\.| (?:through|to) `

var (
	// dependsOn matches a task's dependencies, as in "_Depends: 1.2, 2.1-2.4_" or "(depends on T012, T013)". Words
	// such as "after" count only at the start of a line or after "(".
	dependsOn = lazyregexp.New(`(?i)(?:(?:\b|_)(?:depends(?: on)?|dependencies|deps|blocked by)|(?:^[-*_ ]*|\()(?:after|requires|needs))[\s*:]+(?:tasks? )?` +
		`((?:[A-Z-]{0,4}\d[\w.–-]*(?:\s*(?:[,+&/]|\b(?:and|through|to)\b)\s*)*)+)`)
	idOrRange = lazyregexp.New(`([A-Za-z]*-?\d[\da-z]*(?:\.[\da-z]+)*)(?:(?:` + rangeWord + `)([A-Za-z]*-?\d[\da-z.]*))?`)
)

// dependsHints let most lines skip the slow dependsOn expression, which can match only a text with one of these
// words.
var dependsHints = []string{"depend", "deps", "blocked by", "after", "requires", "needs"}

// maxRange bounds a range of dependencies such as "2.1-2.4", so that a long list is still
// read in linear time.
const maxRange = 200

// markNeeds sets the Needs of each box from words such as "(depends on T012)". An id that is not in
// the list is ignored.
func markNeeds(list *checkbox.List) {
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

// isAncestor reports whether the box ancestor is the box i itself, or a parent of i at any depth.
func isAncestor(list *checkbox.List, ancestor, i int) bool {
	for i > ancestor {
		i = list.Boxes[i].Parent
	}
	return i == ancestor
}

// markWaves orders the boxes by Kiro's "Task Dependency Graph", which sorts tasks into waves that can each be done
// in parallel. A box that is in no wave, such as a checkpoint, comes after the boxes above it.
func markWaves(list *checkbox.List, text []byte) {
	_, graph, _ := bytes.Cut(text, []byte("# Task Dependency Graph"))
	_, graph, _ = bytes.Cut(graph, []byte("```json"))
	var parsed struct {
		Waves []struct{ Tasks []json.RawMessage }
	}
	if err := json.NewDecoder(bytes.NewReader(graph)).Decode(&parsed); err != nil {
		return // the graph is missing or is a drawing, so the order of the file is used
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
