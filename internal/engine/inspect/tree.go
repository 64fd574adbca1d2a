package inspect

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/types"
)

const (
	// maxElements is how many elements of a list or a map get a node, unless the caller asks for more.
	maxElements = 100
	// briefBytes limits the text of a one-line node, such as a part whose own parts are listed below it.
	briefBytes = 256
)

// Node is a component, a resource or a part of one.
type Node struct {
	Name, Type, Text string
	// Link is the live entity that an entity field or a relation leads to.
	Link   *Entity
	Fields []Node

	truncated bool // its Text is
}

// IsWhole reports whether a node has all of its value, in its fields or, if it has none, in its text.
func (n Node) IsWhole() bool {
	if len(n.Fields) == 0 {
		return !n.truncated
	}
	return !slices.ContainsFunc(n.Fields, func(field Node) bool { return !field.IsWhole() })
}

// tree expands a value into a tree of at most maxNodes nodes, including the root. The root's text has
// at most limit bytes, and the strings inside share another limit bytes. The tree is built breadth
// first, so that a huge first field cannot crowd out the second.
func (in *inspector) tree(name string, v types.Value, limit, maxNodes int) Node {
	type unexpanded struct {
		*Node
		source types.Value
		depth  int
	}
	root := in.leaf(name, v, limit)
	nodesLeft := maxNodes - 1
	stringBytesLeft := limit
	queue := []unexpanded{{Node: &root, source: v}}
	for len(queue) > 0 && nodesLeft > 0 {
		parent := queue[0]
		queue = queue[1:]
		v := types.Opened(parent.source)
		if !v.Exists() || parent.depth >= types.MaxDepth {
			continue
		}
		total, shown := in.countParts(v)
		if total > nodesLeft {
			shown = min(shown, nodesLeft-1) // keep one node to say how many more there are
		}
		parts := in.firstParts(v, shown)
		for _, part := range parts {
			if part.value.Type.Kind != reflect.String {
				parent.Fields = append(parent.Fields, in.leaf(part.name, part.value, briefBytes))
				continue
			}
			text := in.leaf(part.name, part.value, max(briefBytes, stringBytesLeft))
			parent.Fields = append(parent.Fields, text)
			stringBytesLeft -= len(text.Text)
		}
		if omitted := total - len(parts); omitted > 0 {
			more := Node{Name: printable.Ellipsis, Text: strconv.Itoa(omitted) + " more", truncated: true}
			parent.Fields = append(parent.Fields, more)
		}
		nodesLeft -= len(parent.Fields)
		for i, part := range parts {
			queue = append(queue, unexpanded{Node: &parent.Fields[i], source: part.value, depth: parent.depth + 1})
		}
	}
	return root
}

// leaf returns a node without Fields, whose text has at most limit bytes.
func (in *inspector) leaf(name string, v types.Value, limit int) Node {
	in.nodes++
	value := Node{Name: name, Type: printable.Clean(v.Type.Text)}
	if inner := types.Unwrap(v); inner.Exists() && inner.Type.Role == types.Entity {
		value.Text, value.Link = in.link(inner.Handle())
	} else {
		in.printer.Truncated = false
		value.Text = string(in.printer.Append(nil, v, limit))
		value.truncated = in.printer.Truncated
	}
	return value
}

// countParts returns the number of a value's fields or elements, and how many of them may be shown.
func (in *inspector) countParts(v types.Value) (total, shown int) {
	if v.Type.Standard != types.NotStandard {
		return 0, 0
	}
	kind := v.Type.Kind
	hasElements := kind == reflect.Array || kind == reflect.Slice || kind == reflect.Map
	if hasElements && v.Type.Role == types.Ordinary {
		return v.Len(), min(v.Len(), in.maxElements)
	}
	return len(v.Type.Members), len(v.Type.Members)
}

type namedPart struct {
	name  string
	value types.Value
}

// firstParts returns the first count fields or elements of a value, which must have at least that many.
// It returns none for a map that is too large to sort.
func (in *inspector) firstParts(v types.Value, count int) []namedPart {
	if count == 0 {
		return nil
	}
	var parts []namedPart
	switch v.Type.Kind {
	case reflect.Map:
		entries, _ := in.printer.FirstEntries(v, count)
		for _, e := range entries {
			key := in.printer.AppendKey(nil, e.Key, briefBytes)
			parts = append(parts, namedPart{"[" + string(key) + "]", e.Value})
		}
	case reflect.Struct:
		for i := range count {
			parts = append(parts, namedPart{v.Type.Members[i].Name, v.Member(i)})
		}
	default:
		for i := range count {
			parts = append(parts, namedPart{"[" + strconv.Itoa(i) + "]", v.Index(i)})
		}
	}
	return parts
}
