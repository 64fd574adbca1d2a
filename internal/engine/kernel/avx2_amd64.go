//go:build !purego

package kernel

import (
	"github.com/klauspost/cpuid/v2"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
)

func hasAVX2() bool { return cpuid.CPU.Supports(cpuid.AVX2) }

// Each of these routines needs at least one word, row or cache line to work on.

//go:noescape
func matchBytesAVX2(values ecs.Column, words int, r *Range, out *Bits)

//go:noescape
func match32AVX2(values ecs.Column, words int, r *Range, out *Bits, ahead uintptr)

//go:noescape
func match64AVX2(values ecs.Column, words int, r *Range, out *Bits)

//go:noescape
func matchScrambledAVX2(values ecs.Column, words int, limit uint32, out *Bits)

//go:noescape
func withinAVX2(points *[3]float32, words int, ball *Ball, out *Bits)

//go:noescape
func insideAVX2(points *[3]float32, words int, planes *drawq.Plane, n int, out *Bits)

//go:noescape
func insidePointsAVX2(axes *[3][MaxPoints]float32, words int, planes *drawq.Plane, n int, out *uint64)

//go:noescape
func countBitsAVX2(values ecs.Column, words int, rows *uint64, sums *[8][8][4]uint8)

//go:noescape
func prefetchEachAVX2(addresses ecs.Column, n int)

//go:noescape
func prefetchAVX2(values ecs.Column, rows *uint32, n int)

//go:noescape
func scatterAVX2(dst, src *drawq.Item, offsets, counts *uint32, n int)

func fenceAVX2()

//go:noescape
func squaredDistancesAVX2(out *Lanes, a, b *float32, n int)

//go:noescape
func packAVX2(masks []byte, words, before, now *byte, orders *laneOrders) int

//go:noescape
func unpackAVX2(dst *byte, masks, words []byte, orders *laneOrders) (done, used int)

// addTermPrefetching is addTermGo, with the prefetch that Go cannot express. It takes rows in groups of four.
//
//go:noescape
func addTermPrefetching(sums []uint64, t *Term, rows ecs.Column)
