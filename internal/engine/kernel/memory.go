package kernel

import (
	"unsafe"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
)

// LineBytes is the size of a cache line.
const LineBytes = 64

// Prefetch starts to load the given rows of a column, so that their cache misses overlap.
func (s Set) Prefetch(values ecs.Column, rows []uint32) {
	if s.avx2 && len(rows) > 0 && values.Stride != 0 {
		prefetchAVX2(values, &rows[0], len(rows))
	}
}

// PrefetchFirsts starts to load row 0 of each column. Columns that lie far apart each cost a page walk,
// and the walks overlap only in a loop as tight as this one.
func (s Set) PrefetchFirsts(columns []ecs.Column) {
	if s.avx2 && len(columns) > 0 {
		prefetchEachAVX2(ColumnOf(columns), len(columns)) // a column starts with its address
	}
}

// PrefetchEach starts to load what n addresses point to. They may be nil.
func (s Set) PrefetchEach(addresses ecs.Column, n int) {
	if s.avx2 && n > 0 {
		prefetchEachAVX2(addresses, n)
	}
}

// PrefetchHead starts to load the first cache lines of a column. A kernel prefetches only ahead of
// the row that it is reading, so it would otherwise wait for these lines.
func (s Set) PrefetchHead(values ecs.Column, rows int) {
	lines := (uintptr(rows)*values.Stride + LineBytes - 1) / LineBytes
	s.Prefetch(ecs.Column{Base: values.Base, Stride: LineBytes}, headLines[:min(uintptr(len(headLines)), lines)])
}

// PrefetchingNext returns kernels for matching a short column. They prefetch the next column to be
// matched, instead of the memory beyond the end of this one. If the columns are unsuitable, it returns
// s unchanged and false.
func (s Set) PrefetchingNext(column, next ecs.Column, rows int) (Set, bool) {
	const (
		usualDistance = 2048 // in bytes; AHEAD in the assembly
		maxRows       = 2048
	)
	if rows < 64 || rows > maxRows || column.Stride != 4 || next.Stride != 4 {
		return s, false
	}
	s.ahead = uintptr(next.Base) - uintptr(column.Base) - usualDistance
	return s, true
}

// headLines is 0, 1, 2 and so on: the cache lines that PrefetchHead may load.
var headLines = func() (lines [32]uint32) {
	for i := range lines {
		lines[i] = uint32(i)
	}
	return lines
}()

// Scatter streams each item as one cache line. This fails to compile if an item has any other size.
var _ = [1]struct{}{}[unsafe.Sizeof(drawq.Item{})-LineBytes]

// Scatter splits src into consecutive pieces of counts[i] items, and copies each to dst[offsets[i]:].
//
// Set stream for memory that will not be read soon, and Scatter bypasses the cache where it can. It
// then checks no bounds, so the caller must ensure that each piece fits in dst, that none is empty,
// and that src has enough items for all of them.
//
// Scatter takes many pieces at once so that their page walks overlap. In a large frame each piece
// misses the TLB, which costs more than drawing the entity did.
func (s Set) Scatter(dst, src []drawq.Item, offsets, counts []uint32, stream bool) {
	counts = counts[:len(offsets)]
	if stream && s.avx2 && len(offsets) > 0 && uintptr(unsafe.Pointer(&dst[0]))%LineBytes == 0 {
		scatterAVX2(&dst[0], &src[0], &offsets[0], &counts[0], len(offsets))
		return
	}
	for i, offset := range offsets {
		copied := copy(dst[offset:], src[:counts[i]])
		src = src[copied:]
	}
}

// Fence orders this thread's earlier streaming stores before its later stores. It is also enough for a
// goroutine that has moved to another thread meanwhile, since the scheduler's locked instructions
// act as a fence too.
func (s Set) Fence() {
	if s.avx2 {
		fenceAVX2()
	}
}
