package mdrec

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/internal/engine/tape"
)

func TestAMomentListGivesBackItsEntries(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var list momentList
	var want []entry
	for page := range 70 {
		// The numbers of each page lie in a range of another size, which may span 0.
		base := -random.Uint64N(1000)
		number := func() uint64 { return base + random.Uint64()>>page }
		for range pageEntries + page%3 {
			e := entry{offset: int64(number())}
			e.Moment = tape.Moment{Tick: int64(number()), Run: uint32(number()), System: tape.System(number())}
			e.StateBytes = uint32(page)
			e.setFlags(uint32(number()))
			list.add(e)
			want = append(want, e)
		}
	}
	require.EqualValues(t, len(want), list.count())
	require.Equal(t, want[len(want)-1], *list.last())
	for n, e := range want {
		if list.at(int64(n)) != e || list.offsetOf(int64(n)) != e.offset {
			t.Fatalf("entry %d is %v, and not %v", n, list.at(int64(n)), e)
		}
	}
}

func TestFilePagesReadWhatTheFileHas(t *testing.T) {
	source := rand.NewChaCha8([32]byte{})
	random := rand.New(source)
	data := make([]byte, 9*filePageBytes+100)
	_, _ = source.Read(data)
	var pages filePages
	for range 2000 {
		offset := random.IntN(len(data))
		got := make([]byte, random.IntN(1<<random.IntN(16)))
		err := pages.readAt(bytes.NewReader(data), int64(len(data)), got, int64(offset))
		require.Equal(t, offset+len(got) > len(data), err != nil)
		require.True(t, err != nil || bytes.HasPrefix(data[offset:], got))
	}
}
