//go:build !amd64 || purego

package search

import (
	"unsafe"

	"github.com/massdebug/massdebug/internal/kernel"
)

// No kernel.Set of this build has AVX2, so this is never called.
func matchBytesAVX2(unsafe.Pointer, int, *kernel.Range, *kernel.Bits) {}
