package field

// This file reads raw memory. It relies on each pointer leading to a value of its shape's type.

import (
	"reflect"
	"strconv"
	"unsafe"
)

const (
	// MaxElements is how many elements of a list or a map get a node.
	MaxElements = 100
	// briefBytes bounds the text of a part whose own parts follow.
	briefBytes = 256
)

// Node is a value and its parts, for an inspector.
type Node struct {
	Name, Type, Text string
	// Handle holds the bits of an entity value, and is 0 for any other.
	Handle uint64
	Fields []Node

	shape *shape
	value unsafe.Pointer
	depth int
}

// Tree takes a value apart into at most maxNodes nodes, the root included. The root's text has at
// most limit bytes, and the strings inside share as many again. It goes level by level, so that a
// huge first field cannot hide the second.
func (p *Printer) Tree(value unsafe.Pointer, limit, maxNodes int) Node {
	root := p.Leaf(value, limit)
	nodes, spare := 1, limit
	for queue := []*Node{&root}; len(queue) > 0 && nodes < maxNodes; queue = queue[1:] {
		parent := queue[0]
		if parent.value == nil || parent.depth >= MaxDepth {
			continue
		}
		total := parent.shape.countParts(parent.value)
		shown := total
		if parent.shape.kind != reflect.Struct {
			shown = min(total, MaxElements)
		}
		if free := maxNodes - nodes; total > free {
			shown = min(shown, free-1) // one node counts the rest
		}
		p.eachPart(parent.shape, parent.value, shown, func(name string, s *shape, value unsafe.Pointer) {
			room := briefBytes
			if s.kind == reflect.String {
				room = max(room, spare)
			}
			child := p.node(name, s, value, parent.depth+1, room)
			if s.kind == reflect.String {
				spare -= len(child.Text)
			}
			parent.Fields = append(parent.Fields, child)
		})
		if shown < total {
			parent.Fields = append(parent.Fields, Node{Name: cutMark, Text: strconv.Itoa(total-shown) + " more"})
		}
		nodes += len(parent.Fields)
		for i := range parent.Fields {
			queue = append(queue, &parent.Fields[i])
		}
	}
	return root
}

// Leaf is the root of Tree alone.
func (p *Printer) Leaf(value unsafe.Pointer, limit int) Node {
	return p.node("", p.root, value, 0, limit)
}

func (p *Printer) node(name string, s *shape, value unsafe.Pointer, depth, limit int) Node {
	n := Node{Name: name, Type: Clean(s.typ.String()), depth: depth}
	n.Text = string(cut(p.append(nil, s, value, 0, limit), 0, limit))
	for range MaxDepth {
		if s, value = p.follow(s, value); value == nil || s.form != wrapperForm {
			break
		}
		s, value = s.members[0].shape, unsafe.Add(value, s.members[0].offset)
	}
	n.shape, n.value = s, value
	if value != nil && s.form == handleForm {
		n.Handle = *(*uint64)(value)
	}
	return n
}

func (s *shape) countParts(value unsafe.Pointer) int {
	switch s.kind {
	case reflect.Array, reflect.Slice:
		_, length := s.list(value)
		return length
	case reflect.Map:
		return ValueAt(s.typ, value).Len()
	}
	return len(s.members)
}

// eachPart visits the first count fields or elements of a value, which must have as many.
func (p *Printer) eachPart(s *shape, value unsafe.Pointer, count int, visit func(string, *shape, unsafe.Pointer)) {
	if count == 0 {
		return
	}
	switch s.kind {
	case reflect.Struct:
		for _, m := range s.members[:count] {
			visit(m.name, m.shape, unsafe.Add(value, m.offset))
		}
	case reflect.Array, reflect.Slice:
		first, _ := s.list(value)
		for i := range count {
			visit("["+strconv.Itoa(i)+"]", s.elem, unsafe.Add(first, uintptr(i)*s.elem.size))
		}
	case reflect.Map:
		for _, e := range p.firstEntries(s, value, count, 0) {
			key := cut(p.append(nil, s.key, e.key, 1, briefBytes), 0, briefBytes)
			visit("["+string(key)+"]", s.elem, e.value)
		}
	}
}
