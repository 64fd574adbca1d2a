package conformance

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// A search is compiled again when an interface first holds a type. That must not cost it the previous tick.
func TestANewTypeInAnInterfaceLosesNoTick(t *testing.T) {
	type (
		short struct {
			Steps int8
			Path  []int
			Done  bool
		}
		flag bool
		long struct {
			Steps int32
			Done  flag
		}
		exact struct{ Steps float32 }
		Mind  struct {
			Task any
			Age  int
		}
	)
	walk := func(steps int8) short { return short{Steps: steps, Path: []int{int(steps)}, Done: true} }
	// The tasks of #1 and #2 in each tick, from tick 1.
	tasks := [][2]any{
		{nil, nil}, {nil, nil}, {walk(-3), nil}, {walk(-2), nil},
		{walk(-2), long{Steps: 7}}, {walk(-1), long{Steps: 7}}, {walk(-1), exact{0.5}}, {walk(1), exact{0.5}},
	}
	for where, want := range map[string][]int64{
		"prev(Mind.Task.Steps) == -2":                               {5, 6},
		"prev(Mind.Task.Steps * 2) == -2":                           {7, 8},
		"prev(Mind.Task.Done)":                                      {4, 5, 6, 7, 8},
		"changed(Mind.Task.Steps)":                                  {4, 6, 8},
		"changed(Mind.Task.Steps) || Mind.Age == 7":                 {4, 6, 7, 8},
		"prev(sum(Mind.Task.Steps)) == 6":                           {7},
		"prev(sum(Mind.Task.Steps)) == 0":                           {3}, // before that, Steps might be a list
		"prev(max(Mind.Task.Steps)) == -2":                          {5},
		"sum(prev(Mind.Task.Steps)) == -3":                          {4},
		"sum(prev(sum(Mind.Task.Path))) == -2":                      {5, 6},
		"Mind.Task.Steps + prev(Mind.Age) == -1":                    {3},
		"any(Mind.Task.Path, it + prev(Mind.Age) == -1)":            {3},
		"sum(Mind.Task.Path, it + prev(Mind.Age)) == -1":            {3},
		"Mind.Task.Path[prev(Mind.Age) - 2] == -3":                  {3},
		"held(Mind.Age > 0, 3) && prev(Mind.Task.Steps) < 0":        {4, 5, 6, 7, 8},
		"any(Mind.Task.Path, held(Mind.Age > 0, 3))":                {3, 4, 5, 6, 7, 8},
		"sum(sum(Mind.Task.Path)) == -2":                            {4, 5},
		"added(Mind.Task.Steps < 0)":                                {3},
		"any(Mind.Task.Path, it < prev(Mind.Age)) && changed(Mind)": {3, 4, 5, 6, 7, 8},
	} {
		t.Run(where, func(t *testing.T) {
			onEach(t, func(t *testing.T, w world) {
				first := w.spawn(Identity{1}, Mind{})
				second := w.spawn(Identity{2}, Mind{})
				d := attach(t, w, byIdentity)
				rec, err := record.Start(d, record.Options{})
				require.NoError(t, err)
				defer rec.Close()
				search := "#1 && (" + where + ")"
				matches := func(d *debugcore.Debugger) bool {
					found, err := d.Find(search, 0)
					require.NoError(t, err)
					return found.Matched > 0
				}
				var live []int64
				for i, task := range tasks {
					*get[Mind](w, first) = Mind{Task: task[0], Age: i + 1}
					get[Mind](w, second).Task = task[1]
					d.Tick()
					if matches(d) {
						live = append(live, d.TickNumber())
					}
				}
				assert.Equal(t, want, live, "live")
				for _, tick := range want {
					onset, err := rec.First(t.Context(), fmt.Sprintf("%s && Mind.Age == %d", search, tick))
					require.NoError(t, err)
					assert.Equal(t, tick, onset.Tick, "first")
					past, err := rec.At(tick)
					require.NoError(t, err)
					assert.True(t, matches(past), "at tick %d", tick)
					past.Close()
				}
			})
		})
	}
}

func TestASumThatMayBeOverAListIsRightOrUnknown(t *testing.T) {
	type (
		walk struct {
			Path  []int
			Steps int
		}
		Mind struct{ Task any }
	)
	onEach(t, func(t *testing.T, w world) {
		walker := w.spawn(Identity{1}, Mind{})
		w.spawn(Identity{2}, Mind{})
		d := attach(t, w, byIdentity)
		for where, want := range map[string]struct {
			matched int
			unknown bool
		}{
			"sum(Mind.Task.Path) == 0":           {0, true},
			"sum(Mind.Task.Path) + 1 < 5":        {0, true},
			"!(sum(Mind.Task.Path) == 0)":        {0, true},
			"count(sum(Mind.Task.Path) < 1) > 0": {0, true},
			"sum(Mind.Task.Path) > 5":            {0, false},
			"sum(Mind.Task.Path, it) == 0":       {0, false},
			"sum(Mind.Task.Steps * 1) == 0":      {1, false},
			"sum(sum(Mind.Task.Path)) == 0":      {1, false},
		} {
			got := search(t, d, where)
			assert.Equal(t, want.matched, got.Matched, where)
			assert.Equal(t, want.unknown, got.Unread, where)
		}
		table, err := d.Select(debugcore.Query{Columns: []string{"sum(Mind.Task.Path)"}, Limit: 1})
		require.NoError(t, err)
		assert.Empty(t, table.Rows[0].Values[0].Text)
		assert.Contains(t, table.LeftOut, "may be a number or a list")

		const isEmpty, isLong = "sum(Mind.Task.Path) == 0", "sum(Mind.Task.Path) > 5"
		require.NoError(t, d.AddTripwire(debugcore.Tripwire{Where: isEmpty}))
		require.NoError(t, d.AddTripwire(debugcore.Tripwire{Where: isLong}))
		d.Tick()
		get[Mind](w, walker).Task = walk{Path: []int{1, 2}}
		d.Tick()
		assert.Equal(t, debugcore.VerdictUnknown, d.Tripwires()[0].Verdict)
		assert.Equal(t, debugcore.VerdictPassed, d.Tripwires()[1].Verdict)
		assert.Equal(t, 1, count(t, d, "sum(Mind.Task.Path) == 3"))
		assert.Equal(t, debugcore.Matches{Entities: []debugcore.Entity{}}, search(t, d, isEmpty))
	})
}
