package types

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"reflect"
	"slices"
	"time"
)

// A map is printed in the order of its keys, and finding even the first takes a pass over all of
// them. That is the only work of printing that the length of the text does not bound.

const (
	// smallMap is the cost up to which a map is always sorted, whatever the allowance.
	smallMap = 64
	// orderBytes is how much of a key's text decides its place, where its kind has no order.
	orderBytes = 256
	// Costs are in small entries whose keys are numbers. This is that of ordering a key by its text.
	textOrderCost = 8
)

// Entry holds copies of a map's key and value.
type Entry struct {
	Key, Value Value

	head uint64 // sorts as the start of the key does, and settles most comparisons
	text []byte // of the key, if its kind has no order
}

// mapSorter sorts each large map once, and only as many entries as it is allowed.
type mapSorter struct {
	// Sorted counts the entries that were gone through.
	Sorted int

	allowance int
	grant     int // counts the calls of Allow
	sorted    map[Target]*sortedMap
	ordering  bool // the text being printed is only to order an entry by
}

type sortedMap struct {
	first []Entry
	grant int // that last paid for it
}

// Allow lets the printer sort maps of so many entries in all, from now on. Past that, a map that
// is not small shows only their number. The text does not depend on what was printed before.
func (p *mapSorter) Allow(entries int) { p.allowance, p.grant = entries, p.grant+1 }

// FirstEntries returns the count least entries of a map in order, or all that it has. It fails if
// that is not allowed.
func (p *Printer) FirstEntries(v Value, count int) ([]Entry, bool) {
	length, cost := v.Len(), 1+int((v.Type.Key.Size+v.Type.Elem.Size)/EntryCost)
	if count = min(count, length); !hasOrder(v.Type.Key) {
		cost += textOrderCost - 1
	}
	switch {
	case length == 0:
		return nil, true
	case p.ordering:
		return nil, false // a key may lead back to its map, and each sort would start another
	}
	known := p.sorted[v.Target()]
	if length <= smallMap/cost {
		if known == nil {
			start := time.Now()
			if known = (&sortedMap{first: p.sort(v, length)}); time.Since(start) > slowMap {
				p.keep(v, known)
			}
		}
		return known.first[:count], true
	}
	if known == nil || known.grant != p.grant {
		if length > p.allowance/cost {
			return nil, false
		}
		p.allowance -= length * cost
	}
	if known == nil {
		known = new(sortedMap)
		p.keep(v, known)
	}
	if known.grant = p.grant; len(known.first) < count {
		// The room for text shrinks as it is printed, so it is rare to be asked for more. Growing
		// fourfold bounds how often that can be.
		known.first = p.sort(v, max(count, 4*len(known.first), 2*smallMap))
	}
	return known.first[:count], true
}

func (p *mapSorter) keep(v Value, sorted *sortedMap) {
	if p.sorted == nil {
		p.sorted = map[Target]*sortedMap{}
	}
	p.sorted[v.Target()] = sorted
}

// sort makes one pass over a map, and holds at most twice the entries that it returns.
func (p *Printer) sort(v Value, count int) []Entry {
	p.ordering, p.Sorted = true, p.Sorted+v.Len()
	defer func() { p.ordering = false }()
	var left, right, keyText []byte
	text := func(dst []byte, v Value) []byte { return p.append(dst[:0], v, MaxDepth-1, orderBytes) }
	order := func(a, b Entry) int {
		if a.head != b.head {
			return cmp.Compare(a.head, b.head)
		}
		if c, _ := compareValues(a.Key, b.Key); c != 0 {
			return c
		}
		if c := bytes.Compare(a.text, b.text); c != 0 {
			return c
		}
		left, right = text(left, a.Value), text(right, b.Value)
		return bytes.Compare(left, right)
	}

	var entries []Entry
	ordered, full := hasOrder(v.Type.Key), false
	for key, value := range v.Entries() {
		if !ordered {
			keyText = text(keyText, key)
		}
		e := Entry{key, value, headOf(key), keyText}
		if full && order(e, entries[count-1]) >= 0 {
			continue
		}
		entries = append(entries, Entry{key.Clone(), value.Clone(), e.head, slices.Clone(keyText)})
		if len(entries) == 2*count {
			slices.SortFunc(entries, order)
			entries, full = entries[:count], true
		}
	}
	slices.SortFunc(entries, order)
	return entries[:min(len(entries), count)]
}

func headOf(key Value) uint64 {
	switch t := key.Type; {
	case t.Role == LeftOut:
	case t.IsInteger():
		return t.Format().Key(key.Bits())
	case t.Kind == reflect.String:
		var head [8]byte
		copy(head[:], key.Text())
		return binary.BigEndian.Uint64(head[:])
	case len(t.Members) > 0:
		return headOf(key.Member(0))
	case t.Kind == reflect.Array && t.Len > 0:
		return headOf(key.Index(0))
	}
	return 0
}

// hasOrder reports whether compareValues orders all values of a type.
func hasOrder(t *Type) bool {
	switch {
	case t.Role == Time || t.Role == LeftOut || t.IsComplex():
		return false
	case t.Kind == reflect.Struct:
		return !slices.ContainsFunc(t.Members, func(m Field) bool { return !hasOrder(m.Type) })
	case t.Kind == reflect.Array:
		return hasOrder(t.Elem)
	}
	return t.IsScalar() || t.Role == Entity || t.Kind == reflect.String
}

// compareValues orders numbers, strings and entities, and structs and arrays of them. It stops at
// the first part of another kind, and then reports that it has not ordered them.
func compareValues(a, b Value) (c int, ordered bool) {
	switch t := a.Type; {
	case t.Role == Time || t.Role == LeftOut || t.IsComplex():
	case t.IsFloat():
		return cmp.Compare(a.Float(), b.Float()), true
	case t.IsScalar() || t.Role == Entity:
		return cmp.Compare(t.Format().Key(a.Bits()), t.Format().Key(b.Bits())), true
	case t.Kind == reflect.String:
		return cmp.Compare(a.Text(), b.Text()), true
	case t.Kind == reflect.Struct:
		ordered = true
		for i := 0; i < len(t.Members) && c == 0 && ordered; i++ {
			c, ordered = compareValues(a.Member(i), b.Member(i))
		}
	case t.Kind == reflect.Array:
		ordered = true
		for i := 0; i < t.Len && c == 0 && ordered; i++ {
			c, ordered = compareValues(a.Index(i), b.Index(i))
		}
	}
	return c, ordered
}
