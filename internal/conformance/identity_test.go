package conformance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type (
	// Chair is what the debugger guesses to be the UID.
	Chair struct{ ID int }
	Mood  struct{ Points int }
)

func TestAGuessedUIDDecidesNoIdentity(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		var guests []entity
		for i := range 20 {
			guests = append(guests, w.spawn(Chair{10 + i}, Mood{100}))
		}
		r := perform(t, w, 2, []act{
			{"Damage", func(tick int) { get[Mood](w, guests[0]).Points -= 105 * (tick - 1) }},
			{"Swap", func(int) {
				a, b := get[Chair](w, guests[0]), get[Chair](w, guests[1])
				*a, *b = *b, *a
			}},
		})
		for _, where := range []string{"Mood.Points < 0", "Mood.Points < prev(Mood.Points)"} {
			onset, err := r.First(t.Context(), where)
			require.NoError(t, err)
			assert.Equal(t, []any{int64(2), "Damage", 1}, []any{onset.Tick, onset.System, onset.Matched}, where)
		}
		systems, err := r.Systems(t.Context())
		require.NoError(t, err)
		for _, system := range systems.List {
			assert.Zero(t, system.Created+system.Removed, system.Name)
		}
	})
}

func TestAUIDThatIsGuessedLateNamesTheSameEntityInEveryTick(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		r := perform(t, w, 12, []act{{"Arrive", func(tick int) { w.spawn(Chair{3 + tick}, Mood{100 + tick}) }}})
		onset, err := r.First(t.Context(), "Mood.Points == 101")
		require.NoError(t, err)
		assert.Equal(t, "4", onset.Offenders[0].Entity.UID.String())
		assert.Equal(t, "101", traced(t, r, "4", "Mood.Points").Changes[0].New)
	})
}

func TestAUIDWinsOverAnotherEntitysIndex(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		for range 8 {
			w.spawn(Mood{1})
		}
		for i := range 20 {
			w.spawn(Chair{5 + i}, Mood{7})
		}
		r := perform(t, w, 1, nil)
		assert.Equal(t, "7", traced(t, r, "#5", "Mood.Points").Changes[0].New)
		assert.Equal(t, "1", traced(t, r, "5.0", "Mood.Points").Changes[0].New)
	})
}

func TestEntitiesThatShareAUIDEachGetAHistory(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Identity{7}, Mood{1})
		w.spawn(Identity{7}, Mood{2})
		r := perform(t, w, 1, nil, byIdentity)
		both := traced(t, r, "7", "Mood.Points")
		require.Len(t, both.Others, 1)
		assert.NotEqual(t, both.Changes, both.Others[0].Changes)
		other := traced(t, r, fmt.Sprint(both.Others[0].Entity), "Mood.Points")
		assert.Equal(t, both.Others[0].Changes, other.Changes)
		assert.Empty(t, other.Others)
	})
}
