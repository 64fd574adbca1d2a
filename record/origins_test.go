package record

import (
	"path/filepath"
	"runtime"
	"testing"

	"github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

func TestEachSystemsOriginIsRecordedOnceWithoutItsFolder(t *testing.T) {
	type mover struct{}
	world := ecs.NewWorld()
	d, err := debugcore.Attach(&world)
	require.NoError(t, err)
	defer d.Close()
	path := filepath.Join(t.TempDir(), "run.mdrec")
	recorder, err := Start(d, Options{Path: path})
	require.NoError(t, err)

	d.DeclareSystem("Move", &mover{})
	_, _, line, _ := runtime.Caller(0)
	d.BeginSystem("Think")
	d.Tick()
	d.BeginSystem("Think")
	d.BeginSystem("Move")
	d.Tick()
	require.NoError(t, recorder.Close())

	file, err := Open(path)
	require.NoError(t, err)
	defer file.Close()
	require.Equal(t, []tape.Origin{
		{System: "Think", File: "origins_test.go", Line: line + 1},
		{System: "Move", Package: "github.com/massdebug/massdebug/record", Type: "mover"},
	}, file.past.Player.Tape.Definitions().Origins)
}
