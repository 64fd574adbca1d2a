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

// PrefetchFirsts starts to load row 0 of each column. Columns far apart each take a page walk, and only
// in a loop as tight as this do those overlap.
func (s Set) PrefetchFirsts(columns []ecs.Column) {
	if s.avx2 && len(columns) > 0 {
		prefetchFirstsAVX2(&columns[0], len(columns))
	}
}

// PrefetchHead starts to load the first lines of a column: the ones that a kernel, which
// prefetches only ahead of itself, would wait for.
func (s Set) PrefetchHead(values ecs.Column, rows int) {
	lines := (uintptr(rows)*values.Stride + LineBytes - 1) / LineBytes
	s.Prefetch(ecs.Column{Base: values.Base, Stride: LineBytes}, ascending[:min(uintptr(len(ascending)), lines)])
}

// PrefetchingNext returns kernels for a short column, which prefetch the next one to be matched in
// place of what lies beyond its end. It reports false, and changes nothing, for columns that do not suit.
func (s Set) PrefetchingNext(column, next ecs.Column, rows int) (Set, bool) {
	const usual, short = 2048, 2048 // AHEAD in the assembly; rows
	if rows < 64 || rows > short || column.Stride != 4 || next.Stride != 4 {
		return s, false
	}
	s.ahead = uintptr(next.Base) - uintptr(column.Base) - usual
	return s, true
}

var ascending = func() (lines [32]uint32) {
	for i := range lines {
		lines[i] = uint32(i)
	}
	return lines
}()

// An item is streamed as one cache line. This stops compiling if it is not one.
var _ = [1]struct{}{}[unsafe.Sizeof(drawq.Item{})-LineBytes]

// Scatter copies consecutive items from src to dst: for each offset, as many as counts says. With
// stream set it bypasses the cache where it can, for memory that will not be read soon. Then it has no
// bounds checks, and relies on the runs being within dst, not empty, and together no longer than src.
//
// It takes many runs at once so that their page walks overlap: in a large frame each run misses
// the TLB, and that costs more than drawing the entity did.
func (s Set) Scatter(dst, src []drawq.Item, offsets, counts []uint32, stream bool) {
	counts = counts[:len(offsets)]
	if stream && s.avx2 && len(offsets) > 0 && uintptr(unsafe.Pointer(&dst[0]))%LineBytes == 0 {
		scatterAVX2(&dst[0], &src[0], &offsets[0], &counts[0], len(offsets))
		return
	}
	for i, offset := range offsets {
		src = src[copy(dst[offset:], src[:counts[i]]):]
	}
}

// Fence orders this thread's earlier streaming before its later stores. A goroutine that has
// changed threads since is covered too, as the scheduler's locked instructions also fence.
func (s Set) Fence() {
	if s.avx2 {
		fenceAVX2()
	}
}
