package field

// This file reads raw memory. It relies on each pointer leading to a value of its shape's type,
// and on no other goroutine writing the map.

import (
	"bytes"
	"cmp"
	"reflect"
	"slices"
	"unsafe"
)

// orderBytes is how much of a key's text decides its place, where its kind has no order.
const orderBytes = 256

// An entry holds copies of a map's key and value.
type entry struct {
	key, value unsafe.Pointer
}

func (p *Printer) appendMap(dst []byte, s *shape, value unsafe.Pointer, depth, end int) []byte {
	const leastEntryBytes = len("k:v ")
	dst = append(dst, '{')
	for i, e := range p.firstEntries(s, value, max(end-len(dst), 0)/leastEntryBytes+2, depth) {
		if len(dst) > end {
			break
		}
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = append(p.append(dst, s.key, e.key, depth, end), ':')
		dst = p.append(dst, s.elem, e.value, depth, end)
	}
	return append(dst, '}')
}

// firstEntries returns the count least entries of a map, in order, and holds at most twice as many.
func (p *Printer) firstEntries(s *shape, value unsafe.Pointer, count, depth int) []entry {
	var entries []entry
	var left, right []byte
	byText := func(s *shape, a, b unsafe.Pointer) int {
		// One level at most: a key may lead back to this map, and each sort would start another.
		depth := max(depth, MaxDepth-1)
		left, right = p.append(left[:0], s, a, depth, orderBytes), p.append(right[:0], s, b, depth, orderBytes)
		return bytes.Compare(left, right)
	}
	order := func(a, b entry) int {
		c, ordered := compareValues(s.key, a.key, b.key)
		if c == 0 && !ordered {
			c = byText(s.key, a.key, b.key)
		}
		if c == 0 {
			c = byText(s.elem, a.value, b.value)
		}
		return c
	}
	var last *entry // nothing after it can be among the first
	key := reflect.New(s.key.typ)
	for iter := ValueAt(s.typ, value).MapRange(); iter.Next(); {
		key.Elem().SetIterKey(iter)
		if last != nil {
			if c, _ := compareValues(s.key, key.UnsafePointer(), last.key); c > 0 {
				continue
			}
		}
		entries = append(entries, entry{Boxed(key.Elem()), Boxed(iter.Value())})
		if len(entries) == 2*count {
			slices.SortFunc(entries, order)
			entries, last = entries[:count], &entries[count-1]
		}
	}
	slices.SortFunc(entries, order)
	return entries[:min(len(entries), count)]
}

// compareValues orders numbers and strings, and structs and arrays of them. It stops at the first
// part of another kind, and then reports that it has not ordered them.
func compareValues(s *shape, a, b unsafe.Pointer) (c int, ordered bool) {
	switch {
	case IsSigned(s.kind):
		return cmp.Compare(int64(LoadBits(a, s.size, true)), int64(LoadBits(b, s.size, true))), true
	case IsInteger(s.kind) || s.kind == reflect.Bool || s.form == handleForm:
		return cmp.Compare(LoadBits(a, s.size, false), LoadBits(b, s.size, false)), true
	case IsFloat(s.kind):
		return cmp.Compare(LoadFloat(a, s.size), LoadFloat(b, s.size)), true
	case s.kind == reflect.String:
		return cmp.Compare(*(*string)(a), *(*string)(b)), true
	case s.kind == reflect.Struct && s.form != timeForm:
		for _, m := range s.members {
			if c, ordered = compareValues(m.shape, unsafe.Add(a, m.offset), unsafe.Add(b, m.offset)); c != 0 || !ordered {
				return c, ordered
			}
		}
		return 0, true
	case s.kind == reflect.Array:
		for i := range uintptr(s.typ.Len()) {
			if c, ordered = compareValues(s.elem, unsafe.Add(a, i*s.elem.size), unsafe.Add(b, i*s.elem.size)); c != 0 || !ordered {
				return c, ordered
			}
		}
		return 0, true
	}
	return 0, false
}
