//go:build !purego

package digest

import "unsafe"

// addTermPrefetching is addTerm, with the prefetch that Go cannot express. It needs a row or more.
//
//go:noescape
func addTermPrefetching(sums []uint64, t *term, rows unsafe.Pointer, stride uintptr)
