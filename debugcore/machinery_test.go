package debugcore_test

import (
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug"
	"github.com/massdebug/massdebug/appdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/modeldebug"
	"github.com/massdebug/massdebug/panel"
	"github.com/massdebug/massdebug/record"
)

// The engine knows these types only by name, so this test also notices if one is renamed.
func TestTheDebuggersOwnObjectsAreNeitherReadNorMissed(t *testing.T) {
	type tools struct{ All []any }
	world := new(arche.NewWorld())
	arche.AddResource(world, &tools{All: []any{
		new(massdebug.Session), new(debugcore.Debugger), new(debugcore.Registry), new(panel.Handler), new(panel.Server),
		new(record.Recorder), new(record.Recording), new(modeldebug.System), new(appdebug.System),
	}})
	d := attach(t, world)

	resources, err := d.Resources()
	require.NoError(t, err)
	for _, tool := range resources[0].Fields[0].Fields {
		assert.Regexp(t, `^<\w+\.\w+>$`, tool.Text)
	}
	found, err := d.Find("nan(tools)", 1)
	require.NoError(t, err)
	assert.Empty(t, found.LeftOut)
}
