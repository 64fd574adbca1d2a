package conformance

import (
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/debug"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// keepBusy calls everything that reads a world, with names that exist and names that do not.
func keepBusy(t *testing.T, d *debugcore.Debugger) {
	t.Helper()
	d.Tick()
	d.CollectStats(nil)
	d.Describe()
	d.CategoryFragmentNames("All")
	frame := draw(t, d)
	require.NotEmpty(t, frame.Items)
	selected, err := d.EntityByIndex(frame.Items[0].Entity)
	require.NoError(t, err)
	_, err = d.Inspect(selected)
	require.NoError(t, err)

	for _, name := range append(d.WatchableFragmentNames(), "Missing") {
		for _, property := range append(d.WatchablePropertyNames(name), "Missing") {
			watch(t, d, name, property)
		}
	}
	count(t, d, "Health.Current < 50")
	fingerprint(t, d)
	_, err = d.Summarize("All", "Health.Current")
	require.NoError(t, err)
	_, err = d.Archetypes()
	require.NoError(t, err)
	_, err = d.Resources()
	require.NoError(t, err)
}

// simulate runs a seeded simulation whose outcome depends on row order, on which indices are
// recycled, and on the IDs of types that it registers late.
func simulate(w world, afterTick func()) {
	random := rand.New(rand.NewPCG(7, 8))
	for tick := range 30 {
		all := w.entities()
		for _, e := range all {
			get[Position](w, e).X += random.Float64()
		}
		pick := func() entity { return all[random.IntN(len(all))] }
		w.set(pick(), w.follows(pick()))
		w.setParent(pick(), all[0])
		switch tick {
		case 10:
			w.set(pick(), Velocity{})
			w.addResource(&Box[int]{})
		case 20:
			w.set(pick(), Asleep{})
			w.addResource(&Gray{})
		}
		w.despawn(pick())
		w.spawn(Position{}, Identity{int32(tick)}, Health{})
		afterTick()
	}
}

func TestASimulationEndsTheSameWatchedOrNot(t *testing.T) {
	onEachBackend(t, func(t *testing.T, newWorld func() world) {
		alone, watched := newWorld(), newWorld()
		crowd(alone, 40)
		crowd(watched, 40)
		simulate(alone, func() {})

		// These name the late types first, and in the other order.
		d := attach(t, watched, debugcore.WithComponents(Asleep{}, watched.childOf(), watched.follows(nil)), debugcore.WithLayers(
			debugcore.Layer{Name: "parent", Draw: debugcore.Link("ChildOf", drawq.Red)},
			debugcore.Layer{Name: "leader", Draw: debugcore.Link("Follows.Target", drawq.Red)},
			debugcore.Layer{Name: "late", Draw: debugcore.Draw1(func(p *debugcore.Pen, _ *Velocity) {
				debugcore.Get[Gray](p)
				debugcore.Get[Enemy](p)
			})},
		))
		require.NoError(t, d.AddTripwire(debugcore.Tripwire{Name: "asleep", Where: "has(Asleep)"}))
		simulate(watched, func() { keepBusy(t, d) })

		assert.Equal(t, stateOf(alone), stateOf(watched))
		assert.Equal(t, alone.spawn(), watched.spawn(), "the pool of entities")
	})
}

func TestInsideTheUsersOpenQuery(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		all := crowd(w, 4)
		w.setParent(all[1], all[0])
		want := w.entities()
		var visited []entity
		w.each(func(e entity) {
			d := attach(t, w, debugcore.WithComponents(Enemy{}))
			keepBusy(t, d)
			assert.Len(t, draw(t, d).Items, 4)
			assert.True(t, w.locked(), "the user's lock")
			visited = append(visited, e)
		})
		assert.Equal(t, want, visited)
		assert.False(t, w.locked())
	})
}

func TestAPanickingLayerLeavesNoLock(t *testing.T) {
	onEach(t, func(t *testing.T, w world) {
		crowd(w, 5)
		frame := draw(t, attach(t, w, byIdentity, layer(debugcore.Draw1(func(p *debugcore.Pen, id *Identity) {
			p.Sphere(p.Position(), 1, drawq.Red)
			if id.ID == 1003 {
				panic("bad layer")
			}
		}))))
		assert.Equal(t, []string{"1001", "1002", "1004", "1005"}, uids(frame))
		assert.Contains(t, fmt.Sprint(frame.Warnings), "bad layer")
		assert.False(t, w.locked())
	})
}

func TestPassesAllocateNothing(t *testing.T) {
	type Wide struct {
		Label string
		ID    int64
	}
	onEach(t, func(t *testing.T, w world) {
		all := crowd(w, 3000)
		for i, e := range all[:2999] {
			w.set(e, Wide{"wide", int64(-i) << 40})
			w.set(e, w.follows(all[2999-i%3]))
			w.setParent(e, all[i%5])
		}
		w.despawn(all[2999]) // dead links, to the highest index

		for name, uid := range map[string]debugcore.Option{
			"int32": byIdentity, "int64 in a wide struct": debugcore.WithUID("Wide.ID"), "none": debugcore.WithoutUID(),
		} {
			d := attach(t, w, uid, debugcore.WithLayers(
				debugcore.Layer{Name: "parent", Draw: debugcore.Link("ChildOf", drawq.Red)},
				debugcore.Layer{Name: "leader", Draw: debugcore.Link("Follows.Target", drawq.Red)},
			))
			shapes, labels := shapeSettings(), overlaySettings(debugcore.Overlay{Category: "All", Fragment: "Wide", Property: "Label"})
			var rows []debugcore.Row
			for pass, run := range map[string]func() int{
				"shapes":   func() int { frame, _ := d.DrawWorld(shapes); return len(frame.Items) },
				"overlays": func() int { frame, _ := d.DrawTextOverlays(labels); return len(frame.Items) },
				"stats":    func() int { rows = d.CollectStats(rows[:0]); return len(rows) },
				"search":   func() int { found, _ := d.Find("Health.Current > 9", 20); return found.Matched },
			} {
				for range 3 {
					require.Positive(t, run(), pass)
				}
				assert.Zero(t, testing.AllocsPerRun(10, func() { run() }), "UID %s, %s", name, pass)
			}
		}
	})
}

// This one is for -race and checkptr: columns move and their contents die between the passes.
func TestChurnWithPointersAndCollections(t *testing.T) {
	type Luggage struct {
		Name  string
		Stops []vec
		Notes map[string]*int
		Any   any
	}
	onEach(t, func(t *testing.T, w world) {
		random := rand.New(rand.NewPCG(5, 6))
		var live []entity
		serial := 0
		grow := func(n int) {
			for range n {
				serial++
				id := serial
				live = append(live, w.spawn(Identity{int32(id)}, Health{}, Body{&vec{X: float32(id)}},
					Luggage{"bag " + strconv.Itoa(id), make([]vec, id%4), map[string]*int{"id": &id}, &vec{}}))
			}
		}
		grow(300)
		d := attach(t, w, byIdentity, debugcore.WithPosition("Body.state"), debugcore.WithWorkers(4))
		for range 8 {
			for range 100 {
				at := random.IntN(len(live))
				w.despawn(live[at])
				live[at], live = live[len(live)-1], live[:len(live)-1]
				w.set(live[random.IntN(len(live))], Asleep{})
			}
			grow(150)
			runtime.GC()

			// Collections run all through the debugger's work.
			restore := debug.SetGCPercent(1)
			keepBusy(t, d)
			frame := watch(t, d, "Luggage", "Name")
			debug.SetGCPercent(restore)
			require.Len(t, frame.Items, 100)
			for i, label := range texts(frame) {
				require.Equal(t, fmt.Sprintf("#%s bag %[1]s", frame.Items[i].UID()), label)
			}
		}
	})
}
