package record

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// With the race detector, this also checks the readers' caches and their reading ahead.
func TestQuestionsAreRightWhileTheRecorderRunsAndForgets(t *testing.T) {
	const entities = 10_000
	p := newPasture(t, entities)
	rec := p.start(Options{Memory: scantMemory, EachSystem: true})
	run := func(ticks int) {
		for range ticks {
			p.d.BeginSystem("Walk")
			p.walk()
			p.d.BeginSystem("Rest")
			p.endTick()
		}
	}
	run(3)
	questions := []func() error{
		func() error {
			systems, err := rec.Systems(t.Context())
			for _, system := range systems.List {
				if system.Name == "Walk" && len(system.Writes) > 0 {
					assert.EqualValues(t, entities*system.Writes[0].Ticks, system.Changed)
				} else {
					assert.Zero(t, system.Changed, system.Name)
				}
			}
			return err
		},
		func() error {
			history, err := rec.History(t.Context(), "7", "Spot.X")
			for _, change := range history.Changes {
				assert.NotEqual(t, "Rest", change.System)
			}
			return err
		},
		func() error {
			_, err := rec.Suspects(t.Context(), SuspectOptions{})
			return err
		},
		func() error {
			_, last := rec.Ticks()
			_, err := rec.Between(last-1, last).Trim(t.Context(), p.path("part.mdrec"))
			return err
		},
	}
	var stop atomic.Bool
	var readers sync.WaitGroup
	for _, ask := range questions {
		readers.Go(func() {
			for !stop.Load() {
				if err := ask(); err != nil {
					assert.Regexp(t, "no longer holds|not in the recording", err)
				}
			}
			assert.NoError(t, ask())
		})
	}
	run(200)
	stop.Store(true)
	readers.Wait()
	first, last := rec.Ticks()
	require.Greater(t, first, int64(3))
	p.requireTicks(p.open("part.mdrec"), last-1, last)
}
