//go:build !amd64 || purego

package digest

import "unsafe"

func addTermPrefetching(sums []uint64, t *term, rows unsafe.Pointer, stride uintptr) {
	addTerm(sums, t, rows, stride)
}
