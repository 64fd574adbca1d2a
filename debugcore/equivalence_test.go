package debugcore_test

import (
	"flag"
	"fmt"
	"slices"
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

func requireSameFrame(t *testing.T, want, got drawq.Frame, settings any) {
	t.Helper()
	require.Equal(t, want.Categories, got.Categories, "%+v", settings)
	require.Equal(t, want.Warnings, got.Warnings, "%+v", settings)
	require.True(t, slices.Equal(want.Items, got.Items), "the items differ with %+v", settings)
	require.Equal(t, want.Hash(), got.Hash(), "the text differs with %+v", settings)
}
