package kernel

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestNarrowToEqualFollowsItsDefinition(t *testing.T) {
	const most = 64 << 10
	source := rand.NewChaCha8([32]byte{})
	rng := rand.New(source)
	// Each slice ends where readable memory does.
	memoryA, memoryB := guardedBytes(t, most), guardedBytes(t, most)
	for _, size := range []int{4, 8} {
		for n := range 300 {
			a, b := memoryA[most-n*size:], memoryB[most-n*size:]
			_, _ = source.Read(a)
			copy(b, a)
			for range rng.IntN(n + 1) {
				b[rng.IntN(len(b))] ^= 1 << rng.IntN(8)
			}
			given := make([]uint64, (n+63)/64)
			for i := range given {
				given[i] = rng.Uint64() | rng.Uint64()
			}
			want := slices.Clone(given)
			for row := range n {
				if !bytes.Equal(a[row*size:][:size], b[row*size:][:size]) {
					want[row/64] &^= 1 << (row % 64)
				}
			}
			for _, s := range []Set{{}, Best()} {
				rows := slices.Clone(given)
				s.NarrowToEqual(rows, a, b, size)
				require.Equal(t, want, rows)
			}
		}
	}
}
