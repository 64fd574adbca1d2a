//go:build !purego

package kernel

import "github.com/massdebug/massdebug/ecs"

//go:noescape
func loadSinglesAVX2(out *Lanes, values ecs.Column)

//go:noescape
func loadInt32sAVX2(out *Lanes, values ecs.Column)

//go:noescape
func loadDoublesAVX2(out *Lanes, values ecs.Column)

//go:noescape
func computeAVX2(out, a, b *Lanes, op int)

//go:noescape
func compareAVX2(a, b *Lanes, op int) uint64

//go:noescape
func extremesAVX2(l *Lanes) (lo, hi float64, finite bool)

//go:noescape
func spreadAVX2(l *Lanes, b *Bins, out *[LaneCount]int32) (sum float64, unsure uint64)
