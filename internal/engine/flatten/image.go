package flatten

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/pages"
)

const (
	// emptyOffset is the offset of every target that has no bytes but is not nil.
	emptyOffset = 1
	// firstOffset is the lowest offset of a real object.
	firstOffset = 8
)

// image is the heap's bytes. It hands out blocks of them, and knows which have changed.
type image struct {
	data []byte
	// end is the offset after the last block. It is past the data only if the heap is over its limit.
	end int64
	// changed has the parts of each piece of the data that have changed since the last moment that was kept.
	changed []pages.Parts

	free      map[int64][]int64 // the offsets of free blocks, by their size
	freeCount int
	usedBytes int64
}

// blockBytes rounds a size up by at most a quarter, so that an object of a similar size can reuse its block later.
func blockBytes(size int64) int64 {
	step := int64(1) << max(3, bits.Len64(uint64(size))-3)
	return (size + step - 1) &^ (step - 1)
}

// allocate returns the offset of a block, whose bytes are left from earlier use. Call grow before using it.
func (m *image) allocate(size int64) int64 {
	size = blockBytes(size)
	m.usedBytes += size
	if free := m.free[size]; len(free) > 0 {
		m.free[size] = free[:len(free)-1]
		m.freeCount--
		return free[len(free)-1]
	}
	offset := max(m.end, firstOffset)
	m.end = offset + size
	return offset
}

// grow gives the data room for all blocks.
func (m *image) grow() {
	before := len(m.data)
	if before == int(m.end) {
		return
	}
	m.data = slices.Grow(m.data, int(m.end)-before)[:m.end]
	for len(m.changed)*pages.PieceBytes < len(m.data) {
		m.changed = append(m.changed, 0)
	}
	m.markChanged(before, len(m.data)) // an earlier image may have had other bytes there
}

// release frees a block. Its bytes stay, since zeroing them would only add to the delta.
func (m *image) release(offset, size int64) {
	size = blockBytes(size)
	if m.free == nil {
		m.free = map[int64][]int64{}
	}
	m.free[size] = append(m.free[size], offset)
	m.freeCount++
	m.usedBytes -= size
}

// store copies data to an offset, and reports whether that changed anything.
func (m *image) store(offset int64, data []byte) bool {
	dst := m.data[offset:][:len(data)]
	if bytes.Equal(dst, data) {
		return false
	}
	copy(dst, data)
	m.markChanged(int(offset), int(offset)+len(data))
	return true
}

func (m *image) markChanged(start, end int) {
	for piece := start / pages.PieceBytes; piece*pages.PieceBytes < end; piece++ {
		base := piece * pages.PieceBytes
		m.changed[piece] |= pages.PartsOf(max(start-base, 0), min(end-base, pages.PieceBytes))
	}
}

func (m *image) bytes() int64 {
	const perFree = 16
	return max(m.end, int64(cap(m.data))) + perFree*int64(m.freeCount)
}
