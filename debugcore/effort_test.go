package debugcore_test

import (
	"sync/atomic"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// These tests count how often a layer runs, which is what a frame's time follows.

func countingLayer(calls *atomic.Int64) debugcore.Option {
	return soldierLayer(debugcore.Draw(func(p *debugcore.Pen) {
		calls.Add(1)
		p.Sphere(p.Position(), 1, drawq.Red)
	}))
}

func eachSoldier(s *squad, change func(uid *int64, v *vitals)) {
	query := s.Query(arche.All())
	for query.Next() {
		change(&get[badge](s, query.Entity()).Number, get[vitals](s, query.Entity()))
	}
}

func TestAFrameRunsLayersForLittleMoreThanItsBudget(t *testing.T) {
	const n = 100_000
	var calls atomic.Int64
	s := crowd(n)
	d := attach(t, &s.World, squadVocabulary(), countingLayer(&calls))
	effort := func() int64 {
		calls.Store(0)
		require.Len(t, draw(t, d, budget(200)).Items, 200)
		return calls.Load()
	}
	for _, shift := range []int64{0, 1000, 1000, -50_000, 1000} {
		eachSoldier(s, func(uid *int64, _ *vitals) { *uid += shift })
		require.Less(t, effort(), int64(240), "after every UID moved by %d", shift)
	}
}
