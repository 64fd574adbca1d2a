package record

import (
	"testing"

	"github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"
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
