//go:build !purego

package kernel

import "github.com/massdebug/massdebug/ecs"

//go:noescape
func loadSinglesAVX2(out *Lanes, values ecs.Column, n int)

//go:noescape
func loadInt32sAVX2(out *Lanes, values ecs.Column, n int)

//go:noescape
func loadDoublesAVX2(out *Lanes, values ecs.Column, n int)

//go:noescape
func computeAVX2(out, a, b *Lanes, op, n int)

//go:noescape
func compareAVX2(a, b *Lanes, op, n int, lanes *LaneSet)

//go:noescape
func extremesAVX2(l *Lanes, n int) (lo, hi float64, finite bool)

//go:noescape
func spreadAVX2(l *Lanes, n int, lo, scale float64, most int32, out *[LaneCount]int32, unsure *LaneSet) (sum float64)

//go:noescape
func addFloatsAVX2(sums *LaneSums, values ecs.Column, n int)

//go:noescape
func sumSinglesAVX2(sums *LaneSums, values ecs.Column, n int) (exact bool)

//go:noescape
func sumInt32sAVX2(sums *LaneSums, values ecs.Column, n int) (exact bool)

//go:noescape
func sumHalvesAVX2(values ecs.Column, flip uint64, n int) (lows, highs uint64)
