//go:build !amd64 || purego

package kernel

import "github.com/massdebug/massdebug/ecs"

// No Set of this build has AVX2, so none of these is called.

func loadSinglesAVX2(*Lanes, ecs.Column)                            {}
func loadInt32sAVX2(*Lanes, ecs.Column)                             {}
func loadDoublesAVX2(*Lanes, ecs.Column)                            {}
func computeAVX2(_, _, _ *Lanes, _ int)                             {}
func compareAVX2(_, _ *Lanes, _ int) uint64                         { return 0 }
func extremesAVX2(*Lanes) (_, _ float64, _ bool)                    { return 0, 0, false }
func spreadAVX2(*Lanes, *Bins, *[LaneCount]int32) (float64, uint64) { return 0, 0 }
