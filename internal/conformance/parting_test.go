package conformance

import (
	"fmt"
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

func TestADiffGivesEachStretchInWhichRunsDiffer(t *testing.T) {
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		run := func(ticks int, isWrong func(tick int) bool) *record.Recording {
			w := newWorld()
			e := w.spawn(Identity{1}, Health{})
			set := func(tick int) { w.set(e, Health{Current: map[bool]float32{true: float32(tick)}[isWrong(tick)]}) }
			return perform(t, w, ticks, []act{{"Idle", func(int) {}}, {"Set", set}}, byIdentity)
		}
		good := run(40, func(int) bool { return false })
		result := compared(t, good, run(40, func(tick int) bool { return tick >= 3 && tick < 7 || tick == 9 || tick > 37 }), record.DiffOptions{})
		assert.Contains(t, result.String(), `
when they differ:
  ticks 3 to 6, after Set: #1 Health.Current: 0 != 3
  tick 9, after Set: #1 Health.Current: 0 != 9
  ticks 38 to 40 (the last compared), after Set: #1 Health.Current: 0 != 38
`)
		result = compared(t, good, run(40, func(tick int) bool { return tick%2 == 1 }), record.DiffOptions{})
		assert.Len(t, result.Parting.Stretches, 20)
		assert.Contains(t, result.String(), "0 != 19\n  and 10 more stretches\n")
	})
}

func TestADiffSaysSinceWhenRowsAreInAnotherOrder(t *testing.T) {
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		run := func(tagAt int) *record.Recording {
			w := newWorld()
			all := crowd(w, 5)
			at := func(when int, do func()) func(int) {
				return func(tick int) {
					if tick == when {
						do()
					}
				}
			}
			return perform(t, w, 9, []act{
				{"Tag", at(tagAt, func() { w.set(all[0], Asleep{}) })},
				{"Untag", at(tagAt, func() { w.unset(all[0], Asleep{}) })},
				{"Pick", at(8, func() { get[Health](w, w.entities()[0]).Max = 0 })},
			}, byIdentity)
		}
		for _, tagAt := range []int{3, 8} {
			result := compared(t, run(0), run(tagAt), record.DiffOptions{})
			assert.Equal(t, []any{int64(8), "Pick"}, []any{result.Parting.Tick, result.Parting.System})
			assert.Equal(t, []string{fmt.Sprintf(
				"the rows are in another order since tick %d, after Untag, so a query meets the entities in another order", tagAt)},
				result.Notes)
		}
		late := compared(t, run(0).Between(8, 9), run(3), record.DiffOptions{})
		assert.Contains(t, late.String(), "the rows are in another order from the first tick that was compared, 8,")
		assert.Empty(t, compared(t, run(0), run(9), record.DiffOptions{}).Notes)
	})
}

func TestADiffSaysSinceWhenSystemsAreInAnotherOrder(t *testing.T) {
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		run := func(swapAt int, eachSystem bool) *record.Recording {
			w := newWorld()
			e := w.spawn(Identity{1}, Health{})
			hit := act{"Hit", func(tick int) { get[Health](w, e).Current += float32(tick / 6) }}
			double := act{"Double", func(int) { get[Health](w, e).Current *= 2 }}
			return performInOrder(t, w, 7, eachSystem, func(tick int) []act {
				if tick >= swapAt {
					return []act{double, hit}
				}
				return []act{hit, double}
			}, byIdentity)
		}
		for _, eachSystem := range []bool{true, false} {
			result := compared(t, run(99, eachSystem), run(4, eachSystem), record.DiffOptions{})
			assert.EqualValues(t, 6, result.Parting.Tick)
			assert.Contains(t, result.Notes, "the systems run in another order since tick 4: Hit comes before Double in A, and after it in B")
		}
	})
}
