package conformance

import (
	"math"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugtest"
	"github.com/massdebug/massdebug/record"
)

func TestLockstepAndDiffSeeEveryKindOfParting(t *testing.T) {
	type (
		Bead struct {
			Next *Bead
			Size float64
		}
		Necklace struct{ First *Bead }
		Purse    struct{ Coins int }
	)
	type setting struct {
		w     world
		e     entity
		tenth *Bead
		purse *Purse
	}
	for want, fault := range map[string]func(setting){
		"resource Purse.Coins: 0 != 1": func(s setting) { s.purse.Coins++ },
		"#7 Enemy: absent != present":  func(s setting) { s.w.set(s.e, Enemy{}) },
		"#7 Necklace.First.Next.Next.Next.Next.Next.Next.Next.Next.Next.Size: 0 != NaN": func(s setting) { s.tenth.Size = math.NaN() },
	} {
		onEachBackend(t, func(t *testing.T, newWorld func() world) {
			build := func() setting {
				s := setting{w: newWorld(), tenth: new(Bead), purse: new(Purse)}
				first := s.tenth
				for range 9 {
					first = &Bead{Next: first}
				}
				s.e = s.w.spawn(Identity{7}, Necklace{first})
				s.w.addResource(s.purse)
				return s
			}
			good, bad := build(), build()
			divergence, err := debugtest.FirstDivergence(
				debugtest.Run{Debugger: attach(t, good.w, byIdentity), Step: func() {}},
				debugtest.Run{Debugger: attach(t, bad.w, byIdentity), Step: func() { fault(bad) }}, 3)
			require.NoError(t, err)
			assert.Equal(t, "the runs diverge at tick 1:\n"+want, divergence.String())

			good, bad = build(), build()
			a := perform(t, good.w, 1, []act{{"Work", func(int) {}}}, byIdentity)
			b := perform(t, bad.w, 1, []act{{"Work", func(int) { fault(bad) }}}, byIdentity)
			parting := compared(t, a, b, record.DiffOptions{}).Parting
			assert.Equal(t, "Work", parting.System)
			assert.Equal(t, []string{want}, differenceLines(parting.Differences))
		})
	}
}

func TestQuestionsAboutThePastNameDataBesideALock(t *testing.T) {
	type Vault struct {
		sync.Mutex
		Bars []int
	}
	onEach(t, func(t *testing.T, w world) {
		vault := new(Vault)
		w.addResource(vault)
		r := perform(t, w, 2, []act{{"Fill", func(tick int) { vault.Bars = append(vault.Bars, tick) }}})
		const want = "conformance.Vault.Bars is behind a lock"
		onset, err := r.First(t.Context(), "changed(Vault)")
		require.NoError(t, err)
		systems, err := r.Systems(t.Context())
		require.NoError(t, err)
		assert.Contains(t, onset.LeftOut, "behind a lock")
		assert.Equal(t, want, systems.LeftOut)
		assert.Equal(t, want, traced(t, r, "Vault").LeftOut)
		assert.Equal(t, []string{want}, compared(t, r, r, record.DiffOptions{}).LeftOut)
	})
}
