//go:build !purego

package kernel

// Each of these routines needs at least one word of rows.

//go:noescape
func narrowToEqual32AVX2(rows []uint64, a, b *byte)

//go:noescape
func narrowToEqual64AVX2(rows []uint64, a, b *byte)
