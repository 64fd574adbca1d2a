package census

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/internal/engine/writes"
)

func TestAWordLacksNoFieldOnceTheMarksRunOut(t *testing.T) {
	const words = 200
	random := rand.New(rand.NewPCG(1, 1))
	var m marks
	m.reset()
	m.cover(words * writes.HeapWordBytes)
	var want [words]fieldSet
	for range 300 {
		first := random.IntN(words - 4)
		end := first + 1 + random.IntN(4)
		set := setOf(random.IntN(100))
		m.add(m.within(first*writes.HeapWordBytes, end*writes.HeapWordBytes), set)
		for i := first; i < end; i++ {
			want[i] |= set
		}
	}
	require.Contains(t, m.words, lastMark)
	for i, set := range want {
		require.Zero(t, set&^m.setAt(m.words[i]), i)
	}
}
