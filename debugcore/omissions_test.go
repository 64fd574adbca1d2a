package debugcore_test

import (
	"sync"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

type (
	Strongbox struct {
		sync.Mutex
		Amounts []float64
		Owners  []arche.Entity
	}
	Notebook struct {
		sync.Mutex
		Text string
	}
	Sealed struct{ Amount float64 }
	Vault  struct {
		X, Y  float64
		Guard arche.Entity
		Box   *Strongbox
	}
	Desk struct {
		Height float64
		Clerk  arche.Entity
		Notes  *Notebook
	}
	Drawer struct {
		Width float64
		Inner Sealed
	}
	Parcel struct {
		Sender   arche.Entity
		Contents any
	}
)

// office returns the debugger of a world with one entity, and that entity's parcel.
func office(t *testing.T, options ...debugcore.Option) (*debugcore.Debugger, *Parcel) {
	world := new(arche.NewWorld())
	mapper := generic.NewMap4[Vault, Desk, Drawer, Parcel](world)
	_, _, _, parcel := mapper.Get(mapper.New())
	d, err := debugcore.Attach(world, append(options, debugcore.WithClosed(Sealed{}), debugcore.WithPosition("Vault"))...)
	require.NoError(t, err)
	t.Cleanup(func() { d.Close() })
	return d, parcel
}

func TestASearchSaysWhatItPassedOver(t *testing.T) {
	d, parcel := office(t)
	// The list is long enough that the walker caches it.
	parcel.Contents = append(make([]any, 1000), &Strongbox{}, Sealed{})
	const locked = " that are behind a lock; see WithOpen"
	for where, want := range map[string]string{
		"nan(Vault)":       "nan does not search the numbers in Vault" + locked,
		"dangling(Vault)":  "dangling does not search the links in Vault" + locked,
		"changed(Vault)":   "changed does not compare the parts of Vault" + locked,
		"changed(Desk)":    "changed does not compare the parts of Desk" + locked,
		"nan(Drawer)":      "nan does not search the numbers in Drawer that are closed",
		"nan(Parcel)":      "nan does not search the numbers in Parcel" + locked + "; nan does not search the numbers in Parcel that are closed",
		"dangling(Parcel)": "dangling does not search the links in Parcel" + locked + "; dangling does not search the links in Parcel that are closed",
		"changed(Parcel)":  "changed does not compare the parts of Parcel" + locked + "; changed does not compare the parts of Parcel that are closed",

		"count(nan(Vault)) > 0":                          "nan does not search the numbers in Vault" + locked,
		"nan(Desk) || dangling(Desk)":                    "",
		"nan(Vault.Box.Amounts) || changed(Vault.Guard)": "",
	} {
		find := func() debugcore.Matches {
			found, err := d.Find(where, 1)
			require.NoError(t, err, where)
			return found
		}
		find()
		_, _ = d.Summarize("", "Desk.Height where "+where) // it starts keeping the previous tick
		d.Tick()
		assert.Equal(t, want, find().LeftOut, where)
		assert.Equal(t, want != "" && where != "nan(Drawer)", find().Unread, where)
		assert.Zero(t, testing.AllocsPerRun(10, func() { _, _ = d.Find(where, 1) }), where)

		table, err := d.Select(debugcore.Query{Where: where, Limit: 1})
		require.NoError(t, err)
		assert.Equal(t, want, table.LeftOut, where)
		summary, err := d.Summarize("", "Desk.Height where "+where)
		require.NoError(t, err)
		assert.Equal(t, want, summary.LeftOut, where)
		density, err := d.Density(debugcore.DensitySettings{Width: 1, Height: 1, Columns: 1, Rows: 1, Where: where})
		require.NoError(t, err)
		assert.Equal(t, want, density.LeftOut, where)
	}

	parcel.Contents = 1.5
	found, err := d.Find("nan(Parcel)", 1)
	require.NoError(t, err)
	assert.Empty(t, found.LeftOut, "an earlier search does not count")
}

func TestAFrameSaysWhatItsWherePassedOver(t *testing.T) {
	d, _ := office(t)
	settings := debugcore.DefaultDrawSettings()
	settings.Enable, settings.Where = true, "!nan(Vault)"
	frame, err := d.DrawWorld(settings)
	require.NoError(t, err)
	want := drawq.Warning{Kind: drawq.NotRecorded, Detail: "nan does not search the numbers in Vault that are behind a lock; see WithOpen"}
	assert.Contains(t, frame.Warnings, want)
	assert.Zero(t, testing.AllocsPerRun(10, func() { _, _ = d.DrawWorld(settings) }))
}

func TestATripwiresVerdictCoversAllOfItsChecks(t *testing.T) {
	tick := int64(5)
	d, parcel := office(t, debugcore.WithClock(func() int64 { return tick }))
	for _, where := range []string{"nan(Parcel)", "nan(Drawer)", "nan(Vault)", "changed(Desk.Height)", "!nan(Vault)"} {
		require.NoError(t, d.AddTripwire(debugcore.Tripwire{Where: where}))
	}
	verdicts := func() (list []debugcore.Verdict) {
		for _, status := range d.Tripwires() {
			list = append(list, status.Verdict)
		}
		return list
	}
	const passed, failed, unknown = debugcore.VerdictPassed, debugcore.VerdictFailed, debugcore.VerdictUnknown
	assert.Equal(t, []debugcore.Verdict{"", "", unknown, unknown, unknown}, verdicts())

	d.Tick() // the clock has not moved, so there is no previous tick
	assert.Equal(t, []debugcore.Verdict{passed, passed, unknown, unknown, failed}, verdicts())

	for _, parcel.Contents = range []any{&Strongbox{}, nil} {
		tick++
		d.Tick()
		assert.Equal(t, []debugcore.Verdict{unknown, passed, unknown, passed, failed}, verdicts())
	}
	assert.Contains(t, d.Tripwires()[0].LeftOut, "in Parcel that are behind a lock")
	assert.Empty(t, d.Tripwires()[3].LeftOut)
}
