package conformance

import (
	"encoding/json"
	"fmt"
	"io"
	"math"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

func startRecorder(t *testing.T, d *debugcore.Debugger) *record.Recorder {
	recorder, err := record.Start(d, record.Options{Log: io.Discard})
	require.NoError(t, err)
	t.Cleanup(func() { recorder.Close() })
	return recorder
}

// textsOf returns each line's values, with a bar between them.
func textsOf(series record.Series) []string {
	var lines []string
	for _, line := range series.Lines {
		lines = append(lines, strings.Join(line.Texts, "|"))
	}
	return lines
}

func TestASeriesShowsOneEntityThatIsNotFinite(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		all := crowd(w, 101)
		d := attach(t, w, byIdentity)
		recorder := startRecorder(t, d)
		for _, health := range []float64{50, math.Inf(1), math.NaN(), math.Inf(-1)} {
			get[Health](w, all[50]).Current = float32(health)
			d.Tick()
		}
		w.despawn(all[50])
		d.Tick()

		series, err := recorder.Series(t.Context(), "Health.Current", "#1051 Health.Current", "sum(Health.Current)")
		require.NoError(t, err)
		want := []string{"0|0|NaN|-Inf|0", "50|+Inf|NaN|-Inf|50", "100|+Inf|NaN|100|100", "50|+Inf|NaN|-Inf|", "5050|+Inf|NaN|-Inf|5000"}
		assert.Equal(t, want, textsOf(series))
		assert.Equal(t, strings.Fields("2 0 +Inf +Inf +Inf +Inf"), strings.Fields(strings.Split(series.String(), "\n")[2]))
		assert.Equal(t, strings.Fields("5 0 50 100 - 5000"), strings.Fields(strings.Split(series.String(), "\n")[5]))

		encoded, err := json.Marshal(series)
		require.NoError(t, err)
		assert.Contains(t, string(encoded), `"values":[50,"+Inf","NaN","-Inf",null]`)
		var decoded record.Series
		require.NoError(t, json.Unmarshal(encoded, &decoded))
		assert.Equal(t, want, textsOf(decoded))
		assert.True(t, math.IsInf(decoded.Lines[3].Values[1], 1))
	})
}

func TestAPathThatStartsAtAnEntityMeansInASeriesWhatItDoesInASearch(t *testing.T) {
	type Tank struct{ Litres int }
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Identity{1}, Tank{10})
		w.spawn(Identity{2}, Tank{4})
		d := attach(t, w, byIdentity)
		recorder := startRecorder(t, d)
		d.Tick()
		first, err := d.EntityByRef("#1")
		require.NoError(t, err)
		handle := fmt.Sprintf("%d.%d", first.Index, first.Generation)
		for expression, want := range map[string][]string{
			"#1.Tank.Litres":                      {"10"},
			"#1.Tank.Litres - #2.Tank.Litres":     {"6"},
			"#1.Tank.Litres - Tank.Litres":        {"0", "3", "6"},
			handle + ".Tank.Litres - Tank.Litres": {"0", "3", "6"},
			"#1 Tank.Litres - Tank.Litres":        {"0"},
		} {
			series, err := recorder.Series(t.Context(), expression)
			require.NoError(t, err, expression)
			assert.Equal(t, want, textsOf(series), expression)
		}
		assert.Equal(t, []string{"2"}, found(t, d, handle+".Tank.Litres > Tank.Litres"))
	})
}

func TestASeriesOfAnInterfaceThatIsFilledLate(t *testing.T) {
	type (
		route struct{ Stops []int }
		Tank  struct{ Litres int }
	)
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Identity{1}, Tank{10})
		w.spawn(Identity{2}, Tank{4})
		plan := &Boxed[any]{}
		w.addResource(plan)
		d := attach(t, w, byIdentity)
		recorder := startRecorder(t, d)
		d.Tick()
		plan.V = route{Stops: []int{1, 2}}
		d.Tick()
		series, err := recorder.Series(t.Context(), "sum(Boxed.V.Stops, it * Tank.Litres)", "sum(Boxed.V.Stops)", "count()")
		require.NoError(t, err)
		assert.Equal(t, []string{"|12", "|21", "|30", "|3", "2|2"}, textsOf(series))
	})
}

func TestASeriesHasEveryDigit(t *testing.T) {
	type Meter struct {
		Northing float64
		Level    float32
		Count    int64
		Hash     uint64
		Read     time.Time
		Debt     *big.Int
	}
	onEach(t, func(t *testing.T, w world) {
		meter := w.spawn(Identity{7})
		d := attach(t, w, byIdentity)
		recorder := startRecorder(t, d)
		for i := range int64(2) {
			w.set(meter, Meter{
				Northing: 5_400_000 + float64(i)/8, Level: 0.1, Count: 1<<53 + i, Hash: math.MaxUint64 - uint64(i),
				Read: time.Unix(1_800_000_000, i), Debt: new(big.Int).Add(new(big.Int).Lsh(big.NewInt(1), 70), big.NewInt(i)),
			})
			d.Tick()
		}
		for expression, want := range map[string]string{
			"#7 Meter.Northing":           "5400000|5400000.125",
			"mean(Meter.Northing)":        "5400000|5400000.125",
			"#7 Meter.Level":              "0.1|0.1",
			"max(Meter.Level)":            "0.1|0.1",
			"Meter.Level":                 "0.1|0.1",
			"Meter.Count":                 "9007199254740992|9007199254740993",
			"sum(Meter.Count)":            "9007199254740992|9007199254740993",
			"#7 Meter.Hash":               "18446744073709551615|18446744073709551614",
			"#7 Meter.Read":               "1800000000|1800000000.000000001",
			"#7 Meter.Debt":               "1180591620717411303424|1180591620717411303425",
			"#7 Meter.Northing > 5400000": "0|1",
			"#7 Meter.Count where Meter.Northing > 5400000": "|9007199254740993",
			"count(Meter.Northing > 5400000) > 0":           "0|1",
		} {
			series, err := recorder.Series(t.Context(), expression)
			require.NoError(t, err, expression)
			assert.Equal(t, want, textsOf(series)[0], expression)

			live, err := d.Measure(expression)
			require.NoError(t, err, expression)
			assert.Equal(t, series.Lines[0].Texts[1], live.Texts[0], expression)
		}
	})
}

func TestABareValueGivesWhatMinMeanAndMaxDo(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		for i, e := range crowd(w, 9000) {
			get[Health](w, e).Current = float32(math.Sin(float64(i)))
			if i%3 == 0 {
				w.set(e, Enemy{})
			}
		}
		d := attach(t, w, byIdentity)
		for _, value := range []string{"Health.Current", "Position", "Identity.ID where has(Enemy)", "Health.Current < 0.5", "Health.Max where false"} {
			var want []string
			for _, function := range []string{"min", "mean", "max"} {
				reading, err := d.Measure(function + "(" + value + ")")
				require.NoError(t, err, value)
				want = append(want, reading.Texts...)
			}
			reading, err := d.Measure(value)
			require.NoError(t, err, value)
			assert.Equal(t, want, reading.Texts, value)
		}
	})
}

func TestASeriesSaysWhichRunsItPassedOver(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		crowd(w, 3)
		var clock int64
		d := attach(t, w, byIdentity, debugcore.WithClock(func() int64 { return clock }))
		recorder := startRecorder(t, d)
		for clock = 1; clock <= 4; clock++ {
			d.Tick()
		}
		w.reset()
		crowd(w, 1)
		for clock = 1; clock <= 5; clock++ {
			d.Tick()
		}

		series, err := recorder.SeriesEvery(t.Context(), 2, "count()")
		require.NoError(t, err)
		assert.Equal(t, []int64{2, 4}, series.Ticks)
		assert.Equal(t, []string{"1|1"}, textsOf(series))
		assert.Contains(t, series.LeftOut, "the recording has 2 runs")

		_, err = recorder.Series(t.Context(), "#1002 Health.Current")
		require.ErrorContains(t, err, "as in #1002 in run 1")
		series, err = recorder.Series(t.Context(), "#1002 in run 1 Health.Current")
		require.NoError(t, err)
		assert.Equal(t, []string{"1|1|1|1"}, textsOf(series))

		_, err = recorder.SeriesEvery(t.Context(), 6, "count()")
		require.ErrorIs(t, err, record.ErrNoTick)
	})
}
