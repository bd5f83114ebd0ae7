package merge

import "slices"

// maxComparisons limits the time and memory spent on comparing two versions of a file. Stretches that would need
// more comparisons count as having nothing in common.
const maxComparisons = 4 << 20

// A side is our or their version of a document, stored as its differences from the merge base.
type side struct {
	// became[i] is this version's form of the merge base's block i, or nil if the block was deleted.
	became []*block
	// added[i] has the blocks inserted before the merge base's block i. The last entry has those added at the end.
	added [][]block
}

func compare(base, version []block) side {
	s := side{became: make([]*block, len(base)), added: make([][]block, len(base)+1)}
	s.match(base, 0, version, headingText, blockText, blockName)
	return s
}

func headingText(b block) string {
	if b.kind != heading {
		return ""
	}
	return b.text
}

func blockText(b block) string { return b.text }

func blockName(b block) string { return b.name }

// match records what each block of the merge base became in one side's version. It pairs the blocks for which
// keys[0] gives equal strings, and tries the next key on the blocks left between two pairs. base may be only a
// stretch of the merge base, and at is then the index of its first block.
func (s side) match(base []block, at int, version []block, keys ...func(block) string) {
	if len(keys) == 0 {
		s.matchInOrder(base, at, version)
		return
	}
	i, j := 0, 0
	for _, pair := range commonPairs(base, version, keys[0]) {
		s.match(base[i:pair.left], at+i, version[j:pair.right], keys[1:]...)
		s.became[at+pair.left] = &version[pair.right]
		i, j = pair.left+1, pair.right+1
	}
	s.match(base[i:], at+i, version[j:], keys[1:]...)
}

// matchInOrder is the last resort: it pairs the blocks of base and version in order, as rewordings of each other.
// It does not pair a placeholder such as "None yet." with a list's item, or a heading with anything but a heading.
func (s side) matchInOrder(base []block, at int, version []block) {
	for i, old := range base {
		if len(version) == 0 {
			return
		}
		opensList := version[0].isEntry() || version[0].kind == header
		if old.vacant && opensList || old.isEntry() && version[0].vacant || (old.kind == heading) != (version[0].kind == heading) {
			continue
		}
		s.became[at+i], version = &version[0], version[1:]
	}
	s.added[at+len(base)] = append(s.added[at+len(base)], version...)
}

type pair struct{ left, right int }

// commonPairs returns a longest common subsequence of two lists of blocks, as pairs of indexes.
// Blocks are compared by key, and an empty key equals no other.
func commonPairs(left, right []block, key func(block) string) []pair {
	a, b := keysOf(left, key), keysOf(right, key)
	same := func(i, j int) bool { return a[i] != "" && a[i] == b[j] }

	var head, tail []pair
	start, endA, endB := 0, len(a), len(b)
	for ; start < min(endA, endB) && same(start, start); start++ {
		head = append(head, pair{start, start})
	}
	for ; start < min(endA, endB) && same(endA-1, endB-1); endA, endB = endA-1, endB-1 {
		tail = append(tail, pair{endA - 1, endB - 1})
	}
	slices.Reverse(tail)
	rows, columns := endA-start, endB-start
	if rows == 0 || columns == 0 || rows*columns > maxComparisons {
		return append(head, tail...)
	}

	// longest[i][j] is the length of the longest common subsequence of a[start+i:endA] and
	// b[start+j:endB].
	longest := make([][]int32, rows+1)
	longest[rows] = make([]int32, columns+1)
	for i := rows - 1; i >= 0; i-- {
		longest[i] = make([]int32, columns+1)
		for j := columns - 1; j >= 0; j-- {
			if same(start+i, start+j) {
				longest[i][j] = longest[i+1][j+1] + 1
			} else {
				longest[i][j] = max(longest[i+1][j], longest[i][j+1])
			}
		}
	}
	for i, j := 0, 0; i < rows && j < columns; {
		switch {
		case same(start+i, start+j):
			head = append(head, pair{start + i, start + j})
			i, j = i+1, j+1
		case longest[i+1][j] >= longest[i][j+1]:
			i++
		default:
			j++
		}
	}
	return append(head, tail...)
}

func keysOf(blocks []block, key func(block) string) []string {
	all := make([]string, len(blocks))
	for i, b := range blocks {
		all[i] = key(b)
	}
	return all
}
