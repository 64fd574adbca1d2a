package conformance

import (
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
