package main

import (
	"io"
	"path/filepath"
	"testing"

	"github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

func TestAColumnHoldsAllThatAnInterfaceComesToHold(t *testing.T) {
	type (
		haul struct {
			Steps int
			Path  []int
		}
		wait struct {
			Steps float64
			Why   string
		}
		mind struct{ Task any }
	)
	world := ecs.NewWorld()
	minds := ecs.NewMap[mind](world)
	e := minds.NewEntity(&mind{})
	d, err := arkdebug.Attach(world, debugcore.WithoutUID())
	require.NoError(t, err)
	defer d.Close()
	path := filepath.Join(t.TempDir(), "run.mdrec")
	recorder, err := record.Start(d, record.Options{Path: path, Log: io.Discard})
	require.NoError(t, err)
	for _, task := range []any{nil, haul{3, []int{7, 8}}, wait{2.5, "fog"}} {
		minds.Get(e).Task = task
		d.Tick()
	}
	require.NoError(t, recorder.Close())

	values := output(t, "export", path, "-o", "-", "-fields", "mind.Task.Steps, mind.Task.Why, prev(mind.Task.Steps) * 2")
	assert.Equal(t, []string{"||", "3.0||", "2.5|fog|6.0"}, lastCells(t, values, 3)[1:])
	elements := output(t, "export", path, "-o", "-", "-each", "mind.Task.Path")
	assert.Equal(t, []string{"0|7", "1|8"}, lastCells(t, elements, 2)[1:])
}
