package pages

import (
	"errors"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// model is an operating system that keeps the state of each page in a map.
type model struct {
	registered, protected map[uintptr]bool
	faults                int
}

func newModel() (*model, *Tracker) {
	m := &model{registered: map[uintptr]bool{}, protected: map[uintptr]bool{}}
	return m, &Tracker{open: func() (writeLog, error) { return m, nil }}
}

func eachPage(s span, do func(page uintptr)) {
	for page := s.start &^ (pageBytes - 1); page < s.end; page += pageBytes {
		do(page)
	}
}

func (m *model) register(s span) (err error) {
	eachPage(s, func(page uintptr) {
		if m.registered[page] {
			panic("two regions overlap")
		}
		m.registered[page] = true
	})
	return nil
}

func (m *model) unregister(s span) {
	eachPage(s, func(page uintptr) { delete(m.registered, page); delete(m.protected, page) })
}

func (m *model) scan(s span, protect bool) (written []span, err error) {
	eachPage(s, func(page uintptr) {
		if !m.registered[page] {
			err = errors.New("not registered")
		}
		if !m.protected[page] {
			written = append(written, span{page, page + pageBytes})
			m.protected[page] = protect
		}
	})
	return written, err
}

func (m *model) unprotect(s span) error {
	eachPage(s, func(page uintptr) { delete(m.protected, page) })
	return nil
}

func (m *model) close() { clear(m.protected) }

func (m *model) write(data []byte) {
	for i := range data {
		data[i]++
	}
	eachPage(spanOf(data), func(page uintptr) {
		if m.protected[page] {
			m.faults++
			delete(m.protected, page)
		}
	})
}

func TestNoWrittenPartIsCalledClean(t *testing.T) {
	for seed := range uint64(6) {
		rng := rand.New(rand.NewPCG(seed, 1))
		system, tracker := newModel()
		memory := make([]byte, 2<<20)
		kept := slices.Clone(memory)
		anywhere := func(longest int) (int, int) {
			start := rng.IntN(len(memory))
			return start, min(start+1+rng.IntN(longest), len(memory))
		}
		var blocks [5][2]int
		clean := 0
		for range 300 {
			if block := &blocks[rng.IntN(len(blocks))]; rng.IntN(4) == 0 {
				block[0], block[1] = anywhere(1 << 20)
			} else {
				block[1] = min(block[1]+rng.IntN(30_000), len(memory))
			}
			for range rng.IntN(3) {
				start, end := anywhere(1 << rng.IntN(20))
				system.write(memory[start:end])
			}
			tracker.Collect(rng.IntN(3))
			for _, block := range blocks {
				tracker.Watch(memory[block[0]:block[1]])
				for start := block[0]; start < block[1]; start += PieceBytes {
					end := min(start+PieceBytes, block[1])
					written := tracker.Written(memory[start:end], kept[start:end])
					require.True(t, equalOutside(written, memory[start:end], kept[start:end]))
					if written == 0 {
						clean++
					}
				}
			}
			if isKept := rng.IntN(5) > 0; isKept {
				copy(kept, memory)
				tracker.Reset()
			}
		}
		require.False(t, tracker.Missed())
		require.Greater(t, clean, 1000)
	}
}

func TestASystemThatWritesAllOfABlockSeldomFaults(t *testing.T) {
	system, tracker := newModel()
	block := make([]byte, 64*pageBytes)
	const ticks = 500
	comparedAfterOthers := 0
	for range ticks {
		for current := range 3 {
			if current == 1 {
				system.write(block)
			}
			tracker.Collect((current + 1) % 3)
			tracker.Watch(block)
			written := tracker.Written(block[:PieceBytes], block[:PieceBytes])
			if current == 1 {
				require.Equal(t, AllParts, written)
			} else if written != 0 {
				comparedAfterOthers++
			}
			tracker.Reset()
		}
	}
	require.Less(t, system.faults, 65*ticks/40)
	require.Less(t, comparedAfterOthers, 10)
}

func TestRunsOfParts(t *testing.T) {
	var runs [][2]int
	for start, end := range (PartsOf(0, 1) | PartsOf(2*PartBytes-1, 2*PartBytes+1) | PartsOf(5*PartBytes, PieceBytes)).Runs(6*PartBytes + 7) {
		runs = append(runs, [2]int{start, end})
	}
	require.Equal(t, [][2]int{{0, 3 * PartBytes}, {5 * PartBytes, 6*PartBytes + 7}}, runs)
}
