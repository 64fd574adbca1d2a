//go:build !purego

package kernel

import (
	"unsafe"

	"github.com/klauspost/cpuid/v2"
)

func hasAVX2() bool { return cpuid.CPU.Supports(cpuid.AVX2) }

// Each of these takes at least one word, row or line.

//go:noescape
func match32AVX2(values unsafe.Pointer, stride uintptr, words int, r *Range, out *Bits)

//go:noescape
func match64AVX2(values unsafe.Pointer, stride uintptr, words int, r *Range, out *Bits)

//go:noescape
func withinAVX2(points unsafe.Pointer, words int, ball *Ball, out *Bits)

//go:noescape
func countBitsAVX2(values unsafe.Pointer, stride uintptr, words int, rows *uint64, sums *[8][8][4]uint8)

//go:noescape
func prefetchAVX2(values unsafe.Pointer, stride uintptr, rows *uint32, n int)

//go:noescape
func scatterAVX2(dst, src unsafe.Pointer, runs *Run, n int)

func fenceAVX2()
