package tape

import (
	"maps"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// DeltaSum adds up the deltas of consecutive moments, into one that leads across all of them. The zero value is empty.
type DeltaSum struct {
	// chunks has the XOR of the patches so far. Each chunk is as long as its longest patch.
	chunks map[ChunkID][]byte
	bytes  int64
}

// Add adds the patches of a delta. It reports false if they are damaged, or if the sum would cover more than limit
// bytes. The sum is then of no use.
func (s *DeltaSum) Add(kernels kernel.Set, patches []byte, limit int64) bool {
	if s.chunks == nil {
		s.chunks = map[ChunkID][]byte{}
	}
	for id, patch := range Patches(patches) {
		if patch == nil {
			return false
		}
		chunk := s.chunks[id]
		length := min(masksIn(patch)*kernel.GroupBytes, ChunkBytes)
		if missing := length - len(chunk); missing > 0 {
			chunk = append(chunk, make([]byte, missing)...)
			s.chunks[id] = chunk
			s.bytes += int64(missing)
		}
		if s.bytes > limit || !ApplyPatch(kernels, chunk, patch) {
			return false
		}
	}
	return true
}

// Drain appends the sum to dst as patches, and leaves it all zeros.
func (s *DeltaSum) Drain(dst []byte, kernels kernel.Set) []byte {
	for _, id := range slices.Sorted(maps.Keys(s.chunks)) {
		dst = DrainChunk(dst, kernels, id, s.chunks[id])
	}
	return dst
}
