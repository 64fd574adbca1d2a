package types

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"reflect"
	"slices"
	"time"
)

// A map is printed in key order, and finding even the first key takes a pass over the whole map. This
// is the only work in printing that the length of the output does not bound, so it has an allowance.

// The unit of cost is one small entry whose key is a number.
const (
	// smallMapCost is the cost up to which a map is always sorted, whatever the allowance.
	smallMapCost = 64
	// textOrderCost is the cost of an entry whose key has no natural order, and is sorted by its text.
	textOrderCost = 8
)

const (
	// EntryCost is the cost of stepping to the next entry of a map, as a number of bytes read.
	EntryCost = 256
	// SlowMapTime is the time for a pass over a map above which its result is cached, however few entries
	// the map has.
	SlowMapTime = 20 * time.Microsecond
)

// orderBytes is how many bytes of a key's or a value's text are used for sorting.
const orderBytes = 256

// Entry holds copies of a map's key and value.
type Entry struct {
	Key, Value Value

	prefix  uint64 // see keyPrefix; it decides most comparisons
	keyText []byte // set only if the key has no natural order
}

// mapSorter caches the sorted entries of large maps, and limits how many entries are sorted.
type mapSorter struct {
	// Sorted counts the entries that sorting has visited.
	Sorted int

	allowance  int // the cost that may still be spent
	generation int // counts the calls of Allow
	cache      map[Target]*sortedMap
	sorting    bool // a sort is in progress, so any text is printed only to be compared
}

type sortedMap struct {
	first      []Entry // the smallest entries, in order
	generation int     // the last generation whose allowance was charged for this map
}

// Allow sets how many map entries the printer may sort in total from now on. Once the allowance is
// spent, a map that is not small is printed as just its number of entries. A cached map is charged
// to each new allowance, so the text does not depend on what was printed before this call.
func (p *mapSorter) Allow(entries int) {
	p.allowance = entries
	p.generation++
}

// FirstEntries returns the count smallest entries of a map in order, or all of them if it has fewer.
// It returns false if sorting the map is not allowed.
func (p *Printer) FirstEntries(v Value, count int) ([]Entry, bool) {
	length := v.Len()
	count = min(count, length)
	costPerEntry := 1 + int((v.Type.Key.Size+v.Type.Elem.Size)/EntryCost)
	if !hasOrder(v.Type.Key) {
		costPerEntry += textOrderCost - 1
	}
	switch {
	case length == 0:
		return nil, true
	case p.sorting:
		return nil, false // a key may lead back to its map, and each sort would start another
	}
	sorted := p.cache[v.Target()]
	if length <= smallMapCost/costPerEntry {
		if sorted == nil {
			start := time.Now()
			sorted = &sortedMap{first: p.sort(v, length)}
			if time.Since(start) > SlowMapTime {
				p.store(v, sorted)
			}
		}
		return sorted.first[:count], true
	}
	if sorted == nil || sorted.generation != p.generation {
		if length > p.allowance/costPerEntry {
			return nil, false
		}
		p.allowance -= length * costPerEntry
	}
	if sorted == nil {
		sorted = new(sortedMap)
		p.store(v, sorted)
	}
	sorted.generation = p.generation
	if len(sorted.first) < count {
		// The room for text shrinks as printing goes on, so a later call rarely needs more entries.
		// Growing fourfold limits how often the map can be sorted again.
		sorted.first = p.sort(v, max(count, 4*len(sorted.first), 2*smallMapCost))
	}
	return sorted.first[:count], true
}

func (p *mapSorter) store(v Value, sorted *sortedMap) {
	if p.cache == nil {
		p.cache = map[Target]*sortedMap{}
	}
	p.cache[v.Target()] = sorted
}

// sort returns the count smallest entries of a map in order. It makes one pass over the map, and holds
// at most 2*count entries at a time.
func (p *Printer) sort(v Value, count int) []Entry {
	p.sorting = true
	p.Sorted += v.Len()
	defer func() { p.sorting = false }()
	var leftText, rightText, keyText []byte
	textOf := func(buffer []byte, v Value) []byte { return p.append(buffer[:0], v, MaxDepth-1, orderBytes) }
	compare := func(a, b Entry) int {
		if a.prefix != b.prefix {
			return cmp.Compare(a.prefix, b.prefix)
		}
		if c, _ := compareValues(a.Key, b.Key); c != 0 {
			return c
		}
		if c := bytes.Compare(a.keyText, b.keyText); c != 0 {
			return c
		}
		leftText = textOf(leftText, a.Value)
		rightText = textOf(rightText, b.Value)
		return bytes.Compare(leftText, rightText)
	}

	var entries []Entry
	keysHaveOrder := hasOrder(v.Type.Key)
	trimmed := false // once it is true, only an entry before entries[count-1] can be in the result
	for key, value := range v.Entries() {
		if !keysHaveOrder {
			keyText = textOf(keyText, key)
		}
		e := Entry{Key: key, Value: value, prefix: keyPrefix(key), keyText: keyText}
		if trimmed && compare(e, entries[count-1]) >= 0 {
			continue
		}
		clone := Entry{Key: key.Clone(), Value: value.Clone(), prefix: e.prefix, keyText: slices.Clone(keyText)}
		entries = append(entries, clone)
		if len(entries) == 2*count {
			slices.SortFunc(entries, compare)
			entries = entries[:count]
			trimmed = true
		}
	}
	slices.SortFunc(entries, compare)
	return entries[:min(len(entries), count)]
}

// keyPrefix returns a number that sorts like the start of a key, or 0 if the key has no such number.
func keyPrefix(key Value) uint64 {
	switch t := key.Type; {
	case t.Role == LeftOut:
		return 0
	case t.IsInteger():
		return t.Format().Key(key.Bits())
	case t.Kind == reflect.String:
		var prefix [8]byte
		copy(prefix[:], key.Text())
		return binary.BigEndian.Uint64(prefix[:])
	case len(t.Members) > 0:
		return keyPrefix(key.Member(0))
	case t.Kind == reflect.Array && t.Len > 0:
		return keyPrefix(key.Index(0))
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
// the first part of any other kind, and then returns false for ordered.
func compareValues(a, b Value) (c int, ordered bool) {
	switch t := a.Type; {
	case t.Role == Time || t.Role == LeftOut || t.IsComplex():
		return 0, false
	case t.IsFloat():
		return cmp.Compare(a.Float(), b.Float()), true
	case t.IsScalar() || t.Role == Entity:
		return cmp.Compare(t.Format().Key(a.Bits()), t.Format().Key(b.Bits())), true
	case t.Kind == reflect.String:
		return cmp.Compare(a.Text(), b.Text()), true
	case t.Kind == reflect.Struct:
		for i := 0; i < len(t.Members); i++ { // unlike range, this form saves a bounds check in Member
			if c, ordered := compareValues(a.Member(i), b.Member(i)); c != 0 || !ordered {
				return c, ordered
			}
		}
		return 0, true
	case t.Kind == reflect.Array:
		for i := range t.Len {
			if c, ordered := compareValues(a.Index(i), b.Index(i)); c != 0 || !ordered {
				return c, ordered
			}
		}
		return 0, true
	}
	return 0, false
}
