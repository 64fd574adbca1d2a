package floor

import (
	"encoding/binary"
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

func TestABufferOverOtherMemoryReadsItsWholeBlocks(t *testing.T) {
	memory := make([]byte, 300)
	require.Zero(t, Over(memory[:127]).Read())
	memory[255], memory[256] = 1, 2
	require.Equal(t, binary.NativeEndian.Uint64(memory[248:]), Over(memory).Read())
}

func TestATeamMovesEveryPartOnce(t *testing.T) {
	for _, bytes := range []int{128, 100_000} {
		b := New(bytes)
		clear(b)
		team, err := NewTeam(func(part, parts int) { touch(b.Part(part, parts)) })
		require.NoError(t, err)
		require.NoError(t, team.Run())
		require.NoError(t, team.Close())
		for i := 0; i < len(b); i += 8 {
			require.EqualValues(t, 1, b[i])
		}
	}
}
