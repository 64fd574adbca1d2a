package floor

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestReadTouchesEveryByte(t *testing.T) {
	for _, size := range []int{3, 80, 128, 301} {
		memory := make([]byte, size)
		require.Zero(t, Read(memory))
		for i := range memory {
			memory[i] = 1
			require.NotZero(t, Read(memory), "byte %d of %d", i, size)
			memory[i] = 0
		}
	}
}

func TestWriteTouchesEveryWord(t *testing.T) {
	b := New(40_000)
	b.Write()
	require.Equal(t, slices.Repeat(Buffer{filler}, len(b)), b)
}
