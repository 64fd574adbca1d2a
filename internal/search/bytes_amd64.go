//go:build !purego

package search

// The assembly reads raw memory. It relies on values leading to 64 bytes for each word of out that
// it is asked to fill.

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
