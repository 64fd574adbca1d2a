//go:build !purego

package digest

// The assembly reads raw memory. It relies on there being len(sums) rows, and on 8 readable bytes
// at both of the term's offsets in each.

import "unsafe"

// addTermPrefetching is addTerm, with the prefetch that Go cannot express. It needs a row or more.
//
//go:noescape
func addTermPrefetching(sums []uint64, t *term, rows unsafe.Pointer, stride uintptr)
