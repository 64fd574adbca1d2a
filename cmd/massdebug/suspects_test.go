package main

import (
	"io"
	"net/http"
	"net/url"
	"strconv"
	"testing"

	"github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/record"
)

func TestASuspectsSearchWorksInFind(t *testing.T) {
	file := depot{}.record(t)
	found := decoded[record.Suspects](t, "suspects", file, "-source", "off")
	require.NotEmpty(t, found.List)
	first := found.List[0]
	assert.Equal(t, "Scan", first.System)
	assert.EqualValues(t, 12, first.Tick)
	assert.Equal(t, found.String()+"\n", output(t, "suspects", file, "-source", "off"))
	matches := output(t, "find", file, first.Search, "-tick", strconv.FormatInt(first.Tick, 10), "-after", first.System)
	assert.Contains(t, matches, "1 matched")
	assert.Contains(t, matches, "#107")

	assert.Contains(t, output(t, "suspects", file, "-from", "13", "-to", "19"), "ticks 13 to 19: nothing broke")
	assert.Contains(t, output(t, "suspects", file, "-against", file), "against 40 healthy ticks: nothing broke")
}

func TestAHealthyRunMustBeOfTheSameProgram(t *testing.T) {
	type stranger struct{ Age int }
	world := ecs.NewWorld()
	ecs.NewMap[stranger](world).NewEntity(&stranger{})
	file := depot{}.record(t)
	fails(t, 1, "it is of another program", "suspects", file, "-against", recordForOpening(t, world))
	fails(t, 1, `cannot open "missing.mdrec"`, "suspects", file, "-against", "missing.mdrec")
}

func TestTheRouteOfSuspectsAnswersAsTheCommandDoes(t *testing.T) {
	file, healthy := depot{nudgeAt: 30}.record(t), depot{}.record(t)
	address, interrupt := serve(t, file, healthy, "-source", "off")
	for query, flags := range map[string][]string{
		"":                                    nil,
		"from=5&to=25":                        {"-from", "5", "-to", "25"},
		"against=" + url.QueryEscape(healthy): {"-against", healthy},
	} {
		response, err := http.Get(address + "/api/suspects?" + query)
		require.NoError(t, err)
		body, err := io.ReadAll(response.Body)
		require.NoError(t, err)
		response.Body.Close()
		want := output(t, append([]string{"suspects", file, "-json", "-source", "off"}, flags...)...)
		assert.JSONEq(t, `{"suspects":`+want+"}", string(body))
	}
	assert.Zero(t, interrupt())
}
