package panel

import (
	"fmt"
	"net/url"
	"slices"
	"testing"

	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

func fetchPlot(t *testing.T, server *Server, route, value string) plot {
	t.Helper()
	return fetch[struct{ Plot plot }](t, server, "GET /api/"+route+"value="+url.QueryEscape(value)).Plot
}

// textsOf returns each line's values, with one for every tick.
func textsOf(p plot) (texts [][]string) {
	for _, line := range p.Lines {
		texts = append(texts, slices.Concat(line.Values, make([]string, len(p.Ticks)-len(line.Values))))
	}
	return texts
}

func TestAPlotAndASampleHaveTheNumbersOfASeries(t *testing.T) {
	o := newOrchard(t, record.Options{})
	o.run(1, 2, 3, 5, 8, 13, 21, 22, 23, 40)
	server := serve(t, o.d)
	uid := fmt.Sprint("#", uint64(firstSerial))
	for _, value := range []string{
		"weather.Wind", "max(position.X) / weather.Wind", "count(health.Current > 1)", "position.X", "position",
		"max(position.X) where position.Y < 2", "health.Current where position.Y < 2", "7.0 * health.Current",
		uid + " position.X", uid + ".position.X", uid + ": position.X", " 1.0 position.X ", "entity 9.0 position.Y",
		"#1,152,921,504,606,846,976 position.X", uid + " (entity 1.0) position.X",
	} {
		series, err := o.recorder.Series(t.Context(), value)
		require.NoError(t, err, value)
		var whole plot
		for from := "0"; from != ""; {
			part := fetchPlot(t, server, "plot?from="+from+"&", value)
			require.False(t, part.Named, value)
			for row, tick := range part.Ticks {
				whole.Ticks = append(whole.Ticks, tick)
				for i, texts := range textsOf(part) {
					whole.set(part.Lines[i].Name, part.Lines[i].Entity, texts[row])
				}
			}
			from = part.Next
		}
		require.Len(t, whole.Lines, len(series.Lines), value)
		var last [][]string
		for i, line := range series.Lines {
			for row, tick := range series.Ticks {
				if at := slices.Index(whole.Ticks, fmt.Sprint(tick)); at >= 0 || line.Texts[row] != "" {
					assert.Equal(t, line.Texts[row], textsOf(whole)[i][at], "%s at %d", value, tick)
				}
			}
			last = append(last, line.Texts[len(line.Texts)-1:])
		}
		o.whileIdle(func() {
			for _, route := range []string{"sample?tick=40&", "sample?"} {
				assert.Equal(t, last, textsOf(fetchPlot(t, server, route, value)), value)
			}
		})
	}
	for value, cause := range map[string]string{
		uid: "names no value", "#1,2 position.X": "is no entity", "position.Q": "column 10", "max(weather.Wind)": "is only one value",
		uid + " position.Q": `no field "Q"`,
	} {
		for _, route := range []string{"plot?", "sample?tick=3&"} {
			refused(t, server, "GET /api/"+route+"value="+url.QueryEscape(value), 400, cause)
		}
	}
	// A plot goes on after its entity is gone, and starts before there is a previous tick.
	assert.Empty(t, fetchPlot(t, server, "sample?tick=3&", "#7 position.X").Lines)
	assert.Empty(t, fetchPlot(t, server, "plot?", "#7 position.X").Lines)
	assert.Empty(t, fetchPlot(t, server, "sample?tick=0&", "max(prev(position.X))").Lines)
}

func TestAPlotCountsNamesAndTellsApartWhoHadAUID(t *testing.T) {
	o := newOrchard(t, record.Options{})
	o.run(1)
	serials := generic.NewMap[serial](&o.world)
	serials.Get(o.trees[0]).N, serials.Get(o.trees[1]).N = 5, firstSerial
	o.run(2)
	server := serve(t, o.d)
	uid := fmt.Sprint("#", uint64(firstSerial))

	counts := fetchPlot(t, server, "plot?", "position.Y > 0")
	assert.True(t, counts.Named)
	assert.Equal(t, []*plotLine{{"false", "", []string{"1", "1"}}, {"true", "", []string{"1", "2"}}}, counts.Lines)
	assert.ElementsMatch(t, []*plotLine{{"", uid + " (entity 1.0)", []string{"0"}}, {"", uid + " (entity 2.0)", []string{"", "1"}}},
		fetchPlot(t, server, "plot?", uid+" position.Y").Lines)
	assert.Equal(t, []*plotLine{{"", uid + " (entity 2.0)", []string{"1"}}}, fetchPlot(t, server, "plot?from=2&", uid+" position.Y").Lines)
}

func TestAPlotOfACategoryIsNotOfTheComponentOfThatName(t *testing.T) {
	o := newOrchard(t, record.Options{}, debugcore.WithCategories(debugcore.Category{Key: "position", With: []string{"health"}}))
	o.run(1)
	healths := generic.NewMap1[health](&o.world)
	healths.Remove(o.trees[1])
	o.run(2)
	server := serve(t, o.d)
	assert.Equal(t, [][]string{{"2", "2"}}, textsOf(fetchPlot(t, server, "plot?", "count(category(position))")))
	assert.Equal(t, [][]string{{"2", "3"}}, textsOf(fetchPlot(t, server, "plot?", "count(has(position))")))
	refused(t, server, "GET /api/plot?value=count(category(Tre))", 400, `no category "Tre"; did you mean "Tree"`)
}

func TestAPlotOfAnotherRunOrWorldHasAnotherSource(t *testing.T) {
	o := newOrchard(t, record.Options{})
	server := serve(t, o.d)
	sourceNow := func() string { return fetchPlot(t, server, "plot?from=2&", "weather.Wind").Source }
	o.run(1, 2)
	first := sourceNow()
	o.run(3)
	assert.Equal(t, first, sourceNow())
	o.run(1)
	assert.NotEqual(t, first, sourceNow())

	twin := newOrchard(t, record.Options{})
	twin.run(1, 2)
	assert.NotEqual(t, first, fetchPlot(t, serve(t, twin.d), "plot?", "weather.Wind").Source)
}
