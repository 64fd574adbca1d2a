package kernel

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

func plainDifference(before, now []byte) (masks, words []byte) {
	masks, words = make([]byte, len(now)/GroupBytes), []byte{}
	for at := 0; at < len(now); at += 4 {
		if !bytes.Equal(before[at:at+4], now[at:at+4]) {
			masks[at/GroupBytes] |= 1 << (at / 4 % 8)
			words = append(words, before[at]^now[at], before[at+1]^now[at+1], before[at+2]^now[at+2], before[at+3]^now[at+3])
		}
	}
	return masks, words
}

func TestPackAndUnpackEqualTheirDefinition(t *testing.T) {
	const most = 2048 * GroupBytes
	source := rand.NewChaCha8([32]byte{})
	rng := rand.New(source)
	// Each slice ends where readable memory does.
	memory := [4][]byte{guardedBytes(t, most), guardedBytes(t, most), guardedBytes(t, most), guardedBytes(t, most)}
	guarded := func(i int, data []byte) []byte { return append(memory[i][most-len(data):][:0], data...) }

	lengths := []int{255, 256, 257, 2047, 2048}
	for groups := range 100 {
		lengths = append(lengths, groups)
	}
	for _, groups := range lengths {
		for _, chance := range []float64{0, 0.002, 0.1, 0.5, 0.95, 1} {
			before := make([]byte, groups*GroupBytes)
			_, _ = source.Read(before)
			now := slices.Clone(before)
			for at := 0; at < len(now); at += 4 {
				if rng.Float64() < chance {
					now[at+rng.IntN(4)] ^= 1 << rng.IntN(8)
				}
			}
			wantMasks, wantWords := plainDifference(before, now)

			for _, s := range []Set{{}, Best()} {
				masks, words, shadow, live := guarded(0, now[:groups]), guarded(1, now), guarded(2, before), guarded(3, now)
				n := s.Pack(masks, words, shadow, live)
				require.Equal(t, wantMasks, masks)
				require.Equal(t, wantWords, words[:n])
				require.Equal(t, now, shadow)
				require.Equal(t, now, live)

				words = guarded(1, wantWords)
				require.True(t, s.Unpack(shadow, masks, words))
				require.Equal(t, before, shadow)
				require.True(t, s.Unpack(shadow, masks, append(slices.Clone(words), now...)), "words may be left over")
				require.Equal(t, now, shadow)
				if n > 0 {
					require.False(t, s.Unpack(shadow, masks, guarded(1, wantWords[:n-1])))
					require.False(t, s.Unpack(shadow, masks, guarded(1, wantWords[:rng.IntN(n)])))
				}
			}
		}
	}
}
