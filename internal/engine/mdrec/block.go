package mdrec

import "github.com/minio/minlz"

// Blocks are compressed in MinLZ's block format. The fastest zstd level makes a file a quarter smaller,
// but takes three times as long. That is longer than a busy simulation's tick, so the host would have
// to wait for the writer.

func compress(dst, patches []byte) ([]byte, error) {
	return minlz.Encode(dst[:cap(dst)], patches, minlz.LevelFastest)
}

// decompress unpacks a block, and reports whether it is valid. It refuses the older formats that
// package minlz can also read.
func decompress(dst, block []byte) ([]byte, bool) {
	isMinLZ, size, err := minlz.IsMinLZ(block)
	if err != nil || !isMinLZ || size > maxBlockBytes {
		return nil, false
	}
	patches, err := minlz.Decode(dst, block)
	return patches, err == nil
}
