//go:build !arm64 || purego

package kernel

import "github.com/massdebug/massdebug/ecs"

const hasNEON = false

// No Set of this build has NEON, so none of these is called.

func matchBytesNEON(ecs.Column, int, *Range, *Bits)           {}
func match32NEON(ecs.Column, int, *Range, *Bits)              {}
func match64NEON(ecs.Column, int, *Range, *Bits)              {}
func countBitsNEON(ecs.Column, int, *uint64, *[8][8][4]uint8) {}

func packNEON(_ []byte, _, _, _ *byte, _ *byteShuffles) int       { return 0 }
func unpackNEON(_ *byte, _, _ []byte, _ *byteShuffles) (_, _ int) { return 0, 0 }
