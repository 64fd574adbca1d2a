package floor

import "github.com/klauspost/cpuid/v2"

// hasAVX2 ignores the purego build tag, so that the portable kernels are measured against the same floor.
func hasAVX2() bool { return cpuid.CPU.Supports(cpuid.AVX2) }

//go:noescape
func readAVX2(memory, ahead *byte, blocks int) uint64

//go:noescape
func writeAVX2(words *uint64, blocks int, word uint64)
