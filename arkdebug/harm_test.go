package arkdebug_test

import (
	"context"
	"fmt"
	"testing"
	"testing/synctest"

	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/arkdebug"
	"github.com/massdebug/massdebug/debugcore"
)

// Ark panics with its mutex held. Had the debugger recovered, the host's next query would never return.
func TestArksPanicOverLeakedQueriesReachesTheHost(t *testing.T) {
	for name, look := range map[string]func(*testing.T, *debugcore.Debugger){
		"a call": func(_ *testing.T, d *debugcore.Debugger) { d.CollectStats(nil) },
		"a tripwire": func(t *testing.T, d *debugcore.Debugger) {
			require.NoError(t, d.AddTripwire(debugcore.Tripwire{Where: "false"}))
			d.Tick()
		},
		"a viewer": func(_ *testing.T, d *debugcore.Debugger) {
			go func() { _ = d.Do(context.Background(), func(v *debugcore.Debugger) { v.Describe() }) }()
			synctest.Wait()
			d.Tick()
		},
	} {
		synctest.Test(t, func(t *testing.T) {
			world := ark.NewWorld()
			world.NewEntity()
			d, err := arkdebug.Attach(world)
			require.NoError(t, err)
			defer d.Close()
			leaked := 0
			defer func() {
				assert.Contains(t, fmt.Sprint(recover()), "unclosed queries", name)
				assert.Equal(t, 64, leaked, name)
			}()
			for filter := ark.NewFilter0(world); leaked < 64; {
				filter.Query()
				leaked++
				look(t, d)
			}
		})
	}
}

func TestAnEntityThatLoadingUndidIsGone(t *testing.T) {
	world := ark.NewWorld()
	d, err := arkdebug.Attach(world)
	require.NoError(t, err)
	defer d.Close()
	freed, kept := world.NewEntity(), world.NewEntity()
	world.RemoveEntity(freed)
	dump := world.Unsafe().DumpEntities()
	undone := world.NewEntity()
	_, err = d.Inspect(debugcore.Entity{Index: undone.ID(), Generation: undone.Gen()})
	require.NoError(t, err)

	world.Reset()
	world.Unsafe().LoadEntities(&dump)
	_, err = d.Inspect(debugcore.Entity{Index: undone.ID(), Generation: undone.Gen()})
	assert.ErrorIs(t, err, debugcore.ErrGone)
	_, err = d.Inspect(debugcore.Entity{Index: kept.ID(), Generation: kept.Gen()})
	assert.NoError(t, err)
}
