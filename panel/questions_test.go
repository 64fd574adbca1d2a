package panel

import (
	"encoding/csv"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

func TestQuestionsGoThroughTheTicks(t *testing.T) {
	o := newOrchard(t, record.Options{EachSystem: true})
	o.run(1, 2, 3, 4, 5)
	for _, server := range []*Server{serve(t, o.d), serveFile(t, o.save(t), 2)} {
		onset := fetch[struct{ First record.Onset }](t, server, "GET /api/first?where=position.X>2").First
		assert.Equal(t, []any{int64(3), "Blow", 1}, []any{onset.Tick, onset.System, onset.Matched})
		assert.Equal(t, 1, fetch[struct{ Matched int }](t, server, "GET /api/find?tick=3&where=prev(position.X)==2").Matched)

		history := fetch[struct{ History record.History }](t, server, fmt.Sprint("GET /api/history?field=position.X&to=4&of=", uint64(firstSerial))).History
		assert.Equal(t, record.Change{Tick: 4, Step: 2, System: "Blow", Event: record.Changed, Field: "position.X", Old: "3", New: "4"}, history.Changes[len(history.Changes)-1])

		type line struct{ Values []float64 }
		series := fetch[struct{ Series struct{ Lines []line } }](t, server, "GET /api/series?value=weather.Wind&value=count(has(health))&from=4").Series
		assert.Equal(t, []line{{[]float64{4, 5}}, {[]float64{5, 6}}}, series.Lines)

		systems := fetch[struct{ Systems record.Systems }](t, server, "GET /api/systems?tick=3").Systems.List
		assert.Equal(t, []any{"Plant", int64(1), "Blow", int64(1)}, []any{systems[0].Name, systems[0].Created, systems[1].Name, systems[1].Changed})

		refused(t, server, "GET /api/first", 400, `"where" is missing`)
		refused(t, server, "GET /api/first?where=position.Q>1", 400, "column 10")
		refused(t, server, "GET /api/history?of=7", 404, "#7")
		refused(t, server, "GET /api/series?value=weather.Wind&from=6", 404, "has ticks 1 to 5")
		refused(t, server, "GET /api/systems?from=3&to=2", 400, "after to")
		refused(t, server, "GET /api/systems?from=3&tick=2", 400, "give tick, or else")
	}
}

func TestNoValueOfARepeatedParameterIsDropped(t *testing.T) {
	o := newOrchard(t, record.Options{})
	o.run(1, 2, 3, 4, 5)
	server := serve(t, o.d)
	const both = "where=health.Current>2&where=health.Current<4"
	assert.Equal(t, 1, fetch[struct{ Matched int }](t, server, "GET /api/find?tick=5&"+both).Matched)
	assert.Equal(t, 1, fetch[struct{ Table debugcore.Table }](t, server, "GET /api/table?tick=5&"+both).Table.Matched)
	assert.Equal(t, []int{1}, fetch[struct{ Counts []int }](t, server, "GET /api/density?side=1&tick=5&"+both).Counts)
	assert.Equal(t, int64(3), fetch[struct{ First record.Onset }](t, server, "GET /api/first?where=health.Current<4&"+both).First.Tick)
	assert.Equal(t, []int{3}, connect(t, server).see("tick=5&"+both).units())
	for _, route := range []string{
		"table?tick=5&sort=a&sort=b", "stats?tick=1&tick=2", "history?of=1&of=2", "summary?field=a&field=b",
		"summary?field=health.Current&category=Tree&category=All", "stats?world=orchard&world=other",
		"table.csv?world=orchard&world=other", "entity/1?generation=0&generation=1", "frame.svg?uids=1&uids=2",
	} {
		refused(t, server, "GET /api/"+route, 400, "takes only one value")
	}
}

func TestFirstSearchesEveryRunOfAFile(t *testing.T) {
	o := newOrchard(t, record.Options{})
	o.run(1, 2, 9, 1, 2)
	file, err := record.Open(o.save(t))
	require.NoError(t, err)
	defer file.Close()
	last, err := file.Last()
	require.NoError(t, err)
	onset := fetch[struct{ First record.Onset }](t, serve(t, last), "GET /api/first?where=position.X>5").First
	assert.Equal(t, []any{true, 1, int64(9)}, []any{onset.Found, onset.Run, onset.Tick})
}

func TestAPanelOpensOnTheMomentThatWasServed(t *testing.T) {
	o := newOrchard(t, record.Options{EachSystem: true})
	o.run(1, 2)
	ecs.GetResource[weather](&o.world).Wind = 50
	o.d.Tick() // with the clock standing still
	must := func(d *debugcore.Debugger, err error) *debugcore.Debugger {
		require.NoError(t, err)
		return d
	}
	for _, c := range []struct {
		served     *debugcore.Debugger
		wind, step int
	}{
		{must(o.recorder.AfterSystem(2, 0)), 1, 1},
		{must(o.recorder.AfterSystem(2, 1)), 2, 2},
		{must(o.recorder.Last()), 50, 0},
	} {
		server := serve(t, c.served)
		assert.Equal(t, 1, fetch[struct{ Matched int }](t, server, fmt.Sprint("GET /api/find?where=weather.Wind==", c.wind)).Matched)
		assert.Equal(t, c.step, connect(t, server).see("").Step)
	}
}

func TestATablesCSVNamesTheStructThatAnInterfaceHolds(t *testing.T) {
	type prune struct{ Cuts int }
	type chore struct{ Task any }
	o := newOrchard(t, record.Options{})
	chores := generic.NewMap1[chore](&o.world)
	chores.NewWith(&chore{prune{3}})
	o.run(1)
	got := call(serve(t, o.d).URL(), "GET /api/table.csv?tick=1&where=has(chore)&column=chore.Task", "")
	assert.Contains(t, got.body, ",prune{Cuts:3}\n")
}

func TestATablesCSVIsGuardedAndHasNoIndexAsAUID(t *testing.T) {
	o := newOrchard(t, record.Options{})
	signs := generic.NewMap2[profile, health](&o.world)
	signs.NewWith(&profile{Name: "=1+1"}, &health{-2})
	o.run(1)
	const columns = "&column=profile.Name&column=health.Current&column=-health.Current"
	assert.Equal(t, `tick,uid,index,generation,pooled,profile.Name,health.Current,"'-health.Current"`+"\n"+`1,,2,0,false,"'=1+1",-2.0,2.0`+"\n",
		call(serve(t, o.d).URL(), "GET /api/table.csv?tick=1&where=has(profile)"+columns, "").body)
}

func TestCSVWithALimitOfZeroOnlyCounts(t *testing.T) {
	got := call(serve(t, newHost(t, 6).d).URL(), "GET /api/table.csv?where=health.Current>=0&limit=0", "")
	assert.Equal(t, "tick,uid,index,generation,pooled,health.Current\n", got.body)
	assert.Equal(t, "6", got.header.Get("Massdebug-Matched"))
}

func TestCSVHasEveryMatchOfALiveWorld(t *testing.T) {
	const units = 12_000
	got := call(serve(t, newHost(t, units).d, WithTimeLimit(patience)).URL(), "GET /api/table.csv?where=health.Current>=0&descending=1", "")
	rows, err := csv.NewReader(strings.NewReader(got.body)).ReadAll()
	require.NoError(t, err)
	require.Len(t, rows, 1+units)
	for i, row := range rows[1:] {
		unit := units - 1 - i
		require.Equal(t, []string{rows[1][0], fmt.Sprint(firstSerial + uint64(unit)), fmt.Sprint(unit, ".0")}, []string{row[0], row[1], row[5]})
	}
}

func TestCSVStopsAtItsLimits(t *testing.T) {
	h := newHost(t, 300)
	refused(t, serve(t, h.d, WithTimeLimit(time.Nanosecond)), "GET /api/table.csv", 503, "take the CSV of a recorded tick")
	if testing.Short() {
		return
	}
	long := strings.Repeat("x", 1<<20)
	h.between(func() {
		for unit := range h.units {
			componentOf[profile](h, unit).Name = long
		}
	})
	refused(t, serve(t, h.d, WithTimeLimit(patience)), "GET /api/table.csv?column=profile.Name", 400, "over the limit of 256 MiB")
}

func TestSystemsAreTimedWithoutARecorder(t *testing.T) {
	h := newHost(t, 1)
	server := serve(t, h.d)
	assert.Contains(t, call(server.URL(), "GET /api/systems", "").body, `"list":[]`)
	h.between(func() { h.d.BeginSystem("Sweep") })
	systems := fetch[struct{ Systems record.Systems }](t, server, "GET /api/systems").Systems
	assert.Equal(t, []any{false, "Sweep", 1}, []any{systems.Counted, systems.List[0].Name, systems.List[0].Ticks})
	for _, route := range []string{"systems?from=1", "first?where=true", "history?of=1", "series?value=1"} {
		refused(t, server, "GET /api/"+route, 409, "record.Start")
	}
}

func TestTwoRecordedWorldsAreCompared(t *testing.T) {
	var registry debugcore.Registry
	a := newOrchard(t, record.Options{EachSystem: true})
	b := newOrchard(t, record.Options{EachSystem: true}, debugcore.WithName("twin"), debugcore.WithRegistry(&registry))
	newHost(t, 1, debugcore.WithRegistry(&registry))
	a.run(1, 2, 3, 4)
	b.run(1, 2)
	b.d.BeginSystem("Graft")
	b.plant()
	b.run(3, 4)
	server := serve(t, a.d, WithRegistry(&registry))
	parting := func(query string) *record.Parting {
		return fetch[struct{ Diff record.DiffResult }](t, server, "GET /api/diff?"+query).Diff.Parting
	}
	assert.Equal(t, int64(3), parting("with=twin").Tick)
	assert.Equal(t, int64(4), parting("world=twin&with=orchard&tick=4").Tick)
	assert.Nil(t, parting("with=twin&to=2"))
	assert.Nil(t, parting("with=twin&skip=health.Current>2"))
	a.run(1)
	assert.Equal(t, int64(1), parting("with_run=1").Tick)
	assert.Nil(t, parting("run=1&with_run=1"))

	refused(t, server, "GET /api/diff", 400, "name what to compare with")
	refused(t, server, "GET /api/diff?with=twn", 404, "did you mean")
	refused(t, server, "GET /api/diff?with=twin&with_run=2", 404, `"twin": run 2`)
	refused(t, server, "GET /api/diff?with=twin&exclude=helth", 400, "did you mean")
	refused(t, server, "GET /api/diff?with=yard", 409, `"yard": this world keeps no past`)
}

func TestATrailAndAStepAreOfTheirTicks(t *testing.T) {
	o := newOrchard(t, record.Options{EachSystem: true})
	o.run(1, 2, 5, 6)
	server := serve(t, o.d)
	assert.JSONEq(t, `{"trail": [{"tick": "2", "position": [0,2,0]}, {"tick": "5", "position": [0,2,0]}]}`,
		call(server.URL(), "GET /api/trail?of=3.0&tick=5", "").body)
	assert.JSONEq(t, `{"trail": []}`, call(server.URL(), "GET /api/trail?of=3.0:9", "").body)

	assert.Equal(t, "tick,uid,index,generation,pooled,position.X\n5,1152921504606846976,1,0,false,2.0\n",
		call(server.URL(), "GET /api/table.csv?tick=5&step=1&sort=position.X&descending=1&limit=1", "").body)
	refused(t, server, "GET /api/stats?step=1", 400, "needs a tick")
	refused(t, server, "GET /api/stats?tick=5&step=9", 404, "has 2 systems there")
}
