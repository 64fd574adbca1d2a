package debugcore_test

import (
	"flag"
	"fmt"
	"slices"
	"sync/atomic"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

var worlds = flag.Int("worlds", 60, "how many random worlds hold the tuned pipeline to the reference")

func TestTunedEqualsTheReferenceOnRandomWorlds(t *testing.T) {
	n := *worlds
	if testing.Short() {
		n /= 5
	}
	for seed := range uint64(n) {
		t.Run(fmt.Sprint("seed=", seed), func(t *testing.T) {
			w := newRandomWorld(seed)
			vocabulary := w.vocabulary()
			reference := attach(t, &w.World, vocabulary, debugcore.WithReferencePipeline(), debugcore.WithWorkers(pick(w.rng, 1, 3)))
			tuned := []*debugcore.Debugger{
				attach(t, &w.World, vocabulary, debugcore.WithWorkers(pick(w.rng, 2, 7, 64))),
				attach(t, &w.World, vocabulary, debugcore.WithWorkers(1), debugcore.WithPortableKernels()),
			}
			shapes, overlays := w.settings()
			for frame := range 6 {
				if frame == 3 {
					shapes, overlays = w.settings()
				}
				wantShapes, wantOverlays, wantRows := draw(t, reference, shapes), label(t, reference, overlays), reference.CollectStats(nil)
				for _, d := range tuned {
					requireSameFrame(t, wantShapes, draw(t, d, shapes), shapes)
					requireSameFrame(t, wantOverlays, label(t, d, overlays), overlays)
					require.Equal(t, wantRows, d.CollectStats(nil))
				}
				w.change()
			}
		})
	}
}

// A large frame with no budget is laid out by rank if its UIDs are close and distinct, and is sorted otherwise.
func TestTunedEqualsTheReferenceOnLargeFrames(t *testing.T) {
	s := crowd(70_000)
	reference := attach(t, &s.World, squadVocabulary(), debugcore.WithReferencePipeline())
	tuned := attach(t, &s.World, squadVocabulary(), debugcore.WithWorkers(3))
	for _, change := range []func(uid int64) int64{
		func(uid int64) int64 { return 3*uid - 100_000 },
		func(uid int64) int64 { return uid / 4 },
		func(uid int64) int64 { return uid << 30 },
	} {
		query := s.Query(arche.All())
		for query.Next() {
			b := get[badge](s, query.Entity())
			*b = badge{change(b.Number)}
		}
		want := draw(t, reference, budget(0))
		require.GreaterOrEqual(t, len(want.Items), 70_000)
		requireSameFrame(t, want, draw(t, tuned, budget(0)), change(1))
	}
}

func TestTheItemLimitCutsAFrameThatCouldBeLaidOutByRank(t *testing.T) {
	s := crowd(1000)
	limit := debugcore.WithMaxItems(999)
	want := draw(t, attach(t, &s.World, squadVocabulary(), limit, debugcore.WithReferencePipeline()), budget(0))
	require.Len(t, want.Items, 999)
	requireSameFrame(t, want, draw(t, attach(t, &s.World, squadVocabulary(), limit), budget(0)), "no budget")
}

// If few entities draw, a frame takes several scans, and each guesses a bound beyond that of the one before.
func TestTunedEqualsTheReferenceAfterSeveralGuesses(t *testing.T) {
	s := crowd(40_000)
	for _, oneIn := range []int64{2, 3, 5, 6, 11, 26} {
		few := soldierLayer(debugcore.Draw1(func(p *debugcore.Pen, b *badge) {
			if b.Number%oneIn == 0 || b.Number > 100 && b.Number < 200 {
				p.Sphere(p.Position(), 1, drawq.Red)
			}
		}))
		reference := attach(t, &s.World, squadVocabulary(), few, debugcore.WithReferencePipeline())
		tuned := attach(t, &s.World, squadVocabulary(), few)
		for _, places := range []int{200, 900} {
			requireSameFrame(t, draw(t, reference, budget(places)), draw(t, tuned, budget(places)), oneIn)
		}
	}
}

// A guess samples clusters of rows. In small tables many of those would run past the last entity.
func TestAGuessReadsNoRowBeyondItsTable(t *testing.T) {
	type (
		member struct{ arche.Relation }
		place  struct{ X float32 }
	)
	world := arche.NewWorld()
	at := arche.ComponentID[place](&world)
	relation := arche.ComponentID[member](&world)
	builder := arche.NewBuilder(&world, at, relation).WithRelation(relation)
	for i := range 2500 {
		group := world.NewEntity()
		for range 2 {
			(*place)(world.Get(builder.New(group), at)).X = float32(1 + i)
		}
	}
	var strays atomic.Int32
	d := attach(t, &world, debugcore.WithPositionFunc(func(p *place) drawq.Vec3 {
		if p.X == 0 {
			strays.Add(1)
		}
		return drawq.Vec3{X: p.X}
	}))
	settings := budget(10)
	settings.Rank = debugcore.Nearest
	settings.Camera = drawq.Camera{Up: drawq.Vec3{Z: 1}}
	require.Len(t, draw(t, d, settings).Items, 10)
	require.Zero(t, strays.Load())
}

func requireSameFrame(t *testing.T, want, got drawq.Frame, settings any) {
	t.Helper()
	require.Equal(t, want.Categories, got.Categories, "%+v", settings)
	require.Equal(t, want.Warnings, got.Warnings, "%+v", settings)
	require.True(t, slices.Equal(want.Items, got.Items), "the items differ with %+v", settings)
	require.Equal(t, want.Hash(), got.Hash(), "the text differs with %+v", settings)
}
