package debugcore_test

import (
	"math"
	"math/bits"
	"strings"
	"testing"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
)

type (
	Kin    struct{ Mate, Rival, Calf arche.Entity }
	LedBy  struct{ arche.Relation }
	Tether struct {
		arche.Relation
		Length float32
	}
	Tame   struct{}
	Fodder float64
	Temper uint8
)

func (t Temper) String() string { return []string{"Meek"}[t] }

func give[T any](h herd, animal int, value T) {
	h.world.Add(h.animals[animal], arche.ComponentID[T](h.world))
	*partOf[T](h, animal) = value
}

func inspectAnimal(t *testing.T, d *debugcore.Debugger, e arche.Entity) debugcore.Inspection {
	t.Helper()
	inspection, err := d.Inspect(debugcore.Entity{Index: e.ID(), Generation: e.Generation()})
	require.NoError(t, err)
	return inspection
}

func TestInspect(t *testing.T) {
	h := newHerd(4)
	give(h, 0, Kin{Mate: h.animals[1], Rival: h.animals[3]})
	give(h, 0, LedBy{})
	give(h, 0, Tame{})
	give(h, 0, Fodder(math.NaN()))
	give(h, 1, Tether{Length: 3})
	h.world.Relations().Set(h.animals[0], arche.ComponentID[LedBy](h.world), h.animals[2])
	h.world.Relations().Set(h.animals[1], arche.ComponentID[Tether](h.world), h.animals[2])
	h.world.RemoveEntity(h.animals[3])
	d := h.attach(t, debugcore.WithEnum("Vigour.Gait", "Walk"))

	inspection := inspectAnimal(t, d, h.animals[0])
	assert.Equal(t, `#40 (entity 1.0) at (0, 0, 0)
  Earmark: {Number:40}
  Fodder: NaN
  Kin:
    Mate: 2.0 (#30)
    Rival: 4.0 (dead)
    Calf: none
  LedBy: 3.0 (#20)
  Pasture: (0, 0)
  Tame
  Vigour: {Current:0 Max:100 Gait:Walk}`, inspection.String())
	assert.JSONEq(t, `{"name": "LedBy", "type": "debugcore_test.LedBy", "text": "3.0",
		"link": {"index": 3, "generation": 0, "uid": "20", "position": [2, 0, 0]}}`, jsonText(t, inspection.Components[3]))
	assert.Contains(t, inspectAnimal(t, d, h.animals[1]).String(), "  Tether:\n    Length: 3\n    (target): 3.0 (#20)")
}

func TestInspectShowsAPanicInString(t *testing.T) {
	h := newHerd(1)
	give(h, 0, Temper(4))
	assert.Contains(t, inspectAnimal(t, h.attach(t), h.animals[0]).String(), "Temper: 4 <debugcore_test.Temper(4).String panicked")
}

// swappedHandles is a storage whose handles are not laid out as Inspect first guesses.
type swappedHandles struct{ ecs.Storage }

func swapHalves(h ecs.Handle) ecs.Handle { return ecs.Handle(bits.RotateLeft64(uint64(h), 32)) }

func (s swappedHandles) Entity(table, row int) ecs.Handle {
	return swapHalves(s.Storage.Entity(table, row))
}
func (s swappedHandles) Alive(h ecs.Handle) bool { return s.Storage.Alive(swapHalves(h)) }
func (s swappedHandles) Split(h ecs.Handle) (index, generation uint32) {
	return s.Storage.Split(swapHalves(h))
}

func (s swappedHandles) Get(h ecs.Handle, id ecs.ID) unsafe.Pointer {
	return s.Storage.Get(swapHalves(h), id)
}

func TestARemovedEntityIsGoneAndNeverTheNewcomer(t *testing.T) {
	for _, wrap := range []func(ecs.Storage) ecs.Storage{
		func(s ecs.Storage) ecs.Storage { return s },
		func(s ecs.Storage) ecs.Storage { return swappedHandles{s} },
	} {
		h := newHerd(3)
		d, err := debugcore.AttachStorage(wrap(ecs.FromArche(h.world)), debugcore.WithUID("Earmark.Number"), debugcore.WithWorkers(1))
		require.NoError(t, err)
		selected, err := d.EntityByUID(drawq.IntUID(20))
		require.NoError(t, err)
		assert.Equal(t, selected, inspectAnimal(t, d, h.animals[1]).Entity)

		h.world.RemoveEntity(h.animals[1])
		for _, e := range []debugcore.Entity{selected, {Index: 2, Generation: 1}, {}, {Index: math.MaxUint32}} {
			_, err = d.Inspect(e)
			assert.ErrorIs(t, err, debugcore.ErrGone)
		}
		_, err = d.EntityByIndex(2)
		assert.ErrorIs(t, err, debugcore.ErrGone)
		_, err = d.EntityByUID(drawq.UintUID(math.MaxUint64))
		assert.ErrorIs(t, err, debugcore.ErrGone)

		h.world.NewEntity()
		_, err = d.Inspect(selected)
		assert.ErrorIs(t, err, debugcore.ErrGone)
		newcomer, err := d.EntityByIndex(2)
		require.NoError(t, err)
		want := debugcore.Entity{Index: 2, Generation: 1, UID: drawq.IntUID(2), LacksUID: d.Describe().UID != ""}
		assert.Equal(t, want, newcomer)
	}
}

func TestAnEntityWithoutAPositionTakesItsAnchors(t *testing.T) {
	h := newHerd(3)
	h.animals = append(h.animals, h.world.NewEntity())
	give(h, 3, Kin{Mate: h.animals[1]})
	give(h, 3, LedBy{})
	h.world.Relations().Set(h.animals[3], arche.ComponentID[LedBy](h.world), h.animals[2])
	for anchor, want := range map[string]string{"Kin.Mate": " at (1, 0, 0)", "LedBy": " at (2, 0, 0)", "Kin.Calf": ""} {
		assert.Equal(t, "entity 4.0"+want, inspectAnimal(t, h.attach(t, debugcore.WithAnchor(anchor)), h.animals[3]).Entity.String())
	}
}

func TestResourcesAreCutAtTheLimit(t *testing.T) {
	type Diary string
	const limit = 64 << 10
	h, diary := newHerd(1), Diary(strings.Repeat("a", limit))
	d := h.attach(t)
	arche.AddResource(h.world, new(Fodder(2.5)))
	arche.AddResource(h.world, &diary)
	arche.ResourceID[Tame](h.world) // registered, but not held
	resources, err := d.Resources()
	require.NoError(t, err)
	require.Len(t, resources, 2)
	assert.Equal(t, string(diary), resources[0].Text)
	assert.Equal(t, "Fodder: 2.5", resources[1].String())

	diary += "a"
	resources, err = d.Resources()
	require.NoError(t, err)
	assert.Equal(t, string(diary[:limit-3])+"…", resources[0].Text)
}

func TestArchetypes(t *testing.T) {
	h := newHerd(5)
	for i := range 2 {
		give(h, i, LedBy{})
		h.world.Relations().Set(h.animals[i], arche.ComponentID[LedBy](h.world), h.animals[i+2])
	}
	h.world.NewEntity()
	archetypes, err := h.attach(t).Archetypes()
	require.NoError(t, err)
	assert.JSONEq(t, `[
		{"components": ["Earmark", "Pasture", "Vigour"], "tables": 1, "entities": 3, "bytes": "72"},
		{"components": ["Earmark", "LedBy", "Pasture", "Vigour"], "tables": 2, "entities": 2, "bytes": "48"},
		{"components": [], "tables": 1, "entities": 1, "bytes": "0"}]`, jsonText(t, archetypes))
}
