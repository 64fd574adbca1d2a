package panel

import (
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

func TestViewsChooseWhatIsDrawn(t *testing.T) {
	t.Parallel()
	viewer := connect(t, serve(t, newHost(t, 31).d))
	for query, want := range map[string][]int{
		"budget=3":                {0, 1, 2},
		"shapes=0":                {},
		"off=Body":                {},
		"budget=2&on=Name":        {0, 1, 0, 1},
		"where=health.Current>28": {29, 30},
		"budget=2&rank=highest&by=health.Current":       {29, 30},
		"budget=1&rank=nearest&camera=7,0,0,0,1,0":      {7},
		"shapes=0&watch=Unit:health.Current&labels=2":   {0, 1},
		"shapes=0&watch=Unit:&uids=" + uidOf(9):         {9},
		"budget=1&select=21.0":                          {0, 20},
		"budget=1&select=1.0":                           {0},
		"shapes=0&watch=Unit:health.Current&overlays=0": {},
	} {
		seen := viewer.see(query)
		assert.Empty(t, seen.Warnings, query)
		assert.Equal(t, want, seen.units(), query)
	}
	assert.Equal(t, []drawq.CategoryCount{{Key: "Unit", Drawn: 30, Total: 31, Cut: true}}, viewer.see("budget=30").Frame.Drawn)
}

func TestEachViewerHasItsOwnCamera(t *testing.T) {
	t.Parallel()
	server := serve(t, newHost(t, 31).d)
	near, far := connect(t, server), connect(t, server)
	for range 2 {
		assert.Equal(t, []int{0, 1}, near.see("distance=1&camera=0,0,0,0,0,1").units())
		assert.Equal(t, []int{19, 20, 21}, far.see("distance=1&camera=20,0,0,0,0,1").units())
	}
}

func TestBadSettingsAreWarnedOfAndTheRestHolds(t *testing.T) {
	t.Parallel()
	viewer := connect(t, serve(t, newHost(t, 5).d))
	for query, cause := range map[string]string{
		"distance=-1":                    `distance is "-1"`,
		"bugdet=1":                       `did you mean "budget"`,
		"watch=Unit:helth.Current&uids=": `"health"`,
		"select=x":                       "an index and a generation",
	} {
		seen := viewer.see("budget=2&" + query)
		assert.Contains(t, strings.Join(seen.Warnings, "\n"), cause)
		assert.Equal(t, 2, seen.Frame.Drawn[0].Drawn, query)
	}

	_, err := viewer.exchange("hello")
	assert.Equal(t, websocket.StatusPolicyViolation, websocket.CloseStatus(err))
}

func TestSelectedEntityIsGoneOnceItsIndexIsReused(t *testing.T) {
	t.Parallel()
	h := newHost(t, 3)
	viewer := connect(t, serve(t, h.d))
	assert.Equal(t, uidOf(1), viewer.see("select=2.0").Selection.Entity.UID)

	h.between(func() { h.world.RemoveEntity(h.units[1]); h.addUnit() })
	gone := viewer.see("select=2.0").Selection
	assert.True(t, gone.Gone)
	assert.Nil(t, gone.Entity)
	assert.Equal(t, uidOf(3), viewer.see("select=2.1").Selection.Entity.UID)
}

func TestWorldsComeAndGo(t *testing.T) {
	t.Parallel()
	var registry debugcore.Registry
	viewer := connect(t, serve(t, nil, WithRegistry(&registry)))
	assert.Equal(t, stateNoWorld, viewer.see("world=yard").State)
	for units := range 2 {
		h := newHost(t, units+1, debugcore.WithRegistry(&registry))
		seen := viewer.see("world=yard")
		assert.Equal(t, "yard", seen.World["name"])
		assert.Len(t, seen.units(), units+1)
		h.d.Close()
	}
}

func TestWithSettings(t *testing.T) {
	t.Parallel()
	draw, overlays := debugcore.DefaultDrawSettings(), debugcore.DefaultOverlaySettings()
	draw.MaxCountPerCategory, draw.Layers = 1, map[string]bool{"body": false, "NAME": true}
	overlays.MaxCount, overlays.Overlays = 1, []debugcore.Overlay{{Category: "Unit", Fragment: "health", Property: "Current"}}
	viewer := connect(t, serve(t, newHost(t, 5).d, WithSettings(draw, overlays)))
	draw.Layers["body"] = true // the option has a copy

	first := viewer.see("")
	assert.Equal(t, hostileName+"#"+uidOf(0)+" 0", string(first.text))
	assert.Contains(t, first.World["defaults"], "watch=Unit%3Ahealth.Current")
	assert.Contains(t, first.World["layers"], map[string]any{"name": "Body", "category": "Unit", "on": false})
	assert.Empty(t, viewer.see("watch=&off=Name").units())
	assert.Equal(t, first.text, viewer.see("").text, "one request must not change the defaults of the next")

	draw.MaxDrawDistance = float32(math.NaN())
	_, err := Serve(nil, "", WithSettings(draw, overlays))
	assert.ErrorContains(t, err, `distance is "NaN"`)
}

func TestViewerThatDoesNotAskCostsNothing(t *testing.T) {
	t.Parallel()
	var drawn atomic.Int64
	counter := debugcore.Layer{Name: "Count", Category: "Unit", Draw: debugcore.Draw(func(*debugcore.Pen) { drawn.Add(1) })}
	h := newHost(t, 1, debugcore.WithLayers(counter))
	connect(t, serve(t, h.d)).see("")

	before, calls := drawn.Load(), h.calls.Load()
	require.Positive(t, before)
	eventually(t, func() bool { return h.calls.Load() > calls+100 })
	assert.Equal(t, before, drawn.Load())
}

func TestViewerThatStopsReadingIsDropped(t *testing.T) {
	t.Parallel()
	h := newHost(t, 5000)
	server := serve(t, h.d, withTimeouts(func(t *timeouts) { t.peer = 300 * time.Millisecond }))
	stuck := connect(t, server)
	eventually(t, func() bool {
		return stuck.Write(t.Context(), websocket.MessageText, []byte("now budget=0&share=100")) != nil
	})
	eventually(t, func() bool { return len(server.handler.viewerSlots) == 0 })

	calls := h.calls.Load()
	eventually(t, func() bool { return h.calls.Load() > calls })
}

func TestPace(t *testing.T) {
	t.Parallel()
	const ms = time.Millisecond
	wait := func(p pace) time.Duration { return p.due(30*ms, 0.02).Sub(p.last) }
	assert.Equal(t, 30*ms, wait(pace{cost: ms / 10, previousCost: ms / 10}), "a cheap job runs at the capped rate")
	assert.Equal(t, 500*ms, wait(pace{cost: 10 * ms, previousCost: 10 * ms}), "a dear one within its share")
	assert.Equal(t, 150*ms, wait(pace{cost: 900 * ms, previousCost: ms}), "one slow run does not freeze the view")

	v := viewer{handler: &Handler{}, session: session{view: defaultView()}}
	assert.InDelta(t, 0.02, v.share(framePart, false)+v.share(statsPart, false)+v.share(densityPart, false)+v.share(pollPart, false), 1e-9)
	v.handler.waitingViewers.Store(2)
	assert.InDelta(t, 0.01, v.share(1, false), 1e-9, "viewers split the share")
}

func TestFullCountPassesOverAHeap(t *testing.T) {
	t.Parallel()
	assert.Zero(t, fullCount(make([]uint32, 9)))
	assert.Equal(t, uint32(5000), fullCount([]uint32{0, 3, 5000}))
	assert.Equal(t, uint32(7), fullCount(append(slices.Repeat([]uint32{0, 2, 7}, 50), 5000)))
}

func TestLevel(t *testing.T) {
	t.Parallel()
	for count, want := range map[uint32]uint8{0: 0, 1: 32, 2: 48, 3: 56, 4: 64, 1 << 13: 240, 1 << 14: 255, math.MaxUint32: 255} {
		assert.Equal(t, want, densityLevel(count), count)
	}
}
