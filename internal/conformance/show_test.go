package conformance

import (
	"fmt"
	"io"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/record"
)

// fileOfOneTick records a world as it is now, and opens the file.
func fileOfOneTick(t *testing.T, d *debugcore.Debugger) *record.Recording {
	path := filepath.Join(t.TempDir(), "tick.mdrec")
	rec, err := record.Start(d, record.Options{Path: path, Log: io.Discard})
	require.NoError(t, err)
	d.Tick()
	require.NoError(t, rec.Close())
	file, err := record.Open(path)
	require.NoError(t, err)
	t.Cleanup(func() { file.Close() })
	return file
}

// liveAndFromAFile returns a debugger, and one on a file of its world.
func liveAndFromAFile(t *testing.T, d *debugcore.Debugger) []*debugcore.Debugger {
	past, err := fileOfOneTick(t, d).Last()
	require.NoError(t, err)
	return []*debugcore.Debugger{d, past}
}

func show(t *testing.T, d *debugcore.Debugger, who string, fields ...string) debugcore.Shown {
	t.Helper()
	shown, err := d.Show(who, 1000, fields...)
	require.NoError(t, err, who)
	return shown
}

func TestShowHasAllOfAnEntityOrAResource(t *testing.T) {
	type Meadow struct {
		Cells []int
		Goods map[string]Health
	}
	onEach(t, func(t *testing.T, w world) {
		leader := w.spawn(Identity{7}, Position{1, 2})
		follower := w.spawn(Identity{8}, w.follows(leader), Enemy{})
		w.setParent(follower, leader)
		w.spawn(Identity{9}, Health{1, 2})
		w.spawn(Identity{9}, Health{3, 4})
		meadow := &Meadow{Cells: make([]int, 500), Goods: map[string]Health{"wood": {7, 8}}}
		meadow.Cells[499] = -5
		w.addResource(meadow)
		w.addResource(&Health{5, 6})

		for _, d := range liveAndFromAFile(t, attach(t, w, byIdentity)) {
			assert.Equal(t, debugcore.Shown{Entities: []debugcore.Inspection{inspect(t, d, follower)}}, show(t, d, "#8"))
			link := show(t, d, "8", "Follows.Target").Entities[0].Components[0].String()
			assert.Equal(t, show(t, d, "7"), show(t, d, link[len("Follows.Target: "):]))
			assert.Len(t, show(t, d, "9").Entities, 2, "two entities share the UID")
			assert.Contains(t, show(t, d, "7", "Enemy").LeftOut, "has no Enemy")

			whole := show(t, d, "Meadow")
			assert.Empty(t, whole.LeftOut)
			assert.Contains(t, whole.String(), "\n    [499]: -5")
			assert.Equal(t, "Meadow.Cells[499]: -5", show(t, d, "Meadow.Cells[499]").String())
			assert.Equal(t, `Meadow.Goods["wood"]: {Current:7 Max:8}`, show(t, d, `Meadow.Goods["wood"]`).String())
			assert.Equal(t, "8", show(t, d, "Meadow", `Goods["wood"].Max`).Resource[0].Text)
			assert.Equal(t, "2", show(t, d, "8", "Follows.Target.Position.Y").Entities[0].Components[0].Text)
			assert.Equal(t, "6", show(t, d, "Health", "Max").Resource[0].Text, "a resource that is a component too")

			short, err := d.Show("Meadow", 100)
			require.NoError(t, err)
			assert.Contains(t, short.LeftOut, "Meadow is cut short")
			_, err = d.Show("10", 100)
			assert.ErrorIs(t, err, debugcore.ErrGone)
		}
	})
}

func TestANumberThatIsTakenForAnIndexIsNoted(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Identity{70})
		unnumbered := w.spawn(Health{1, 2})
		for _, d := range liveAndFromAFile(t, attach(t, w, byIdentity)) {
			name := fmt.Sprint("#", inspect(t, d, unnumbered).Entity.Index)
			note := "while no entity has the UID " + name[1:] + ", " + name + " means the entity with that index"
			assert.Equal(t, note, show(t, d, name).LeftOut)
			assert.Empty(t, show(t, d, "#70").LeftOut)
			for where, want := range map[string]string{name: note, name + ".Health.Max > 0": note, "#70": ""} {
				found, err := d.Find(where, 1)
				require.NoError(t, err)
				assert.Equal(t, want, found.LeftOut, where)
			}
		}
	})
}

func TestAStructInAnInterfacePrintsWithItsType(t *testing.T) {
	type Rest struct{}
	type Haul struct{ Steps int }
	type Tasks struct {
		Queue []any
		Done  map[any]any
	}
	onEach(t, func(t *testing.T, w world) {
		w.addResource(&Tasks{Queue: []any{Rest{}, &Haul{3}, 4, nil}, Done: map[any]any{Haul{1}: Rest{}}})
		for _, d := range liveAndFromAFile(t, attach(t, w)) {
			want := "{Queue:[Rest{} Haul{Steps:3} 4 <nil>] Done:{{Steps:1}:Rest{}}}"
			assert.Equal(t, want, show(t, d, "Tasks").Resource[0].Text)
			assert.Equal(t, "Rest{}", show(t, d, "Tasks.Done[{Steps:1}]").Resource[0].Text)
		}
	})
}

func TestAWrongTypeGetsNoHintAtOneThatTheInterfaceNeverHeld(t *testing.T) {
	type Haul struct{ Steps int }
	type Gun struct{ Rounds int }
	type Brain struct{ Task any }
	onEach(t, func(t *testing.T, w world) {
		w.spawn(Brain{Haul{3}}, Gun{})
		file, err := fileOfOneTick(t, attach(t, w)).Last()
		require.NoError(t, err)
		_, err = file.Find("Brain.Task.(Run).Steps > 0", 1)
		require.ErrorContains(t, err, "Brain.Task has held no Run")
		assert.NotContains(t, err.Error(), "did you mean")
		_, err = file.Find("Brain.Task.(Hual).Steps > 0", 1)
		require.ErrorContains(t, err, `did you mean "Haul"?`)
	})
}
