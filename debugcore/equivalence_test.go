package debugcore_test

import (
	"flag"
	"fmt"
	"slices"
	"testing"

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

func requireSameFrame(t *testing.T, want, got drawq.Frame, settings any) {
	t.Helper()
	require.Equal(t, want.Categories, got.Categories, "%+v", settings)
	require.Equal(t, want.Warnings, got.Warnings, "%+v", settings)
	require.True(t, slices.Equal(want.Items, got.Items), "the items differ with %+v", settings)
	require.Equal(t, want.Hash(), got.Hash(), "the text differs with %+v", settings)
}
