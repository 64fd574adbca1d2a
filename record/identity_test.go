package record

import (
	"io"
	"testing"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
)

type (
	// Seat is what the debugger guesses to be the UID.
	Seat   struct{ ID int }
	Morale struct{ Points int }
)

// theatre is a world without a clock or a declared UID.
type theatre struct {
	world  *ark.World
	seats  *ark.Map[Seat]
	morale *ark.Map[Morale]
	d      *debugcore.Debugger
	rec    *Recorder
}

func newTheatre(t *testing.T, fill func(h *theatre)) *theatre {
	h := &theatre{world: ark.NewWorld()}
	h.seats = ark.NewMap[Seat](h.world)
	h.morale = ark.NewMap[Morale](h.world)
	fill(h)
	var err error
	h.d, err = arkdebug.Attach(h.world)
	require.NoError(t, err)
	t.Cleanup(func() { h.d.Close() })
	h.rec, err = Start(h.d, Options{EachSystem: true, Log: io.Discard})
	require.NoError(t, err)
	t.Cleanup(func() { h.rec.Close() })
	return h
}

func (h *theatre) guest(seat, points int) ark.Entity {
	e := h.morale.NewEntity(&Morale{points})
	h.seats.Add(e, &Seat{seat})
	return e
}

func (h *theatre) history(t *testing.T, who string) History {
	history, err := h.rec.History(t.Context(), who, "Morale.Points")
	require.NoError(t, err)
	return history
}

func TestAGuessedUIDThatChangesLeavesTheEntityTheSame(t *testing.T) {
	var hurt, other ark.Entity
	h := newTheatre(t, func(h *theatre) {
		hurt = h.guest(10, 100)
		other = h.guest(11, 50)
		for seat := 12; seat < 30; seat++ {
			h.guest(seat, 1)
		}
	})
	h.d.Tick()
	h.d.BeginSystem("Damage")
	h.morale.Get(hurt).Points = -5
	h.d.BeginSystem("Swap")
	h.seats.Get(hurt).ID = 11
	h.seats.Get(other).ID = 10
	h.d.Tick()

	for _, where := range []string{"Morale.Points < 0", "Morale.Points < prev(Morale.Points)"} {
		onset, err := h.rec.First(t.Context(), where)
		require.NoError(t, err)
		require.Equal(t, []any{int64(2), "Damage", 1}, []any{onset.Tick, onset.System, onset.Matched}, where)
		require.Equal(t, "#11 (entity 2.0)", onset.Offenders[0].Entity.Ref())
	}
	systems, err := h.rec.Systems(t.Context())
	require.NoError(t, err)
	require.Equal(t, "Swap", systems.List[1].Name)
	require.Equal(t, []int64{0, 0, 2}, []int64{systems.List[1].Created, systems.List[1].Removed, systems.List[1].Changed})
	require.Equal(t, []Change{
		{Step: 1, Event: Existed, Field: "Morale.Points", New: "100"},
		{Tick: 2, Step: 1, System: "Damage", Event: Changed, Field: "Morale.Points", Old: "100", New: "-5"},
	}, h.history(t, "2.0").Changes)
}

func TestOneNumberingHoldsThoughTheUIDIsGuessedLate(t *testing.T) {
	h := newTheatre(t, func(*theatre) {})
	for i := range 12 {
		h.guest(3+i, 100+i)
		h.d.Tick()
	}
	first, err := h.rec.At(1)
	require.NoError(t, err)
	found, err := first.Find("Morale.Points == 100", 1)
	require.NoError(t, err)
	require.Equal(t, "#3 (entity 2.0)", found.Entities[0].Ref())
	require.Equal(t, "100", h.history(t, "3").Changes[0].New)
}

func TestAUIDWinsOverAnIndex(t *testing.T) {
	h := newTheatre(t, func(h *theatre) {
		for range 8 {
			h.morale.NewEntity(&Morale{1})
		}
		for i := range 20 {
			h.guest(5+i, 7)
		}
	})
	h.d.Tick()
	history := h.history(t, "#5")
	require.Equal(t, "#5 (entity 10.0)", history.Entity.Ref())
	require.Empty(t, history.Others)
	require.Equal(t, "entity 5.0", h.history(t, "5.0").Entity.Ref())
}

func TestAResetWithoutAClockJoinsNoEntities(t *testing.T) {
	h := newTheatre(t, func(h *theatre) { h.guest(1, 100) })
	h.d.Tick()
	h.world.Reset()
	h.guest(1, 7)
	h.d.Tick()

	history := h.history(t, "2.0")
	require.Len(t, history.Changes, 1)
	require.Equal(t, []any{2, "7"}, []any{history.Run, history.Changes[0].New})
	require.Equal(t, []any{1, "100"}, []any{history.Others[0].Run, history.Others[0].Changes[0].New})
}
