package types

import (
	"reflect"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

func boxed[T any](value T) Value {
	set := NewSet(ecs.FromArche(new(arche.NewWorld())), Rule{})
	return set.Of(reflect.TypeFor[T]()).At(kernel.ColumnOf([]T{value}), 0)
}

func TestAMapThatWasOnceLargeIsWalkedOnce(t *testing.T) {
	drained := make(map[int]int, 1<<19)
	drained[1] = 1
	v, walks := boxed(drained), 0
	var memo Memo
	var printer Printer
	for range 100 {
		memo.Follow(v, 0, func() uint64 {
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
	memo, walks := Memo{Late: func() bool { return true }}, 0
	for range 100 {
		memo.Follow(boxed(new(int)), 0, func() uint64 { memo.Read(lateCheckInterval); walks++; return 0 })
	}
	assert.Equal(t, 1, walks)
}
