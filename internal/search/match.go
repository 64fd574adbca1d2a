package search

// This file reads raw memory. It relies on a column holding n whole rows.

import (
	"unsafe"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/kernel"
	"github.com/massdebug/massdebug/internal/view"
)

// matchField is kernel.Match for a field of a column. It brings AVX2 to the integers of 1 and 2
// bytes that enums and bools are, which the kernel takes one by one.
func matchField(kernels kernel.Set, column ecs.Column, offset, size uintptr, n int, r kernel.Range, out *view.Bits) {
	switch avx2 := kernels != (kernel.Set{}); {
	case avx2 && column.Stride == 1 && n >= 64:
		words := n / 64
		kernels.Match(column.At(n-64), 1, 1, 64, r, out)
		tail := out[0] >> (64 - n%64)
		if matchBytesAVX2(column.Base, words, &r, out); words < len(out) {
			out[words] = tail
		}
		return
	case avx2 && size < 4 && column.Stride >= 4:
		// Test the 4 bytes around it, with the neighbours masked out. AVX2 implies little-endian.
		window := min(offset, column.Stride-4)
		all, shift := domain{size: size}.allBits(), 8*(offset-window)
		mask := r.Mask & all << shift
		r = kernel.Between(r.Lo&all<<shift, (r.Lo+r.Span)&all<<shift)
		r.Mask, offset, size = mask, window, 4
	}
	kernels.Match(unsafe.Add(column.Base, offset), column.Stride, size, n, r, out)
}
