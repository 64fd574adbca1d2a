package panel

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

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
		assert.Equal(t, record.Change{Tick: 4, System: "Blow", Event: record.Changed, Field: "position.X", Old: "3", New: "4"}, history.Changes[len(history.Changes)-1])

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
