package conformance

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

func TestAnExpressionIsARank(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		all := crowd(w, 100) // the UID of all[i] is 1100 - i
		w.unset(all[99], Health{})
		w.set(all[98], Health{Current: float32(math.NaN())})
		d := attach(t, w, byIdentity)

		shapes := shapeSettings()
		shapes.MaxCountPerCategory = 2
		labels := debugcore.DefaultOverlaySettings()
		labels.Enable = true
		labels.MaxCount = 2
		labels.Overlays = []debugcore.Overlay{{Category: "All", Fragment: "Identity", Property: "ID"}}
		for _, c := range []struct {
			rank  debugcore.Rank
			value string
			want  []string
		}{
			{debugcore.Lowest, "abs(Health.Current - 40.2)", []string{"1059", "1060"}},
			{debugcore.Highest, "Health.Current / Health.Max", []string{"1003", "1004"}},
			{debugcore.Lowest, "Position", []string{"1099", "1100"}},
		} {
			shapes.Rank, shapes.RankField = c.rank, c.value
			frame, err := d.DrawWorld(shapes)
			require.NoError(t, err, c.value)
			assert.Equal(t, c.want, uids(&frame), c.value)

			labels.Rank, labels.RankField = c.rank, c.value
			frame, err = d.DrawTextOverlays(labels)
			require.NoError(t, err, c.value)
			assert.Equal(t, c.want, uids(&frame), c.value)
		}

		shapes.Rank, shapes.RankField = debugcore.Highest, "Position.X - prev(Position.X)"
		frame, err := d.DrawWorld(shapes)
		require.NoError(t, err)
		require.Len(t, frame.Warnings, 1)
		assert.Contains(t, frame.Warnings[0].Detail, "no entity has a rank")
		get[Position](w, all[7]).X += 5
		get[Position](w, all[70]).X += 3
		d.Tick()
		frame, err = d.DrawWorld(shapes)
		require.NoError(t, err)
		assert.Equal(t, []string{"1030", "1093"}, uids(&frame))

		shapes.RankField = "Health.Current / Health.Mux"
		_, err = d.DrawWorld(shapes)
		var fault *debugcore.SearchError
		require.ErrorAs(t, err, &fault)
		assert.Equal(t, 25, fault.Column)
	})
}

func TestAConditionIsARankAColourAndAColumn(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		crowd(w, 100)
		live := attach(t, w, byIdentity)
		recorder := startRecorder(t, live)
		live.Tick()
		recorded, err := recorder.Last()
		require.NoError(t, err)
		const condition = "Health.Current == 30 || Position.X == 60"

		for _, d := range []*debugcore.Debugger{live, recorded} {
			shapes := shapeSettings()
			shapes.MaxCountPerCategory = 3
			shapes.Rank, shapes.RankField = debugcore.Highest, condition
			frame, err := d.DrawWorld(shapes)
			require.NoError(t, err)
			assert.Equal(t, []string{"1001", "1040", "1070"}, uids(&frame))

			groups, err := d.Group(debugcore.Groups{}, frame.Items, condition)
			require.NoError(t, err)
			assert.Equal(t, []string{"true", "true", "false"}, groups.Names)

			rows := csvOf(t, d, debugcore.Query{Where: "Identity.ID == 1040", Columns: []string{condition, "Health.Current - mean(Health.Current)"}})
			assert.Equal(t, []string{"true", "10.5"}, rows[1][5:])
		}
	})
}
