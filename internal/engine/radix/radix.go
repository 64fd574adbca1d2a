// Package radix sorts rows by several columns of keys, without allocating or comparing.
//
// Each row is packed into one word, with up to 32 bits of its key above its 32-bit index. The least
// key is subtracted from every key first, so a million dense UIDs take 20 bits and two passes, whatever
// their type. Rows that tie are sorted again, on the remaining bits of that key or on the next key.
//
// If only each row's place is wanted, and the keys suit, a [Ranker] is faster.
package radix

import (
	"math"
	"math/bits"
	"slices"
)

const (
	// digitBits keeps a pass's counters, and the lines that it writes to, in cache.
	digitBits = 11
	// Below smallSort rows, clearing and summing the counters costs more than comparing.
	smallSort = 96
)

// Row returns the row index that is packed into an element of a sorted order.
func Row(element uint64) int { return int(uint32(element)) }

// Sort sorts order, which holds row indices, by keys[0][row], then keys[1][row], and so on. Read
// the result with [Row]. spare is scratch space, at least as long as order.
func Sort(order, spare []uint64, keys ...[]uint64) {
	if len(order) < 2 || len(keys) == 0 {
		return
	}
	s := scaleOf(bounds(order, keys[0]))
	s.pack(order, keys[0])
	sorted := sortWords(order, spare[:len(order)], s.width)
	if &sorted[0] != &order[0] {
		copy(order, sorted)
	}
	s.breakTies(order, spare, keys)
}

func bounds(order, column []uint64) (lo, hi uint64) {
	lo = math.MaxUint64
	for _, e := range order {
		key := column[uint32(e)]
		lo, hi = min(lo, key), max(hi, key)
	}
	return lo, hi
}

// scale fits a range of keys into width bits, at most 32. It subtracts lo from a key, and then drops the
// lowest shift bits.
type scale struct {
	lo           uint64
	shift, width int
}

func scaleOf(lo, hi uint64) scale {
	width := bits.Len64(hi - lo)
	return scale{lo: lo, shift: max(0, width-32), width: min(width, 32)}
}

// pack stores each row's scaled key in the upper half of its element of order.
func (s scale) pack(order, column []uint64) {
	for i, e := range order {
		row := uint32(e)
		scaled := (column[row] - s.lo) >> (s.shift & 63)
		order[i] = scaled<<32 | uint64(row)
	}
}

// breakTies sorts each sequence of rows whose packed keys are equal.
func (s scale) breakTies(order, spare []uint64, keys [][]uint64) {
	if s.shift == 0 { // no bits of the first key were dropped, so it has nothing more to say
		keys = keys[1:]
	}
	for start, end := 0, 1; start < len(order); start, end = end, end+1 {
		for end < len(order) && order[end]>>32 == order[start]>>32 {
			end++
		}
		if end-start > 1 {
			Sort(order[start:end], spare, keys...)
		}
	}
}

// sortWords sorts by the width bits above the low 32, least significant digit first. It returns
// whichever of the two slices has the result.
func sortWords(words, spare []uint64, width int) []uint64 {
	if width == 0 {
		return words
	}
	if len(words) < smallSort {
		slices.Sort(words)
		return words
	}
	maxDigitWidth := min(digitBits, bits.Len(uint(len(words))))
	passes := (width + maxDigitWidth - 1) / maxDigitWidth
	digitWidth := (width + passes - 1) / passes
	from, to := words, spare
	for pass := range passes {
		scatter(to, from, uint(32+pass*digitWidth), 1<<digitWidth-1)
		from, to = to, from
	}
	return from
}

// scatter is one pass of the sort: a counting sort by the digit word>>shift&mask. It is not inlined, so
// that its loops have the registers to themselves.
//
//go:noinline
func scatter(to, from []uint64, shift uint, mask uint64) {
	var next [1 << digitBits]uint32
	// These two masks change nothing, but let the compiler drop its checks from the loops.
	shift &= 63
	mask &= 1<<digitBits - 1
	for _, word := range from {
		next[word>>shift&mask]++
	}
	sum := uint32(0)
	for i, count := range next[:mask+1] {
		next[i] = sum
		sum += count
	}
	for _, word := range from {
		slot := &next[word>>shift&mask]
		to[*slot] = word
		*slot++
	}
}
