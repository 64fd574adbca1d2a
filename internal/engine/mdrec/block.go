package mdrec

import "github.com/minio/minlz"

// A block is in MinLZ's block format. The fastest zstd makes a file a quarter smaller, but takes
// three times as long, which is longer than a busy simulation's tick: the host would wait for it.

func compress(dst, patches []byte) ([]byte, error) {
	return minlz.Encode(dst[:cap(dst)], patches, minlz.LevelFastest)
}

// decompress refuses the older formats that minlz also reads.
func decompress(dst, block []byte) (patches []byte, ok bool) {
	if ok, size, err := minlz.IsMinLZ(block); !ok || err != nil || size > maxBlockBytes {
		return nil, false
	}
	patches, err := minlz.Decode(dst, block)
	return patches, err == nil
}
