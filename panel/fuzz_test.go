package panel

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzSocketMessage takes a message all the way: parsed, read from a world, encoded and decoded.
func FuzzSocketMessage(f *testing.F) {
	for _, seed := range []string{
		"next", "now ", "later x=1", "next %zz", "next world=nowhere",
		"now budget=3&on=Name&off=Body&thickness=2&pooled=0&distance=5&camera=1,2,3,0,0,1",
		"now where=health.Current+%3C+4+%26%26+!nan(position)&rank=lowest&by=position.X",
		"now watch=Unit:profile.Name&watch=Unit:&labels=2&label_distance=1e38&label_step=0&uids=1152921504606846977,-1",
		"next fit=1&select=2.0&area=-1,-1,10,2&cells=16,4&share=100",
		"next select=4294967295.4294967295&area=3e38,0,1e-40,1&camera=NaN,0,0,0,0,0&thickness=Inf&rank=nearest",
	} {
		f.Add(seed)
	}
	h := newHost(f, 8)
	h.hang()
	componentOf[position](h, 5).X = float32(math.Inf(1))

	f.Fuzz(func(t *testing.T, message string) {
		asked, err := parseViewRequest(message)
		if err != nil {
			require.LessOrEqual(t, len(err.Error()), 123, "the reason must fit in a close frame")
			return
		}
		v, u := viewer{handler: &Handler{}}, &update{State: stateLive}
		v.view, err = defaultView().with(asked.query)
		u.warn(err)
		v.read(h.d, defaultView(), u)
		encoded, err := u.appendTo(nil)
		require.NoError(t, err)

		seen := decode(t, encoded)
		for _, unit := range seen.units() {
			require.Less(t, unit, len(h.units))
		}
		for _, warning := range append(seen.Warnings, v.frames.warnings()...) {
			require.NotContains(t, warning, "runtime error", "a panic was recovered")
		}
	})
}
