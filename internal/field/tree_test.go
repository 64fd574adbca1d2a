package field

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func treeOf(value any) Node {
	printer, at := compile(value)
	return printer.Tree(at, 1024, 2048)
}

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
		Friends map[string]entity
		Essay   string
	}{shared{&settings{Mult: 2}}, nil, map[string]entity{"b": {}, "a": {3, 0}}, strings.Repeat("a", 1000)})
	require.Len(t, root.Fields, 4)
	assert.Equal(t, "Mult", root.Fields[0].Fields[0].Name)
	assert.Equal(t, []string{"*field.vec", Nil}, []string{root.Fields[1].Type, root.Fields[1].Text})
	friend := root.Fields[2].Fields[0]
	assert.Equal(t, []any{`["a"]`, "3.0", uint64(3)}, []any{friend.Name, friend.Text, friend.Handle})
	assert.Empty(t, friend.Fields)
	assert.Len(t, root.Fields[3].Text, 1000)
}

func TestTreeElementLimit(t *testing.T) {
	assert.Equal(t, "[99]", treeOf(make([]int, MaxElements)).Fields[MaxElements-1].Name)
	assert.Len(t, treeOf(make([]int, MaxElements)).Fields, MaxElements)
	assert.Equal(t, "1 more", treeOf(make([]int, MaxElements+1)).Fields[MaxElements].Text)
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
	printer, at := compile(struct {
		List   []int
		Map    map[int]int
		Struct vec
	}{make([]int, MaxElements+5), map[int]int{1: 1, 2: 2, 3: 3}, vec{}})
	const all = 1 + 3 + (MaxElements + 1) + 3 + 3
	for limit := 1; limit <= all+1; limit++ {
		root := printer.Tree(at, 1024, limit)
		assert.Equal(t, min(limit, all), countNodes(&root))
	}
	assert.Equal(t, "2 more", printer.Tree(at, 1024, all-1).Fields[2].Fields[1].Text)
}
