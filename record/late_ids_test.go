package record

import (
	"testing"

	"github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
)

func TestIDsThatAreHandedOutOverManyTicksLabelTheRecording(t *testing.T) {
	type (
		Position struct{ X, Y float32 }
		Licence  struct{ ID int }
	)
	world := ecs.NewWorld()
	var ships []ecs.Entity
	for i := range 40 {
		ships = append(ships, ecs.NewMap[Position](world).NewEntity(&Position{X: float32(i)}))
	}
	d, rec := startOn(t, world, 1, Options{})
	for i, ship := range ships {
		ecs.NewMap[Licence](world).Add(ship, &Licence{1000 + i})
		d.Tick()
	}
	past, err := rec.At(3)
	require.NoError(t, err)
	require.Equal(t, "Licence.ID", past.Describe().UID)
}

func TestIDsThatAFewEntitiesAwaitAreTheUIDWheneverItIsGuessed(t *testing.T) {
	type Licence struct{ ID int }
	world := ecs.NewWorld()
	licences := ecs.NewMap[Licence](world)
	var ships []ecs.Entity
	for range 100 {
		ships = append(ships, licences.NewEntity(&Licence{}))
	}
	attach := func() *debugcore.Debugger {
		d, err := arkdebug.Attach(world)
		require.NoError(t, err)
		t.Cleanup(func() { d.Close() })
		return d
	}
	early := attach()
	for assigned := 10; assigned <= 100; assigned += 20 {
		for i, ship := range ships[:assigned] {
			licences.Get(ship).ID = 1000 + i
		}
		want := ""
		if assigned >= 75 {
			want = "Licence.ID"
		}
		for _, d := range []*debugcore.Debugger{early, attach()} {
			d.Tick()
			about := d.Describe()
			assert.Equal(t, want, about.UID, "with %d IDs", assigned)
			assert.NotContains(t, about.String(), "now repeat")
		}
	}
}
