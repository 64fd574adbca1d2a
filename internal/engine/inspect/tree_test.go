package inspect

import (
	"reflect"
	"strings"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

type (
	vec      struct{ X, Y, Z float32 }
	settings struct{ Mult, Twin float64 }
)

func limitedTree(value any, maxValues int) Node {
	storage := ecs.FromArche(new(arche.NewWorld()))
	held := types.NewSet(storage, types.Rule{}).Of(reflect.TypeFor[any]()).At(kernel.ColumnOf([]any{value}), 0).Elem()
	return newInspector(&snapshot.Snapshot{Storage: storage}).tree("", held, 1024, maxValues)
}

func treeOf(value any) Node { return limitedTree(value, 2048) }

func countNodes(n *Node) int {
	count := 1
	for i := range n.Fields {
		count += countNodes(&n.Fields[i])
	}
	return count
}

func TestTree(t *testing.T) {
	type shared struct{ *settings }
	root := treeOf(struct {
		Shared  shared
		Missing *vec
		Friends map[string]arche.Entity
		Essay   string
	}{shared{&settings{Mult: 2}}, nil, map[string]arche.Entity{"b": {}, "a": new(arche.NewWorld()).NewEntity()}, strings.Repeat("a", 1000)})
	require.Len(t, root.Fields, 4)
	assert.Equal(t, "Mult", root.Fields[0].Fields[0].Name)
	assert.Equal(t, []string{"*inspect.vec", types.Nil}, []string{root.Fields[1].Type, root.Fields[1].Text})
	friend := root.Fields[2].Fields[0]
	assert.Equal(t, []any{`["a"]`, "1.0 (dead)"}, []any{friend.Name, friend.Text})
	assert.Empty(t, friend.Fields)
	assert.Len(t, root.Fields[3].Text, 1000)
}

func TestTreeElementLimit(t *testing.T) {
	assert.Equal(t, "[99]", treeOf(make([]int, maxElements)).Fields[maxElements-1].Name)
	assert.Len(t, treeOf(make([]int, maxElements)).Fields, maxElements)
	assert.Equal(t, "1 more", treeOf(make([]int, maxElements+1)).Fields[maxElements].Text)
}

func TestTreeOfACycleIsBounded(t *testing.T) {
	loop := make([]any, 50)
	for i := range loop {
		loop[i] = loop
	}
	root := treeOf(struct {
		Loop []any
		Last int
	}{loop, 7})
	assert.Equal(t, 2048, countNodes(&root))
	assert.Equal(t, "7", root.Fields[1].Text)
}

func TestTreeHasExactlyTheNodesThatFit(t *testing.T) {
	value := struct {
		List   []int
		Map    map[int]int
		Struct vec
	}{make([]int, maxElements+5), map[int]int{1: 1, 2: 2, 3: 3}, vec{}}
	const all = 1 + 3 + (maxElements + 1) + 3 + 3
	for limit := 1; limit <= all+1; limit++ {
		root := limitedTree(value, limit)
		assert.Equal(t, min(limit, all), countNodes(&root))
	}
	assert.Equal(t, "2 more", limitedTree(value, all-1).Fields[2].Fields[1].Text)
}
