package panel

import (
	"encoding/xml"
	"fmt"
	"image/png"
	"math"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

type found struct {
	Tick     string
	Matched  int
	Entities []struct {
		Index, Generation uint32
		UID               string
	}
}

func uidOf(unit int) string { return strconv.FormatUint(firstSerial+uint64(unit), 10) }

func TestRoutesAnswer(t *testing.T) {
	t.Parallel()
	server := serve(t, newHost(t, 31).d)
	for request, want := range map[string]string{
		"/api/worlds":                  `{"worlds":["yard"]}`,
		"/api/world":                   `"uid":"serial.N"`,
		"/api/stats":                   `"total":31,"active":31,"pooled":0,"hosted_objects":null`,
		"/api/archetypes":              `"entities":31`,
		"/api/resources":               `+Inf`,
		"/api/names":                   `"weather"`,
		"/api/names?category=Unit":     `"health"`,
		"/api/names?fragment=position": `["X","Y","Z"]`,
		"/api/names?fragment=nothing":  `"names":[]`,
		"/api/entity/3":                `"uid":"` + uidOf(2) + `"`,
		"/api/entity/3?generation=0":   `"uid":"` + uidOf(2) + `"`,
		"/api/uid/" + uidOf(5):         `"index":6`,
		"/api/find?where=nan(health)":  `"entities":[],"matched":0`,
		"/api/tripwires":               `"tripwires":[]`,

		"/api/summary?category=Unit&field=health.Current": `"mean":15`,
	} {
		got := call(server.URL(), "GET "+request, "")
		assert.Equal(t, http.StatusOK, got.status, request)
		assert.Equal(t, "application/json", got.header.Get("Content-Type"), request)
		assert.Contains(t, got.body, want, request)
	}
}

func TestBadRequestsNameTheCause(t *testing.T) {
	t.Parallel()
	server := serve(t, newHost(t, 3).d)
	for _, c := range []struct {
		request string
		status  int
		cause   string
	}{
		{"GET /api/stat", 404, "stats"},
		{"GET /api/", 404, "stats"},
		{"GET /api/frame.svg?distance=5", 400, "needs a camera"},
		{"GET /nothing", 404, "StripPrefix"},
		{"POST /", 405, "takes GET"},
		{"GET /api/pause", 405, "takes POST"},
		{"GET /api/stats?world=yart", 404, `did you mean \"yard\"`},
		{"GET /api/stats?a=%zz", 400, "cannot be read"},
		{"GET /api/find", 400, `\"where\" is missing`},
		{"GET /api/find?were=x", 400, `did you mean \"where\"`},
		{"GET /api/find?where=health.Curent>1", 400, `"column":8`},
		{"GET /api/find?where=has(health)&limit=-1", 400, "from 0 to 10000"},
		{"GET /api/entity/x", 400, "the index is"},
		{"GET /api/entity/4294967296", 400, "to 4294967295"},
		{"GET /api/entity/99", 404, "99"},
		{"GET /api/entity/1?generation=1", 404, "no such entity"},
		{"GET /api/uid/1.5", 400, "not a UID"},
		{"GET /api/uid/7", 404, "7"},
		{"GET /api/summary?category=Unit&field=helth.Current", 400, "health"},
		{"GET /api/fingerprints?exclude=helth", 400, "health"},
		{"POST /api/tripwires?name=a&where=(", 400, "column"},
		{"DELETE /api/tripwires?name=a", 404, "no tripwire"},
		{"GET /api/frame.svg?on=Bodi", 400, "Body"},
		{"GET /api/frame.svg?budget=-1", 400, "budget is"},
		{"GET /api/frame.svg?distance=NaN", 400, "distance is"},
		{"GET /api/frame.png?target=1,2", 400, "want 3 finite numbers"},
		{"GET /api/live", 400, "WebSocket"},
	} {
		got := call(server.URL(), c.request, "")
		assert.Equal(t, c.status, got.status, c.request)
		assert.Contains(t, got.body, c.cause, c.request)
	}
}

func TestOneEntityAtNaN(t *testing.T) {
	t.Parallel()
	h := newHost(t, 10)
	h.between(func() { componentOf[position](h, 4).Y = float32(math.NaN()) })
	server := serve(t, h.d)

	matches := fetch[found](t, server, "GET /api/find?where=nan(position)")
	require.Equal(t, 1, matches.Matched)
	assert.Equal(t, uidOf(4), matches.Entities[0].UID)
	assert.Contains(t, fmt.Sprint(fetch[any](t, server, "GET /api/uid/"+uidOf(4))), "NaN")

	seen := connect(t, server).see("fit=1&area=0,-1,10,2&cells=10,1&select=5.0")
	assert.Equal(t, []int{0, 1, 2, 3, 5, 6, 7, 8, 9}, seen.units())
	assert.Equal(t, [][3]float32{{0, 0, 0}, {9, 0, 0}}, seen.Bounds)
	assert.Equal(t, []byte{32, 32, 32, 32, 0, 32, 32, 32, 32, 32}, seen.levels)
	assert.Equal(t, 1, seen.Density.NonFinite)
	assert.Equal(t, uidOf(4), seen.Selection.Entity.UID)
}

func TestDensityHoldsEveryEntity(t *testing.T) {
	t.Parallel()
	counts := func(units int, query string) []int {
		return fetch[struct{ Counts []int }](t, serve(t, newHost(t, units).d), "GET /api/density?side=3"+query).Counts
	}
	assert.Equal(t, []int{0, 0, 0, 3, 3, 3, 0, 0, 0}, counts(9, ""))
	assert.Equal(t, []int{0, 0, 0, 0, 0, 2, 0, 0, 0}, counts(9, "&where=health.Current>6"))
	assert.Equal(t, []int{0, 0, 0, 0, 1, 0, 0, 0, 0}, counts(1, ""))
}

func TestDensitySaysThatItLacksAPreviousTick(t *testing.T) {
	t.Parallel()
	server := serve(t, newHost(t, 9).d)
	assert.NotContains(t, fetch[map[string]any](t, server, "GET /api/density?where=health.Current>6"), "left_out")
	assert.Contains(t, fetch[map[string]any](t, server, "GET /api/density?where=changed(health)")["left_out"], "no previous tick")
}

func TestPictures(t *testing.T) {
	t.Parallel()
	server := serve(t, newHost(t, 31).d)

	svg := call(server.URL(), "GET /api/frame.svg?budget=30&on=Name&watch=Unit:health.Current", "")
	require.Equal(t, "image/svg+xml", svg.header.Get("Content-Type"), svg.body)
	require.NoError(t, xml.Unmarshal([]byte(svg.body), new(struct{})))
	assert.Contains(t, svg.body, "30 of 31")
	assert.Contains(t, svg.body, "&lt;script&gt;")
	assert.NotContains(t, svg.body, "<script>")

	picture, err := png.DecodeConfig(strings.NewReader(call(server.URL(), "GET /api/frame.png?size=320,200&eye=0,-40,30", "").body))
	require.NoError(t, err)
	assert.Equal(t, [2]int{320, 200}, [2]int{picture.Width, picture.Height})
}

func TestPicturesMeasureFromWhereTheyLook(t *testing.T) {
	t.Parallel()
	draw := debugcore.DefaultDrawSettings()
	draw.Rank, draw.Camera = debugcore.Nearest, drawq.Camera{Position: drawq.Vec3{X: 30}, Up: drawq.Vec3{Z: 1}}
	server := serve(t, newHost(t, 31).d, WithSettings(draw, debugcore.DefaultOverlaySettings()))
	for query, want := range map[string]string{
		"":                                 "3 of 31",
		"target=10,0,0":                    "5 of 31",
		"target=10,0,0&eye=10,0,2":         "1 of 31",
		"target=10,0,0&camera=1,0,0,0,0,1": "4 of 31",
	} {
		assert.Contains(t, call(server.URL(), "GET /api/frame.svg?distance=2&"+query, "").body, want, query)
	}
}

func TestPauseAndStep(t *testing.T) {
	t.Parallel()
	type state struct {
		Tick   int64 `json:",string"`
		Paused bool
	}
	server := serve(t, newHost(t, 1).d)
	paused := fetch[state](t, server, "POST /api/pause")
	assert.True(t, paused.Paused)
	assert.Equal(t, paused, fetch[state](t, server, "POST /api/step"))
	eventually(t, func() bool { return fetch[state](t, server, "GET /api/world") == state{paused.Tick + 1, true} })
	assert.False(t, fetch[state](t, server, "POST /api/resume").Paused)

	refused := call(serve(t, newHost(t, 1, debugcore.WithControls(nil)).d).URL(), "POST /api/pause", "")
	assert.Equal(t, http.StatusConflict, refused.status)
	assert.Contains(t, refused.body, "WithControls")
}

type brokenControls struct{ *simulation }

func (brokenControls) SetPaused(bool) { panic("the brakes have failed") }

func TestPanicInControlsIsReported(t *testing.T) {
	t.Parallel()
	server := serve(t, newHost(t, 1, debugcore.WithControls(brokenControls{&simulation{}})).d)
	got := call(server.URL(), "POST /api/pause", "")
	assert.Equal(t, http.StatusInternalServerError, got.status)
	assert.Contains(t, got.body, "the brakes have failed")
	assert.Equal(t, http.StatusOK, call(server.URL(), "GET /api/stats", "").status)
}

func TestTripwireIsArmedTrippedAndRemoved(t *testing.T) {
	t.Parallel()
	type wires struct {
		Tripwires []struct {
			Name string
			Trip *struct{ Matched int }
		}
	}
	h := newHost(t, 5)
	server := serve(t, h.d)
	armed := call(server.URL(), "POST /api/tripwires", url.Values{"name": {"hurt"}, "where": {"health.Current < 0"}}.Encode())
	require.Equal(t, http.StatusOK, armed.status, armed.body)
	assert.Nil(t, fetch[wires](t, server, "GET /api/tripwires").Tripwires[0].Trip)

	h.between(func() { componentOf[health](h, 2).Current = -1 })
	eventually(t, func() bool { return fetch[wires](t, server, "GET /api/tripwires").Tripwires[0].Trip != nil })
	assert.True(t, fetch[struct{ Paused bool }](t, server, "GET /api/world").Paused)
	assert.Empty(t, fetch[wires](t, server, "DELETE /api/tripwires?name=hurt").Tripwires)
}

func TestFingerprintsTellWorldsApart(t *testing.T) {
	t.Parallel()
	type prints struct {
		Fingerprints []struct{ Tick, Fingerprint string }
	}
	var registry debugcore.Registry
	newHost(t, 5, debugcore.WithRegistry(&registry))
	twin := newHost(t, 5, debugcore.WithRegistry(&registry), debugcore.WithName("twin"))
	server := serve(t, nil, WithRegistry(&registry))
	of := func(query string) string {
		return fetch[prints](t, server, "GET /api/fingerprints?"+query).Fingerprints[0].Fingerprint
	}

	assert.Equal(t, of("world=yard"), of("world=twin"))
	twin.between(func() { componentOf[health](twin, 3).Current++ })
	assert.NotEqual(t, of("world=yard"), of("world=twin"))
	assert.Equal(t, of("world=yard&exclude=health"), of("world=twin&exclude=health"))

	several := fetch[prints](t, server, "GET /api/fingerprints?ticks=2").Fingerprints
	require.Len(t, several, 2)
	assert.NotEqual(t, several[0].Tick, several[1].Tick)
}

func TestTheManualHasEveryPublicRouteAndItsParameters(t *testing.T) {
	manual, err := os.ReadFile("../docs/reference/routes.md")
	require.NoError(t, err)
	private := []string{"live", "sample", "plot", "grid", "trail", "nearest"}
	onlyForThePage := []string{"hues", "crossing", "area", "cells", "fit", "select", "share", "density"}
	for _, route := range apiRoutes() {
		if slices.Contains(private, route.path) {
			continue
		}
		assert.Regexp(t, "`([A-Z]+ )?"+regexp.QuoteMeta(route.path)+"`", string(manual))
		for _, name := range route.params {
			if !slices.Contains(onlyForThePage, name) {
				assert.Regexp(t, "`"+name+"[`=]", string(manual))
			}
		}
	}
}
