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

// Stream copies whole cache lines, which hold no pointers, to memory that will not be read soon.
// Where it can, it does so without first reading dst into the cache. Call Fence before another
// goroutine reads dst.
func (s Set) Stream(dst, src unsafe.Pointer, lines int) {
	if s.avx2 && uintptr(dst)%LineBytes == 0 && lines > 0 {
		streamAVX2(dst, src, lines)
		return
	}
	copy(unsafe.Slice((*[LineBytes]byte)(dst), lines), unsafe.Slice((*[LineBytes]byte)(src), lines))
}

// Fence orders this thread's earlier calls of Stream before its later stores. A goroutine that
// has changed threads since is covered too, as the scheduler's locked instructions also fence.
func (s Set) Fence() {
	if s.avx2 {
		fenceAVX2()
	}
}
