package record_test

import (
	"testing"

	"github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"
)

func TestAHandleHasAHistoryInEachWorldOfARun(t *testing.T) {
	r := newTrial(t, eachSystem)
	r.world.Reset() // before the first tick, so the run stays the same
	r.units = nil
	r.play(1, usual, nil)
	r.spawn(Serial{9})
	history, err := r.play(2, usual, nil).History(t.Context(), "1.0")
	require.NoError(t, err)
	require.Equal(t, "#9 (entity 1.0)", history.Entity.Ref())
	require.Len(t, history.Others, 1)
	require.Equal(t, "#1 (entity 1.0)", history.Others[0].Entity.Ref())
}

func TestAPrintedNameDoesNotPassToAnEntityWhoseIndexIsThatUID(t *testing.T) {
	r := newTrial(t, eachSystem)
	r.play(1, usual, nil)
	r.world.Remove(r.units[0], ecs.ComponentID[Serial](r.world)) // as a pool does
	tree := r.spawn(Spot{})
	require.EqualValues(t, 4, tree.ID())
	r.play(2, usual, nil)

	history, err := r.rec.History(t.Context(), "#1 (entity 1.0)")
	require.NoError(t, err)
	require.Equal(t, "#1 (entity 1.0)", history.Entity.Ref())
	require.Empty(t, history.Others)

	history, err = r.rec.History(t.Context(), "#4 (entity 4.0)")
	require.NoError(t, err)
	require.Equal(t, "entity 4.0", history.Entity.Ref(), "no entity has had that UID")
}
