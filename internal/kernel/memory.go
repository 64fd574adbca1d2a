package kernel

import "unsafe"

// LineBytes is the size of a cache line.
const LineBytes = 64

// Prefetch starts to load the given rows of a column, so that their cache misses overlap.
func (s Set) Prefetch(values unsafe.Pointer, stride uintptr, rows []uint32) {
	if s.avx2 && len(rows) > 0 {
		prefetchAVX2(values, stride, &rows[0], len(rows))
	}
}

// PrefetchHead starts to load the first lines of a column of so many bytes: the ones that a kernel,
// which prefetches only ahead of itself, would wait for.
func (s Set) PrefetchHead(values unsafe.Pointer, bytes uintptr) {
	s.Prefetch(values, LineBytes, ascending[:min(uintptr(len(ascending)), (bytes+LineBytes-1)/LineBytes)])
}

var ascending = func() (lines [32]uint32) {
	for i := range lines {
		lines[i] = uint32(i)
	}
	return lines
}()

// Run is a stretch of cache lines.
type Run struct{ Start, Lines uint32 }

// Scatter copies consecutive lines from src, which hold no pointers, to runs of dst. No run is
// empty. With stream set it bypasses the cache where it can, for memory that will not be read soon.
//
// It takes many runs at once so that their page walks overlap: in a large frame each run misses
// the TLB, and that costs more than drawing the entity did.
func (s Set) Scatter(dst, src unsafe.Pointer, runs []Run, stream bool) {
	if stream && s.avx2 && uintptr(dst)%LineBytes == 0 && len(runs) > 0 {
		scatterAVX2(dst, src, &runs[0], len(runs))
		return
	}
	lines := func(base unsafe.Pointer, start, n uint32) [][LineBytes]byte {
		return unsafe.Slice((*[LineBytes]byte)(unsafe.Add(base, uintptr(start)*LineBytes)), n)
	}
	next := uint32(0)
	for _, run := range runs {
		copy(lines(dst, run.Start, run.Lines), lines(src, next, run.Lines))
		next += run.Lines
	}
}

// Fence orders this thread's earlier streaming before its later stores. A goroutine that has
// changed threads since is covered too, as the scheduler's locked instructions also fence.
func (s Set) Fence() {
	if s.avx2 {
		fenceAVX2()
	}
}
