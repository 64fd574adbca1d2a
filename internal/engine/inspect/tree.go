package inspect

import (
	"reflect"
	"strconv"

	"github.com/massdebug/massdebug/internal/base/printable"
	"github.com/massdebug/massdebug/internal/engine/types"
)

const (
	// maxElements is how many elements of a list or a map get a Value.
	maxElements = 100
	// briefBytes bounds the text of a part whose own parts follow.
	briefBytes = 256
)

// Value is a component, a resource or a part of one.
type Value struct {
	Name, Type, Text string
	// Link is the live entity that an entity field or a relation leads to.
	Link   *Entity
	Fields []Value
}

// tree takes a value apart into at most so many Values, the root included. The root's text has at
// most limit bytes, and the strings inside share as many again. It goes level by level, so that a
// huge first field cannot hide the second.
func (in *inspector) tree(name string, v types.Value, limit, maxValues int) Value {
	type unopened struct {
		*Value
		value types.Value
		depth int
	}
	root := in.leaf(name, v, limit)
	free, spareBytes := maxValues-1, limit
	for queue := []unopened{{&root, v, 0}}; len(queue) > 0 && free > 0; queue = queue[1:] {
		parent := queue[0]
		v := types.Unwrap(parent.value)
		if !v.Exists() || parent.depth >= types.MaxDepth {
			continue
		}
		total, shown := countParts(v)
		if total > free {
			shown = min(shown, free-1) // one Value counts the rest
		}
		parts := in.firstParts(v, shown)
		for _, part := range parts {
			if part.value.Type.Kind != reflect.String {
				parent.Fields = append(parent.Fields, in.leaf(part.name, part.value, briefBytes))
				continue
			}
			text := in.leaf(part.name, part.value, max(briefBytes, spareBytes))
			parent.Fields, spareBytes = append(parent.Fields, text), spareBytes-len(text.Text)
		}
		if len(parts) < total {
			parent.Fields = append(parent.Fields, Value{Name: printable.CutMark, Text: strconv.Itoa(total-len(parts)) + " more"})
		}
		free -= len(parent.Fields)
		for i, part := range parts {
			queue = append(queue, unopened{&parent.Fields[i], part.value, parent.depth + 1})
		}
	}
	return root
}

// leaf is the root of a tree alone.
func (in *inspector) leaf(name string, v types.Value, limit int) Value {
	in.values++
	value := Value{Name: name, Type: printable.Clean(v.Type.Text)}
	if inner := types.Unwrap(v); inner.Exists() && inner.Type.Role == types.Entity {
		value.Text, value.Link = in.link(inner.Handle())
	} else {
		value.Text = string(in.printer.Append(nil, v, limit))
	}
	return value
}

// countParts returns the number of a value's fields or elements, and how many of them may be shown.
func countParts(v types.Value) (total, shown int) {
	if v.Type.Standard != types.NotStandard {
		return 0, 0
	}
	if t := v.Type; t.Role == types.Ordinary && (t.Kind == reflect.Array || t.Kind == reflect.Slice || t.Kind == reflect.Map) {
		return v.Len(), min(v.Len(), maxElements)
	}
	return len(v.Type.Members), len(v.Type.Members)
}

type namedPart struct {
	name  string
	value types.Value
}

// firstParts returns the first count fields or elements of a value, which must have as many. Of a
// map that is too large to sort, it returns none.
func (in *inspector) firstParts(v types.Value, count int) (parts []namedPart) {
	switch {
	case count == 0:
	case v.Type.Kind == reflect.Map:
		entries, _ := in.printer.FirstEntries(v, count)
		for _, e := range entries {
			parts = append(parts, namedPart{"[" + string(in.printer.AppendKey(nil, e.Key, briefBytes)) + "]", e.Value})
		}
	case v.Type.Kind == reflect.Struct:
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
