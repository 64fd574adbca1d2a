package loop

import (
	"context"
	"testing"
	"time"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/parallel"
)

func TestViewersShareALimitOnWhatIsKept(t *testing.T) {
	type Load struct{ A, B, C float64 }
	const entities = 10_000
	defer func(limit int64) { viewerMemory = limit }(viewerMemory)
	viewerMemory = 80 * entities // an expression takes 2 ticks of a tag and a number

	world := arche.NewWorld()
	arche.NewBuilder(&world, arche.ComponentID[Load](&world)).NewBatch(entities)
	source, err := snapshot.NewSource(ecs.FromArche(&world), spec.Spec{}, snapshot.Code{})
	require.NoError(t, err)
	pool, err := parallel.New(1)
	require.NoError(t, err)
	h := New(Config{Source: source, Pool: pool, Workers: 1})
	defer h.Close()

	viewer := &Viewer{TimeLimit: time.Minute}
	asViewer := func(request func(*Workspace) error) (err error) {
		done := make(chan error)
		go func() { done <- h.Do(viewer.Context(context.Background()), func(r *Workspace) { err = request(r) }) }()
		for h.viewers.waiting.Load() == 0 {
			time.Sleep(time.Millisecond)
		}
		for h.viewers.waiting.Load() > 0 {
			h.Tick()
		}
		require.NoError(t, <-done)
		h.Tick()
		return err
	}
	search := func(text string) func(*Workspace) error {
		return func(r *Workspace) error {
			return r.Read(Search, func(*snapshot.Snapshot) error { _, err := r.Program(text); return err })
		}
	}
	require.NoError(t, asViewer(search("changed(Load.A)")))
	require.NoError(t, asViewer(func(r *Workspace) error { return r.AddTripwire(&Tripwire{Name: "b", Where: "changed(Load.B)"}) }))
	assert.ErrorContains(t, asViewer(search("changed(Load.C)")), "a viewer has")
	assert.LessOrEqual(t, h.viewersKeep(), viewerMemory)
	assert.Empty(t, h.Tripwires()[0].Fault)
	assert.NoError(t, search("changed(Load)")(h.Workspace()), "the host has no limit")

	h.RemoveTripwire("b")
	assert.NoError(t, asViewer(search("changed(Load.C)")))
}
