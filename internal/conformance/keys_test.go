package conformance

import (
	"testing"
	"time"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
)

func TestAKeyThatIsSpeltAnotherWayIsFoundOrRefused(t *testing.T) {
	type (
		berth struct {
			Pier1 string
			Deep  bool
		}
		Port struct {
			Silos  map[grain]int
			Plots  map[acre]int
			Berths map[berth]int
			Tides  map[float64]int
			Waits  map[time.Duration]int
			Flags  map[bool]int
			Yards  []map[grain]int
			At     acre
		}
	)
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Identity{1}, Port{
			Silos: map[grain]int{2: 1}, Plots: map[acre]int{{-1, 20}: 1}, Berths: map[berth]int{{"a 1.0", true}: 1},
			Tides: map[float64]int{1.5: 1, 20: 1}, Waits: map[time.Duration]int{time.Minute: 1}, Flags: map[bool]int{true: 1},
			Yards: []map[grain]int{nil, {1: 1}},
		})
		liveAndRecorded(t, w, nil, nil, func() {}, func(t *testing.T, d *debugcore.Debugger) {
			for _, entry := range []string{
				"Silos[Wheat]", "Silos[wheat]", `Silos["wheat"]`, "Plots[(-1, 20)]", "Plots[(-1,20)]", "Plots[( -1.0, 20 )]",
				`Berths[{Pier1:"a 1.0" Deep:true}]`, `Berths[{Pier1: "a 1.0"  Deep: true}]`, "Tides[1.50]", "Tides[20.0]", "Tides[20]",
				`Waits["60s"]`, "Waits[time.Minute]", "Flags[true]",
			} {
				assert.Equal(t, 1, count(t, d, "Port."+entry+" == 1"), entry)
			}
			assert.Equal(t, 1, count(t, d, "any(Port.Yards, it[rye] == 1)"))
			for entry, want := range map[string]string{
				"Plots[(Port.At.X, Port.At.Y)]": "a constant such as (0, 0)", "Plots[(1, 2, 3)]": "a constant such as (0, 0)",
				"Tides[Port.At.X + 0.5]": "a constant such as 0", `Waits["soon"]`: "is a duration",
			} {
				_, err := d.Find("Port."+entry+" == 1", 0)
				assert.ErrorContains(t, err, want, entry)
			}

			misspelt, err := d.Find("Port.Silos[Wheet] == 1", 0)
			if err != nil { // a recording knows all names
				assert.ErrorContains(t, err, `did you mean "Wheat"?`)
			} else {
				assert.True(t, misspelt.Unread)
				assert.Contains(t, misspelt.LeftOut, `did you mean "Wheat"?`)
			}
			absent, err := d.Find("Port.Silos[Barley] == 0", 0)
			require.NoError(t, err)
			assert.Equal(t, 1, absent.Matched)
			assert.Contains(t, absent.LeftOut, `has had the name "Barley"`)
		})
	})
}

func TestNoEntityIsAKeyAsItIsPrinted(t *testing.T) {
	type Debts struct{ To map[ark.Entity]int }
	w := ark.NewWorld()
	ark.NewMap1[Debts](w).NewEntity(&Debts{To: map[ark.Entity]int{{}: 3, w.NewEntity(): 5}})
	d, err := arkdebug.Attach(w)
	require.NoError(t, err)
	defer d.Close()
	assert.Equal(t, 1, count(t, d, "Debts.To[none] == 3"))
}
