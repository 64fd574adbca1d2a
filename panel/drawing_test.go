package panel

import (
	"fmt"
	"testing"

	"github.com/coder/websocket"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

func TestAnAutomaticBudgetSettlesInOnePlaceAndDrawsAllThatFits(t *testing.T) {
	for _, c := range []struct{ inView, want []int }{
		{[]int{5224}, []int{5224}},
		{[]int{5900, 50}, []int{5900, 50}},
		{[]int{4224, 1000, 0}, []int{4224, 1000, 0}},
		{[]int{1e6}, []int{6000}},
		{[]int{1e6, 1e5, 1e5}, []int{2000, 2000, 2000}},
		{[]int{1e6, 1e5, 40}, []int{3000, 3000, 40}},
		{[]int{1e6, 2100, 1400, 300}, []int{2250, 2100, 1400, 300}},
	} {
		for start := autoStep; start <= autoEntities; start += autoStep {
			budget, drawn := start, make([]int, len(c.inView))
			for range 5 {
				var counts []drawq.CategoryCount
				for i, n := range c.inView {
					drawn[i] = min(n, budget)
					counts = append(counts, drawq.CategoryCount{Drawn: drawn[i], Cut: n > budget})
				}
				budget = nextBudget(budget, counts)
			}
			assert.Equal(t, c.want, drawn, "from %d", start)
		}
	}
}

func TestAViewerGetsWhatIsInViewAndTheHostsOwnSettingsStand(t *testing.T) {
	t.Parallel()
	h := newHost(t, 500)
	seen := connect(t, serve(t, h.d)).see("budget=auto&rank=sample&view=1,0,0,-497")
	assert.Equal(t, []int{497, 498, 499}, seen.units())
	assert.Equal(t, "budget=auto&in_view=1&rank=sample", seen.World["opening"])

	draw := debugcore.DefaultDrawSettings()
	draw.View = []drawq.Plane{{Normal: drawq.Vec3{X: 1}, Offset: -497}}
	seen = connect(t, serve(t, h.d, WithSettings(draw, debugcore.DefaultOverlaySettings()))).see("")
	assert.Len(t, seen.units(), 200)
	assert.Empty(t, seen.World["opening"])
	refused(t, serve(t, h.d), "GET /api/frame.svg?view=1,0,0", 400, "x,y,z,offset")
}

func TestColoursStandForValues(t *testing.T) {
	t.Parallel()
	viewer := connect(t, serve(t, newHost(t, 5).d))
	seen := viewer.see("color=field&color_by=health.Current")
	require.Empty(t, seen.Warnings)
	assert.Equal(t, newRamp(0, 4, ""), seen.Frame.Legend.Ramp)
	for i, stop := range rampStops {
		assert.Equal(t, rgbOf(stop), rgb(seen.items[i*itemBytes+itemColor:]), i)
	}
	assert.Equal(t, []group{{hostileName, rgbOf(palette[0]), 5}}, viewer.see("color=field&color_by=profile.Name").Frame.Legend.Groups)
	assert.Equal(t, &group{"none", rgbOf(otherColor), 5}, viewer.see("color=state").Frame.Legend.Rest)
	assert.Nil(t, viewer.see("color=layers").Frame.Legend)
}

func TestAColourPassesToANewNameOnceItsOwnHasLeftTheFrame(t *testing.T) {
	t.Parallel()
	h := newHost(t, len(palette)+2)
	h.between(func() {
		for unit := range h.units {
			componentOf[profile](h, unit).Name = string(rune('a' + unit))
		}
	})
	viewer, query := connect(t, serve(t, h.d)), "color=field&color_by=profile.Name"
	assert.Equal(t, &group{"other", rgbOf(otherColor), 2}, viewer.see(query).Frame.Legend.Rest)
	query += "&where=health.Current>10"
	key := viewer.see(query).Frame.Legend
	assert.Equal(t, []group{{"m", rgbOf(palette[0]), 1}, {"n", rgbOf(palette[1]), 1}, {"l", rgbOf(palette[11]), 1}}, key.Groups)
	assert.Equal(t, key, connect(t, serve(t, h.d)).see(query+"&hues="+key.Hues).Frame.Legend, "another viewer takes them over")
}

func TestASelectionIsGoneOnceItsUIDChanges(t *testing.T) {
	t.Parallel()
	h := newHost(t, 2)
	viewer, query := connect(t, serve(t, h.d)), fmt.Sprint("select=1.0:", uint64(firstSerial))
	assert.False(t, viewer.see(query).Selection.Gone)
	h.between(func() { componentOf[serial](h, 0).N = 7 })
	assert.True(t, viewer.see(query).Selection.Gone)
	assert.Equal(t, "7", viewer.see("select=1.0").Selection.Entity.UID, "format 1 names no UID")
}

func TestAnAmendmentAsksForNoUpdateOfItsOwn(t *testing.T) {
	t.Parallel()
	viewer := connect(t, serve(t, newHost(t, 5).d))
	for budget := 1; budget <= 3; budget++ {
		require.NoError(t, viewer.Write(t.Context(), websocket.MessageText, []byte("amend budget=5")))
		assert.Len(t, viewer.see(fmt.Sprint("budget=", budget)).units(), budget)
	}
}

func TestASelectionIsDrawnDespiteTheBudgetThoughItsUIDIsSharedOrMissing(t *testing.T) {
	t.Parallel()
	h := newHost(t, 6)
	h.between(func() {
		for unit, uid := range []uint64{0, 6, 6, 6, 6} {
			componentOf[serial](h, unit).N = uid
		}
		serials := generic.NewMap1[serial](&h.world)
		serials.Remove(h.units[5]) // its index is 6
	})
	viewer := connect(t, serve(t, h.d))
	for index := uint32(2); index <= 6; index++ {
		seen := viewer.see(fmt.Sprintf("budget=1&select=%d.0", index))
		require.Len(t, seen.items, 2*itemBytes, index)
		assert.Equal(t, index, byteOrder.Uint32(seen.items[itemBytes+itemEntity:]))
	}
}
