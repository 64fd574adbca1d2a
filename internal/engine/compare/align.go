package compare

// This file finds what was put into a list and taken out of it. The elements are given as hashes.
//
// Myers's algorithm finds the fewest edits, in time that grows with their square. It gets a budget that is linear in
// the length of the lists. If that runs out, the elements that occur once in each list are matched instead, as in a
// patience diff, which takes n log n.

import (
	"slices"
	"sort"
)

// A hunk replaces the elements of one list from startA up to endA with those of another from startB up to endB.
type hunk struct{ startA, endA, startB, endB int }

// rows returns how many lines it takes to tell of the hunk. An element that takes another's place is one.
func (h hunk) rows() int { return max(h.endA-h.startA, h.endB-h.startB) }

// trimmed returns the hunk without the equal elements at its ends.
func (h hunk) trimmed(a, b []uint64) hunk {
	for h.startA < h.endA && h.startB < h.endB && a[h.startA] == b[h.startB] {
		h.startA++
		h.startB++
	}
	for h.startA < h.endA && h.startB < h.endB && a[h.endA-1] == b[h.endB-1] {
		h.endA--
		h.endB--
	}
	return h
}

// align returns the hunks that turn a into b, or nil if it is as clear to compare them index by index.
func align(a, b []uint64) []hunk {
	byIndex := max(len(a), len(b))
	for i := range min(len(a), len(b)) {
		if a[i] == b[i] {
			byIndex--
		}
	}
	// In a list that keeps its length, such as a grid, a shift may be chance. So it must explain much more.
	const shiftRows = 2 // one element out, and one in
	maxRows := byIndex - 1
	if len(a) == len(b) {
		maxRows = min(maxRows, max(shiftRows, byIndex/2))
	}
	if maxRows < 1 {
		return nil
	}
	hunks := edits(a, b)
	rows := 0
	for _, h := range hunks {
		rows += h.rows()
	}
	if rows > maxRows {
		return nil
	}
	return hunks
}

// edits returns hunks that turn a into b, in order.
func edits(a, b []uint64) []hunk {
	whole := hunk{endA: len(a), endB: len(b)}.trimmed(a, b)
	if whole.rows() == 0 {
		return nil
	}
	if whole.startA == whole.endA || whole.startB == whole.endB {
		return []hunk{whole}
	}
	const (
		stepsPerElement = 8
		minSteps        = 4096
	)
	a = a[whole.startA:whole.endA]
	b = b[whole.startB:whole.endB]
	hunks, found := fewestEdits(a, b, minSteps+stepsPerElement*(len(a)+len(b)))
	if !found {
		hunks = editsBetweenAnchors(a, b)
	}
	for i, h := range hunks {
		hunks[i] = hunk{whole.startA + h.startA, whole.startA + h.endA, whole.startB + h.startB, whole.startB + h.endB}
	}
	return hunks
}

// fewestEdits is Myers's algorithm. It returns false if it needs more than budget steps.
//
// reach[d][i] is how far into a one can get with d edits, of which i are removals.
func fewestEdits(a, b []uint64, budget int) ([]hunk, bool) {
	var reach [][]int
	for d := 0; budget > 0; d++ {
		row := make([]int, d+1)
		reach = append(reach, row)
		for i := range row {
			x, _ := afterEdit(reach, d, i)
			y := x - i + (d - i)
			start := x
			for x < len(a) && y < len(b) && a[x] == b[y] {
				x++
				y++
			}
			row[i] = x
			budget -= 1 + x - start
			if x >= len(a) && y >= len(b) {
				return traceBack(reach, i), true
			}
			if budget <= 0 {
				break
			}
		}
	}
	return nil, false
}

// afterEdit returns the furthest index in a that is reached by the last of d edits, of which i are removals. It also
// reports whether that edit is a removal.
func afterEdit(reach [][]int, d, i int) (x int, isRemoval bool) {
	switch {
	case d == 0:
		return 0, false
	case i == 0 || (i < d && reach[d-1][i-1] < reach[d-1][i]):
		return reach[d-1][i], false
	}
	return reach[d-1][i-1] + 1, true
}

// traceBack follows the edits back from the end, which was reached with i removals, and joins those that touch.
func traceBack(reach [][]int, i int) []hunk {
	var hunks []hunk
	for d := len(reach) - 1; d > 0; d-- {
		x, isRemoval := afterEdit(reach, d, i)
		y := x - i + (d - i)
		edit := hunk{x, x, y - 1, y}
		if isRemoval {
			edit = hunk{x - 1, x, y, y}
			i--
		}
		last := len(hunks) - 1
		if last >= 0 && hunks[last].startA == edit.endA && hunks[last].startB == edit.endB {
			hunks[last].startA = edit.startA
			hunks[last].startB = edit.startB
		} else {
			hunks = append(hunks, edit)
		}
	}
	slices.Reverse(hunks)
	return hunks
}

// An anchor is an element that occurs once in each list.
type anchor struct{ inA, inB int }

// editsBetweenAnchors keeps as many anchors as are in the same order in both lists, and the equal elements next to them.
func editsBetweenAnchors(a, b []uint64) []hunk {
	var hunks []hunk
	last := anchor{-1, -1}
	for _, next := range append(longestRising(anchorsOf(a, b)), anchor{len(a), len(b)}) {
		between := hunk{last.inA + 1, next.inA, last.inB + 1, next.inB}.trimmed(a, b)
		if between.rows() > 0 {
			hunks = append(hunks, between)
		}
		last = next
	}
	return hunks
}

// anchorsOf lists the anchors in the order of a.
func anchorsOf(a, b []uint64) []anchor {
	const repeated = -1
	indicesOf := func(list []uint64) map[uint64]int {
		indices := make(map[uint64]int, len(list))
		for i, hash := range list {
			if _, seen := indices[hash]; seen {
				i = repeated
			}
			indices[hash] = i
		}
		return indices
	}
	inA, inB := indicesOf(a), indicesOf(b)
	var anchors []anchor
	for i, hash := range a {
		j, occurs := inB[hash]
		if occurs && j != repeated && inA[hash] != repeated {
			anchors = append(anchors, anchor{i, j})
		}
	}
	return anchors
}

// longestRising returns the longest subsequence of anchors that is also in the order of b.
func longestRising(anchors []anchor) []anchor {
	var ends []int // for each length, the anchor with the lowest index in b that ends a subsequence so long
	previous := make([]int, len(anchors))
	for i, next := range anchors {
		length := sort.Search(len(ends), func(k int) bool { return anchors[ends[k]].inB > next.inB })
		if length > 0 {
			previous[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	rising := make([]anchor, len(ends))
	if len(ends) == 0 {
		return rising
	}
	at := ends[len(ends)-1]
	for k := len(rising) - 1; k >= 0; k-- {
		rising[k] = anchors[at]
		at = previous[at]
	}
	return rising
}
