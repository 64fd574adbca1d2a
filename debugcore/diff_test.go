package debugcore_test

import (
	"math"
	"reflect"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/ecs"
)

func TestOneFlippedBitIsTracedToItsTickAndField(t *testing.T) {
	herds := []herd{newHerd(300), newHerd(300)}
	a, b := herds[0].attach(t, debugcore.WithWorkers(1)), herds[1].attach(t, debugcore.WithWorkers(7))
	agree := func(exclude ...string) bool {
		printA, errA := a.Fingerprint(exclude...)
		printB, errB := b.Fingerprint(exclude...)
		require.NoError(t, errA)
		require.NoError(t, errB)
		return printA == printB
	}
	tick := 0
	for ; tick < 200 && agree(); tick++ {
		for _, h := range herds {
			for i := range h.animals {
				partOf[Pasture](h, i).Y++
			}
		}
		if y := &partOf[Pasture](herds[1], 200).Y; tick+1 == 137 {
			*y = math.Float32frombits(math.Float32bits(*y) ^ 1)
		}
	}
	assert.Equal(t, 137, tick)
	differences, err := debugcore.Diff(a, b, 10)
	require.NoError(t, err)
	assert.Equal(t, "#1000 Pasture.Y: 137 != 137.00002", differences.String())
	assert.JSONEq(t, `{"cut": false, "list": [{"uid": "1000", "component": "Pasture", "field": "Y", "a": "137", "b": "137.00002"}]}`,
		jsonText(t, differences))
	assert.True(t, agree("Pasture.Y"))
	assert.False(t, agree("Pasture.X"))
}

func TestDiffText(t *testing.T) {
	first, second := newHerd(3), newHerd(3)
	second.world.RemoveEntity(second.animals[2])
	partOf[Vigour](second, 1).Gait = 0
	gaits := debugcore.WithEnum("Vigour.Gait", "Walk", "Trot")
	a, b := first.attach(t, gaits), second.attach(t, gaits)
	for limit, want := range []string{"and more", "#10: present != absent\nand more", "#10: present != absent\n#20 Vigour.Gait: Trot != Walk"} {
		differences, err := debugcore.Diff(a, b, limit)
		require.NoError(t, err)
		assert.Equal(t, want, differences.String())
	}
	same, err := debugcore.Diff(a, a, 1)
	require.NoError(t, err)
	assert.Equal(t, "no differences", same.String())
}

func TestDiffErrorsLeaveBothUsable(t *testing.T) {
	a, b := newHerd(1).attach(t), newHerd(1).attach(t)
	_, err := debugcore.Diff(a, b, -1)
	assert.ErrorContains(t, err, "0 or more")
	_, err = debugcore.Diff(a, b, 1, "Vigor")
	assert.ErrorContains(t, err, `did you mean "Vigour"?`)
	_, err = b.Fingerprint("Vigor")
	assert.ErrorContains(t, err, `did you mean "Vigour"?`)
	require.NoError(t, b.Close())
	_, err = debugcore.Diff(a, b, 1)
	assert.ErrorIs(t, err, debugcore.ErrClosed)
	_, err = a.Fingerprint()
	assert.NoError(t, err)
}

// integerEntities passes Arche's entities off as integers, as some ECSs have them.
type (
	integerEntities struct{ ecs.Storage }
	integerEntity   uint64
)

func (integerEntities) HandleType() reflect.Type { return reflect.TypeFor[integerEntity]() }

func TestALinkThatIsAnIntegerCountsAsItsTargetsUID(t *testing.T) {
	type aim struct{ At [1]integerEntity }
	aimingAt := func(target int, uids ...int64) *debugcore.Debugger {
		s := newSquad()
		add(s, s.soldiers(9)[0], aim{[1]integerEntity{integerEntity(2 + target)}})
		s.soldiers(uids...)
		d, err := debugcore.AttachStorage(integerEntities{ecs.FromArche(&s.World)}, squadVocabulary())
		require.NoError(t, err)
		t.Cleanup(func() { d.Close() })
		return d
	}
	for want, other := range map[string]*debugcore.Debugger{"no differences": aimingAt(1, 2, 1), "#9 aim.At[0]: #1 != #2": aimingAt(0, 2, 1)} {
		differences, err := debugcore.Diff(aimingAt(0, 1, 2), other, 5)
		require.NoError(t, err)
		require.Equal(t, want, differences.String())
	}
}
