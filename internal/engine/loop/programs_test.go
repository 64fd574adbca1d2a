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
	l := New(Config{Source: source, Pool: pool, Workers: 1})
	defer l.Close()

	viewer := &Viewer{TimeLimit: time.Minute}
	asViewer := func(request func(*Workspace) error) (err error) {
		done := make(chan error)
		go func() { done <- l.Do(context.Background(), viewer, func(w *Workspace) { err = request(w) }) }()
		for l.viewers.waiting.Load() == 0 {
			time.Sleep(time.Millisecond)
		}
		for l.viewers.waiting.Load() > 0 {
			l.Tick()
		}
		require.NoError(t, <-done)
		l.Tick()
		return err
	}
	search := func(text string) func(*Workspace) error {
		return func(w *Workspace) error {
			return w.Read(Search, func(*snapshot.Snapshot) error { _, err := w.Program(text); return err })
		}
	}
	require.NoError(t, asViewer(search("changed(Load.A)")))
	require.NoError(t, asViewer(func(w *Workspace) error { return w.AddTripwire(&Tripwire{Name: "b", Where: "changed(Load.B)"}) }))
	assert.ErrorContains(t, asViewer(search("changed(Load.C)")), "a viewer has")
	assert.LessOrEqual(t, l.viewerBytes(), viewerMemory)
	assert.Empty(t, l.Tripwires()[0].Fault)
	assert.NoError(t, search("changed(Load)")(l.Workspace()), "the host has no limit")

	l.RemoveTripwire("b")
	assert.NoError(t, asViewer(search("changed(Load.C)")))
}
