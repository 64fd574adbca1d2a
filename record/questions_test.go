package record

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

func recordEachSystem(t *testing.T, p *pasture) *Recorder {
	rec, err := Start(p.d, Options{EachSystem: true, Log: io.Discard})
	require.NoError(t, err)
	t.Cleanup(func() { rec.Close() })
	return rec
}

func TestFirstLeavesOutALiveTickThatIsStillRunning(t *testing.T) {
	p := newPasture(t, 3)
	rec := recordEachSystem(t, p)
	p.run(2)
	p.d.BeginSystem("Stray")
	p.spots.Get(p.herd[0]).X = -1
	p.d.BeginSystem("Fetch")
	onset, err := rec.First(t.Context(), "Spot.X < 0")
	require.NoError(t, err)
	require.Equal(t, []any{false, int64(2)}, []any{onset.Found, onset.To})

	p.endTick()
	onset, err = rec.First(t.Context(), "Spot.X < 0")
	require.NoError(t, err)
	require.Equal(t, []any{int64(3), "Stray", false}, []any{onset.Tick, onset.System, onset.Earlier})
}

func TestFirstSaysWhenAMatchIsOlderThanItsRange(t *testing.T) {
	p := newPasture(t, 3)
	rec := recordEachSystem(t, p)
	p.run(6)
	for where, earlier := range map[string]bool{"changed(Spot)": true, "Barn.Hay > 2": true, "Barn.Hay > 3": false} {
		onset, err := rec.Between(4, 6).First(t.Context(), where)
		require.NoError(t, err)
		require.Equal(t, []any{int64(4), earlier}, []any{onset.Tick, onset.Earlier}, where)
	}
}

func TestATripwireBlamesNoSystemForAnOlderMatch(t *testing.T) {
	p := newPasture(t, 3)
	p.d.BeginSystem("Innocent")
	require.NoError(t, p.d.AddTripwire(debugcore.Tripwire{Where: "has(Spot)", EachSystem: true}))
	p.endTick()
	trip := p.d.Tripwires()[0].Trip
	require.Equal(t, []any{3, ""}, []any{trip.Matched, trip.System})
}

func TestSeriesAndHistoryTellApartTheEntitiesOfAName(t *testing.T) {
	p := newPasture(t, 1)
	rec := recordEachSystem(t, p)
	p.run(2)
	p.remove(1)
	p.run(1)
	p.uids--
	p.spawn(1)
	p.run(2)

	history, err := rec.History(t.Context(), "1", "EarTag")
	require.NoError(t, err)
	require.Equal(t, []any{Created, int64(4)}, []any{history.Changes[0].Event, history.Changes[0].Tick})
	require.Len(t, history.Others, 1)
	earlier := history.Others[0]
	require.Equal(t, Change{Tick: 3, Step: 1, Event: Removed}, earlier.Changes[1])
	require.Contains(t, history.String(), "#1 (entity 2.1)\n")
	require.Contains(t, history.String(), "#1 (entity 2.0)\n")
	alone, err := rec.History(t.Context(), earlier.Entity.String(), "EarTag")
	require.NoError(t, err)
	require.Equal(t, earlier, alone)

	series, err := rec.Series(t.Context(), "#1 EarTag.UID", "2.1 EarTag.UID")
	require.NoError(t, err)
	require.Equal(t, "[{#1 (entity 2.1) EarTag.UID [NaN NaN NaN 1 1] [   1 1]} {#1 (entity 2.0) EarTag.UID [1 1 NaN NaN NaN] [1 1   ]} "+
		"{2.1 EarTag.UID [NaN NaN NaN 1 1] [   1 1]}]", fmt.Sprint(series.Lines))
	again, err := rec.Series(t.Context(), series.Lines[1].Name)
	require.NoError(t, err)
	require.Equal(t, fmt.Sprint(series.Lines[1:2]), fmt.Sprint(again.Lines))

	history, err = rec.Between(3, 3).History(t.Context(), "1")
	require.NoError(t, err)
	require.Equal(t, []Change{{Tick: 3, Step: 1, Event: Removed}}, history.Changes)
}

func TestQuestionsEndAtTheHighestTick(t *testing.T) {
	p := newPasture(t, 1)
	rec := recordEachSystem(t, p)
	p.tick = math.MaxInt64 - 2
	p.run(2)
	series, err := rec.Series(t.Context(), "Barn.Hay")
	require.NoError(t, err)
	require.Equal(t, []int64{math.MaxInt64 - 1, math.MaxInt64}, series.Ticks)
}

func TestNeighbouringTicksPassOverTicksThatWereNotRecorded(t *testing.T) {
	p := newPasture(t, 1)
	rec, err := Start(p.d, Options{Every: 4})
	require.NoError(t, err)
	defer rec.Close()
	p.run(13)
	var found []string
	for _, tick := range []int64{1, 4, 5, 12, 13} {
		before, hasBefore := rec.TickAtOrBefore(tick)
		after, hasAfter := rec.TickAtOrAfter(tick)
		found = append(found, fmt.Sprint(before, hasBefore, after, hasAfter))
	}
	require.Equal(t, []string{"0 false 4 true", "4 true 4 true", "4 true 8 true", "12 true 12 true", "12 true 0 false"}, found)
}

func TestASeriesComesBackFromJSON(t *testing.T) {
	text, err := json.Marshal(Series{Ticks: []int64{math.MaxInt64, -1}, Lines: []Line{{Name: "a", Values: []float64{0.5, math.NaN()}}}})
	require.NoError(t, err)
	require.JSONEq(t, `{"ticks": ["9223372036854775807", "-1"], "lines": [{"name": "a", "values": [0.5, null]}]}`, string(text))
	var back Series
	require.NoError(t, json.Unmarshal(text, &back))
	require.Equal(t, "[9223372036854775807 -1] [{a [0.5 NaN] [0.5 ]}]", fmt.Sprint(back.Ticks, back.Lines))
	require.Error(t, json.Unmarshal([]byte(`{"ticks": ["soon"]}`), &back))
}

func TestASeriesFollowsAnEntityToAnotherRow(t *testing.T) {
	p := newPasture(t, 3)
	rec := recordEachSystem(t, p)
	for _, e := range p.herd {
		p.run(1)
		p.world.RemoveEntity(e) // the last row takes its place
		p.herd = p.herd[1:]
	}
	p.run(1)
	series, err := rec.Series(t.Context(), "#1 EarTag.UID", "#3 EarTag.UID")
	require.NoError(t, err)
	require.Equal(t, "[1 NaN NaN NaN] [3 3 3 NaN]", fmt.Sprint(series.Lines[0].Values, series.Lines[1].Values))
}

func TestOnlyTheRecorderClosesItsRecording(t *testing.T) {
	p := newPasture(t, 1)
	rec := p.start(Options{Path: p.path("run.mdrec")})
	require.NoError(t, errors.Join(rec.Recording.Close(), rec.Between(1, 2).Close()))
	p.run(2)
	p.requireTicks(rec.Recording, 1, 2)
	require.NoError(t, rec.Close())

	file := p.open("run.mdrec")
	require.NoError(t, file.Between(1, 2).Close())
	_, err := lookAt(file, 1)
	require.ErrorContains(t, err, "closed")
}

func TestQuestionsGoOnWhenTheRecorderForgets(t *testing.T) {
	for name, ask := range map[string]func(*Recording) (from int64, err error){
		"First": func(r *Recording) (int64, error) {
			onset, err := r.First(t.Context(), "Spot.X < 0")
			return onset.From, err
		},
		"Series": func(r *Recording) (int64, error) {
			series, err := r.Series(t.Context(), "Spot.X")
			return append(series.Ticks, 0)[0], err
		},
		"Diff": func(r *Recording) (int64, error) {
			result, err := Diff(t.Context(), r, r, DiffOptions{})
			require.Equal(t, []string{"a recorder forgot some ticks before they were compared"}, result.Notes)
			return result.From, err
		},
	} {
		p := newPasture(t, 20_000)
		rec := p.start(Options{Memory: 9 << 20})
		p.run(30)
		from, err := ask(rec.WithProgress(func(done, _ int) {
			if done == 0 {
				p.run(4)
			}
		}))
		require.NoError(t, err, name)
		first, _ := rec.Ticks()
		require.Greater(t, first, int64(5), name)
		require.Equal(t, first, from, name)
	}
}
