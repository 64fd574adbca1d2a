//go:build !purego

package kernel

import "github.com/massdebug/massdebug/ecs"

// hasNEON is a constant, since Go runs on no arm64 CPU without it.
const hasNEON = true

// Each of these routines needs at least one word or batch to work on.

//go:noescape
func matchBytesNEON(values ecs.Column, words int, r *Range, out *Bits)

//go:noescape
func match32NEON(values ecs.Column, words int, r *Range, out *Bits)

//go:noescape
func match64NEON(values ecs.Column, words int, r *Range, out *Bits)

//go:noescape
func countBitsNEON(values ecs.Column, words int, rows *uint64, sums *[8][8][4]uint8)

//go:noescape
func packNEON(masks []byte, words, before, now *byte, shuffles *byteShuffles) int

//go:noescape
func unpackNEON(dst *byte, masks, words []byte, shuffles *byteShuffles) (done, used int)
