package panel

import (
	"testing"

	"github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

func TestANewViewerListsTheResourcesOnce(t *testing.T) {
	type ledger struct {
		Rows [40]struct{ A, B, C, D, E, F, G, H float64 }
	}
	world := ecs.NewWorld()
	ecs.AddResource(&world, &weather{Wind: 1})
	ecs.AddResource(&world, &ledger{})
	d, err := debugcore.Attach(&world)
	require.NoError(t, err)
	defer d.Close()

	var opened *opening
	once := testing.AllocsPerRun(3, func() { _, _ = d.Resources() })
	assert.Less(t, testing.AllocsPerRun(3, func() { opened = newOpening(d, defaultView(), false) }), 1.75*once)
	assert.Equal(t, []string{"weather.Wind"}, opened.version2["series"])
	assert.Equal(t, []string{"weather.Wind"}, opened.version3["series"])
}
