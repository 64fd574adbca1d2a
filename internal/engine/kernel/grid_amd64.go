//go:build !purego

package kernel

import "github.com/massdebug/massdebug/ecs"

// Each of these routines needs at least one group of eight, and n must be a multiple of eight.

//go:noescape
func loadPoints32AVX2(rows ecs.Column, groups int, lanes *pointLanes)

//go:noescape
func loadPoints64AVX2(rows ecs.Column, groups int, lanes *pointLanes)

//go:noescape
func boundAVX2(b *Bounds, points *Points, n int)

//go:noescape
func locateAVX2(cells *int32, grid *Grid, points *Points, n int) (nonFinite int)

//go:noescape
func countCellsAVX2(counts *uint8, cells *int32, n int, overflows *int32, ahead, step uintptr) (overflowed int)

//go:noescape
func addBytesAVX2(sums *uint32, bytes *uint8, n int)
