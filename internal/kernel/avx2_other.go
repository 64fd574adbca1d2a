//go:build !amd64 || purego

package kernel

import "unsafe"

func hasAVX2() bool { return false }

// No Set of this build has AVX2, so none of these is called.

func match32AVX2(unsafe.Pointer, uintptr, int, *Range, *Bits)              {}
func match64AVX2(unsafe.Pointer, uintptr, int, *Range, *Bits)              {}
func withinAVX2(unsafe.Pointer, int, *Ball, *Bits)                         {}
func countBitsAVX2(unsafe.Pointer, uintptr, int, *uint64, *[8][8][4]uint8) {}
func prefetchAVX2(unsafe.Pointer, uintptr, *uint32, int)                   {}
func scatterAVX2(_, _ unsafe.Pointer, _ *Run, _ int)                       {}
func fenceAVX2()                                                           {}
