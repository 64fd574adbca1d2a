package battle_test

import (
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/battle"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// A user's own types, named like the battle's.
type (
	AgentTag struct{}
	Locating struct{ Elsewhere string }
	Health   struct{ Hearts int }
)

func TestBesideTypesOfTheSameNames(t *testing.T) {
	world := arche.NewWorld()
	theirs := generic.NewMap3[AgentTag, Locating, Health](&world)
	theirs.New()
	ours := generic.NewMap4[battle.AgentTag, battle.Locating, battle.Collider, battle.Health](&world)
	ours.NewWith(&battle.AgentTag{}, &battle.Locating{Location: drawq.Vec3{X: 3}}, &battle.Collider{Radius: 5}, &battle.Health{})

	d, err := debugcore.Attach(&world, battle.Vocabulary())
	require.NoError(t, err)
	defer d.Close()
	settings := debugcore.DefaultDrawSettings()
	settings.Enable = true
	frame, err := d.DrawWorld(settings)
	require.NoError(t, err)
	require.Len(t, frame.Items, 1)
	assert.Equal(t, drawq.Vec3{X: 3}, frame.Items[0].Pos)
	assert.Equal(t, 1, d.CollectStats(nil)[0].Total)
	assert.Contains(t, d.CategoryFragmentNames("Agent"), "battle.Health")
}
