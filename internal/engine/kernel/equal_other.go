//go:build !amd64 || purego

package kernel

// No Set of this build has AVX2, so none of these is called.

func narrowToEqual32AVX2(_ []uint64, _, _ *byte) {}
func narrowToEqual64AVX2(_ []uint64, _, _ *byte) {}
