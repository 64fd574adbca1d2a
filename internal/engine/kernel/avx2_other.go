//go:build !amd64 || purego

package kernel

import (
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
)

func hasAVX2() bool { return false }

// No Set of this build has AVX2, so none of these is called.

func matchBytesAVX2(ecs.Column, int, *Range, *Bits)                            {}
func match32AVX2(ecs.Column, int, *Range, *Bits, uintptr)                      {}
func match64AVX2(ecs.Column, int, *Range, *Bits)                               {}
func matchScrambledAVX2(ecs.Column, int, uint32, *Bits)                        {}
func withinAVX2(*[3]float32, int, *Ball, *Bits)                                {}
func insideAVX2(*[3]float32, int, *drawq.Plane, int, *Bits)                    {}
func insidePointsAVX2(*[3][MaxPoints]float32, int, *drawq.Plane, int, *uint64) {}
func countBitsAVX2(ecs.Column, int, *uint64, *[8][8][4]uint8)                  {}
func prefetchEachAVX2(ecs.Column, int)                                         {}
func prefetchAVX2(ecs.Column, *uint32, int)                                    {}
func scatterAVX2(_, _ *drawq.Item, _, _ *uint32, _ int)                        {}
func squaredDistancesAVX2(*Lanes, *float32, *float32, int)                     {}
func fenceAVX2()                                                               {}
func addTermPrefetching([]uint64, *Term, ecs.Column)                           {}

func packAVX2(_ []byte, _, _, _ *byte, _ *laneOrders) int       { return 0 }
func unpackAVX2(_ *byte, _, _ []byte, _ *laneOrders) (_, _ int) { return 0, 0 }
