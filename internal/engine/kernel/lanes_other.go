//go:build !amd64 || purego

package kernel

import "github.com/massdebug/massdebug/ecs"

// No Set of this build has AVX2, so none of these is called.

func loadSinglesAVX2(*Lanes, ecs.Column, int)             {}
func loadInt32sAVX2(*Lanes, ecs.Column, int)              {}
func loadDoublesAVX2(*Lanes, ecs.Column, int)             {}
func computeAVX2(_, _, _ *Lanes, _, _ int)                {}
func compareAVX2(_, _ *Lanes, _, _ int, _ *LaneSet)       {}
func addFloatsAVX2(*LaneSums, ecs.Column, int)            {}
func sumSinglesAVX2(*LaneSums, ecs.Column, int) bool      { return false }
func sumInt32sAVX2(*LaneSums, ecs.Column, int) bool       { return false }
func sumHalvesAVX2(ecs.Column, uint64, int) (_, _ uint64) { return 0, 0 }
func extremesAVX2(*Lanes, int) (_, _ float64, _ bool)     { return 0, 0, false }

func spreadAVX2(*Lanes, int, float64, float64, int32, *[LaneCount]int32, *LaneSet) float64 { return 0 }
