package walk

import (
	"reflect"
	"runtime/debug"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// The results are held to a plain reference in package compare. These tests are about cost.

var allTypes = types.NewSet(ecs.FromArche(new(arche.NewWorld())), types.Rule{})

func boxed[T any](value T) types.Value {
	return allTypes.Of(reflect.TypeFor[T]()).At(kernel.ColumnOf([]T{value}), 0)
}

type item struct {
	Value           uint64
	Next, Prev, Hub *item
}

// itemHasher hashes an *item, and counts its folds.
type itemHasher struct {
	Walker
	key     Key
	folds   int
	panicAt int
}

func newItemHasher() *itemHasher { return &itemHasher{key: NewHashKey()} }

func (h *itemHasher) Fold(reference types.Value) uint64 {
	h.folds++
	if h.folds == h.panicAt {
		panic("a bad reference")
	}
	v := reference.Elem()
	hash := mix(1, v.Member(0).Bits())
	for i := 1; i <= 3; i++ {
		var inner uint64
		if !v.Member(i).IsNil() {
			inner = h.Follow(h.key, v.Member(i), h)
		}
		hash = mix(hash, inner)
	}
	return hash
}

func (h *itemHasher) hash(of *item) uint64 { return h.Follow(h.key, boxed(of), h) }

// shapes link n items, all with the value 0.
var shapes = map[string]func(items []item, i int){
	"list": func(items []item, i int) {
		if i > 0 {
			items[i-1].Next = &items[i]
		}
	},
	"ring": func(items []item, i int) { items[i].Next = &items[(i+1)%len(items)] },
	"doubly linked, with a hub": func(items []item, i int) {
		items[i] = item{Next: &items[(i+1)%len(items)], Prev: &items[(i+len(items)-1)%len(items)], Hub: &items[0]}
	},
	"chain of small cycles": func(items []item, i int) {
		items[i].Prev = &items[i]
		if i > 0 {
			items[i-1].Next = &items[i]
		}
	},
}

// build returns linked items, of which the last has the value 1.
func build(shape string, n int) []item {
	items := make([]item, n)
	for i := range items {
		shapes[shape](items, i)
	}
	items[n-1].Value = 1
	return items
}

func TestAGraphIsReadAboutOnceFromAllOfItsNodes(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(256 << 10))
	const n = 50_000
	for shape := range shapes {
		items := build(shape, n)
		forwards, backwards := newItemHasher(), newItemHasher()
		hashes := make([]uint64, n)
		for i := range items {
			hashes[i] = forwards.hash(&items[i])
		}
		for i := n - 1; i >= 0; i-- {
			if backwards.hash(&items[i]) != hashes[i] {
				require.Fail(t, "the order of visits counts", "%s, item %d", shape, i)
			}
		}
		for _, h := range []*itemHasher{forwards, backwards} {
			assert.Less(t, h.folds, 10*n, shape)
			assert.Less(t, h.Work, int64(20*n*referenceCost), shape)
		}

		items[n-1].Value, items[n-2].Value = 0, 1
		assert.NotEqual(t, hashes[0], newItemHasher().hash(&items[0]), shape)
	}
}

func TestSmallCyclesKeepLittleMemoryAndAllocateNothing(t *testing.T) {
	items := make([]item, 10*maxRecent)
	pointers := make([]*item, len(items))
	for i := range items {
		items[i] = item{Value: uint64(i), Next: &items[i^1]}
		pointers[i] = &items[i]
	}
	h := newItemHasher()
	pointer := boxed(pointers[0]).Type
	pass := func() {
		h.Reset()
		for row := range pointers {
			h.Follow(h.key, pointer.At(kernel.ColumnOf(pointers), row), h)
		}
	}
	pass()
	assert.LessOrEqual(t, len(h.cache.results), maxRecent)
	assert.LessOrEqual(t, len(h.cache.members), 2*maxRecent)
	assert.Less(t, cap(h.cache.states), 2*maxRecent)
	assert.Zero(t, testing.AllocsPerRun(2, pass))
}

func TestACopyEqualsAKeptCycleAfterSmallOnesAreDropped(t *testing.T) {
	h, ring := newItemHasher(), build("ring", 1000)
	want := h.hash(&ring[0])
	for i := range 2 * maxRecent {
		small := &item{Value: uint64(i)}
		small.Next = small
		h.hash(small)
	}
	before := h.folds
	assert.Equal(t, want, h.hash(new(ring[0])))
	assert.Equal(t, 1, h.folds-before)
}

func TestAMapThatWasOnceLargeIsWalkedOnce(t *testing.T) {
	drained := make(map[int]int, 1<<19)
	drained[1] = 1
	v, walks, key := boxed(drained), 0, NewTestKey()
	var walker Walker
	var printer types.Printer
	for range 100 {
		walker.Cached(key, v, func() uint64 {
			for range v.Entries() {
				walks++
			}
			return 0
		})
		assert.Equal(t, "{1:1}", string(printer.Append(nil, v, 100)))
	}
	assert.Equal(t, []int{1, 1}, []int{walks, printer.Sorted})
}

func TestALateWalkFollowsNoMoreReferences(t *testing.T) {
	walker, walks, key := Walker{Late: func() bool { return true }}, 0, NewTestKey()
	for range 100 {
		walker.Cached(key, boxed(new(int)), func() uint64 { walker.Read(lateCheckInterval); walks++; return 0 })
	}
	assert.Equal(t, 1, walks)
}

func TestAWalkEndsSoonAfterItsDeadlineOrAPanic(t *testing.T) {
	for shape := range shapes {
		items := build(shape, 10_000)
		whole := newItemHasher()
		want := whole.hash(&items[0])
		for deadline := int64(0); deadline < whole.Work; deadline += whole.Work / 7 {
			h := newItemHasher()
			h.Late = func() bool { return h.Work > deadline }
			h.hash(&items[0])
			assert.Less(t, h.Work, deadline+4*lateCheckInterval, shape)

			h.Late = nil
			h.Reset()
			h.panicAt = h.folds + 1 + int(deadline*int64(whole.folds)/whole.Work)
			assert.Panics(t, func() { h.hash(&items[0]) })
			h.Reset()
			assert.Equal(t, want, h.hash(&items[0]), shape)
		}
	}
}
