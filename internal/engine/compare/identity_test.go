package compare

import (
	"slices"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
)

type Aim struct{ At []arche.Entity }

// forest returns a world with trees at the indices 1 to 5, and units with the UIDs 5 and 9 at 6 and 7. The
// entity at index 1 aims at the one at the given index, and is its child.
func forest(aimAt int) (*arche.World, []arche.Entity) {
	w, all := new(arche.NewWorld()), []arche.Entity{{}}
	for range 7 {
		all = append(all, w.NewEntity())
	}
	add(w, all[6], Identity{5})
	add(w, all[7], Identity{9})
	add(w, all[1], Aim{all[aimAt : aimAt+1]})
	add(w, all[1], ChildOf{})
	w.Relations().Set(all[1], arche.ComponentID[ChildOf](w), all[aimAt])
	return w, all
}

func TestAnIndexIsNotAUID(t *testing.T) {
	atTree, _ := forest(5)
	atUnit, _ := forest(6)
	assert.Equal(t, []string{"1|Aim|At[0]|entity 5.0|#5", "1|ChildOf|(target)|entity 5.0|#5"}, compare(t, atTree, atUnit))

	// With this many links, they are hashed from the table.
	linked := func(to int) *arche.World {
		w, all := forest(2)
		for _, e := range all[1:] {
			add(w, e, Rich{Target: all[to]})
		}
		return w
	}
	assert.Len(t, compare(t, linked(5), linked(6)), 7)

	without := func(index int) *arche.World {
		w, all := forest(2)
		w.RemoveEntity(all[index])
		return w
	}
	apart := []string{"5|||absent|present", "5|||present|absent"}
	assert.Equal(t, apart, compare(t, without(6), without(5)))
	assert.Equal(t, apart, compare(t, without(6), without(5), "Identity"))
}

// history returns the changes of the first entity between two worlds that stand for two ticks of one.
func history(t *testing.T, before, after *arche.World, declared bool) (lines []string) {
	var snapshots [2]*snapshot.Snapshot
	for i, world := range []*arche.World{before, after} {
		snapshots[i] = look(t, world, 1).Snapshot
		if !declared { // the UID stays, as a guess does
			source, err := snapshot.NewSource(snapshots[i].Storage, spec.Spec{}, snapshot.Code{})
			require.NoError(t, err)
			guessed, err := source.Take()
			require.NoError(t, err)
			guessed.UID, err = snapshot.NewNumber(must(guessed.Field("Identity.ID")))
			require.NoError(t, err)
			snapshots[i] = &guessed
		}
	}
	s := snapshots[0]
	aim := must(s.Field("Aim"))
	first := s.Storage.Entity(slices.IndexFunc(s.Tables, func(table ecs.Table) bool { return table.Mask.Has(aim.Component.ID) }), 0)
	for _, d := range new(ChangeFinder).EntityChanges(s, snapshots[1], first, []Watched{{Field: aim}}, 9).List {
		lines = append(lines, d.A+" -> "+d.B)
	}
	return lines
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestALinkChangesOnlyWithTheIdentityOfItsTarget(t *testing.T) {
	for name, c := range map[string]struct {
		from, to          int
		change            func(w *arche.World, all []arche.Entity)
		declared, guessed []string
	}{
		"the UID changes": {6, 6, func(w *arche.World, all []arche.Entity) { get[Identity](w, all[6]).ID = 8 }, []string{"#5 -> #8"}, nil},
		"a UID is gained": {3, 3, func(w *arche.World, all []arche.Entity) { add(w, all[3], Identity{8}) }, nil, nil},
		"the target dies": {6, 6, func(w *arche.World, all []arche.Entity) { w.RemoveEntity(all[6]) }, []string{"#5 -> dead"}, []string{"#5 -> dead"}},
		"the link follows the UID": {6, 7, func(w *arche.World, all []arche.Entity) { get[Identity](w, all[7]).ID = 5 },
			[]string{"#5 (entity 6.0) -> #5 (entity 7.0)"}, []string{"#5 (entity 6.0) -> #5 (entity 7.0)"}},
	} {
		before, _ := forest(c.from)
		after, all := forest(c.to)
		c.change(after, all)
		assert.Equal(t, c.declared, history(t, before, after, true), name)
		assert.Equal(t, c.guessed, history(t, before, after, false), name)
	}
}
