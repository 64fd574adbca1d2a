//go:build !purego

package search

import (
	"unsafe"

	"github.com/massdebug/massdebug/internal/kernel"
)

// matchBytesAVX2 is kernel.Match for a word or more of adjacent bytes.
//
//go:noescape
func matchBytesAVX2(values unsafe.Pointer, words int, r *kernel.Range, out *kernel.Bits)

// This stops compiling if the fields are no longer where the assembly reads them.
var _ [8][16][24]byte = [unsafe.Offsetof(kernel.Range{}.Mask)][unsafe.Offsetof(kernel.Range{}.Lo)][unsafe.Offsetof(kernel.Range{}.Span)]byte{}
