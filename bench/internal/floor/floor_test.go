package floor

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestAFloorTouchesEveryWord(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	b, want := New(40_000), uint64(0)
	for i := range b {
		b[i] = rng.Uint64()
		want ^= b[i]
	}
	require.Equal(t, want, b.Read())
	b.Write()
	require.Equal(t, slices.Repeat(Buffer{filler}, len(b)), b)
}
