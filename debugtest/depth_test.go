package debugtest_test

import (
	"strings"
	"sync"
	"testing"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/debugtest"
	"github.com/massdebug/massdebug/record"
)

// recordTwoTicks records a world with one component. In the second tick, a system calls change.
func recordTwoTicks[T any](t *testing.T, component *T, change func()) *debugcore.Debugger {
	world := ecs.NewWorld()
	mapper := generic.NewMap1[T](&world)
	mapper.NewWith(component)
	d := debugtest.Attach(t, &world)
	debugtest.Record(t, d, record.Options{EachSystem: true})
	for tick := 1; tick <= 2; tick++ {
		_, err := d.Find("changed(Necklace)", 0)
		require.NoError(t, err)
		d.BeginSystem("Idle")
		d.BeginSystem("Polish")
		if tick == 2 {
			change()
		}
		d.Tick()
	}
	return d
}

// The two builds declare types of the same names, and store them differently.
func necklaceOfOldBuild(t *testing.T, shine int32) *debugcore.Debugger {
	type (
		Clasp struct{ Size int }
		Bead  struct {
			Shine int32
			Next  *Bead
			Clasp *Clasp
		}
		Necklace struct{ First *Bead }
	)
	beads := make([]Bead, 100)
	for i := range beads {
		beads[i] = Bead{Next: &beads[(i+1)%len(beads)], Clasp: &Clasp{}}
	}
	return recordTwoTicks(t, &Necklace{&beads[0]}, func() { beads[20].Shine = shine })
}

func necklaceOfNewBuild(t *testing.T, shine int64) *debugcore.Debugger {
	type (
		Clasp struct {
			Size  int
			Maker any
		}
		Bead struct {
			Clasp      *Clasp
			Prev, Next *Bead
			Shine      int64
		}
		Necklace struct {
			First *Bead
			Till  struct {
				sync.Mutex
				Coins []int
			}
		}
	)
	beads := make([]Bead, 100)
	for i := range beads {
		beads[i] = Bead{Next: &beads[(i+1)%len(beads)], Prev: &beads[0], Clasp: &Clasp{}}
	}
	return recordTwoTicks(t, &Necklace{First: &beads[0]}, func() { beads[20].Shine = shine })
}

var farBead = "Necklace.First." + strings.Repeat("Next.", 20) + "Shine"

func TestEveryQuestionSeesAChangeDeepInARing(t *testing.T) {
	for shine, changes := range []int{0, 1} {
		d := necklaceOfOldBuild(t, int32(shine))
		past, err := record.Of(d).Last()
		require.NoError(t, err)
		for _, world := range []*debugcore.Debugger{d, past} {
			found, err := world.Find("changed(Necklace)", 0)
			require.NoError(t, err)
			assert.Equal(t, changes, found.Matched)
		}
		differences, err := debugcore.Diff(d, past, 1)
		require.NoError(t, err)
		assert.Empty(t, differences.List)

		systems, err := record.Of(d).Systems(t.Context())
		require.NoError(t, err)
		assert.Equal(t, []int64{0, int64(changes)}, []int64{systems.List[0].Changed, systems.List[1].Changed})
		history, err := record.Of(d).History(t.Context(), "1")
		require.NoError(t, err)
		assert.Equal(t, changes, strings.Count(history.String(), farBead))
	}
}

func TestRingsOfTwoBuildsAreComparedByName(t *testing.T) {
	old := record.Of(necklaceOfOldBuild(t, 1))
	result, err := record.Diff(t.Context(), old, record.Of(necklaceOfNewBuild(t, 1)), record.DiffOptions{})
	require.NoError(t, err)
	assert.Nil(t, result.Parting)
	assert.Len(t, result.LeftOut, 1)

	result, err = record.Diff(t.Context(), old, record.Of(necklaceOfNewBuild(t, 2)), record.DiffOptions{})
	require.NoError(t, err)
	assert.Contains(t, result.String(), "tick 2, in system Polish:\n  #1 "+farBead+": 1 != 2\nthey agree")
}
