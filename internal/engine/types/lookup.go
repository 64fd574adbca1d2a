package types

import (
	"encoding/binary"
	"reflect"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// zeros is the zero value of every type that fits, live or recorded. Nothing writes to it.
var zeros [1 << 13]uint64

// Zero returns the zero value of a type. It does not exist for a type of more than 64 KiB.
func (t *Type) Zero() Value {
	if t.Size > uintptr(8*len(zeros)) {
		return Value{Type: t}
	}
	return t.At(kernel.ColumnOf(zeros[:]), 0)
}

// MapKey is a key to look up. One of its fields is set, as the map's type of key asks.
type MapKey struct {
	// Bits is an integer, a bool or an entity, without any bits above its size.
	Bits uint64
	// Text is a string, or for [KeyFinder.FindPrinted] any key as it is printed.
	Text []byte
}

// maxScannedEntries is the size up to which a map is searched faster without an index.
const maxScannedEntries = 16

// maxPrintedKey is how much of a key is printed to compare it.
const maxPrintedKey = 4096

// A KeyFinder looks keys up in maps. It is for one goroutine, and must be reset before the world changes.
type KeyFinder struct {
	// Scanned counts the entries that were passed one by one.
	Scanned int

	// indexes has an index for each large map that was searched twice, and nil for one that was searched once.
	indexes       map[searchedMap]map[string]Value
	wanted, found []byte
}

// searchedMap is a map, and the form in which its keys are compared.
type searchedMap struct {
	Target
	printed bool
}

func (m searchedMap) appendKey(dst []byte, key Value) []byte {
	switch {
	case m.printed:
		return AppendPrintedKey(dst, key)
	case key.Type.Kind == reflect.String:
		return append(dst, key.Text()...)
	}
	return binary.LittleEndian.AppendUint64(dst, key.Bits())
}

// Reset forgets the maps that were searched.
func (f *KeyFinder) Reset() { clear(f.indexes) }

// Find returns the value of a key that is a string, an integer, a bool or an entity. The result does not exist if
// the map lacks the key. In a live world it is a copy.
func (f *KeyFinder) Find(m Value, key MapKey) Value {
	if m.Type.recorded == nil {
		return m.liveEntry(key)
	}
	if m.Type.Key.Kind != reflect.String {
		f.wanted = binary.LittleEndian.AppendUint64(f.wanted[:0], key.Bits)
		key.Text = f.wanted
	}
	return f.scan(m, key.Text, searchedMap{Target: m.Target()})
}

// FindPrinted is like Find, for the key that is printed as the given text. It takes a key of any type.
func (f *KeyFinder) FindPrinted(m Value, key MapKey) Value {
	return f.scan(m, key.Text, searchedMap{Target: m.Target(), printed: true})
}

// AppendPrintedKey appends a key as [KeyFinder.FindPrinted] takes it.
func AppendPrintedKey(dst []byte, key Value) []byte {
	return new(Printer).AppendKey(dst, key, maxPrintedKey)
}

// scan returns the value whose key has the wanted bytes.
func (f *KeyFinder) scan(m Value, wanted []byte, as searchedMap) Value {
	if index := f.indexOf(m, as); index != nil {
		return Value{m.Type.Elem, index[string(wanted)].at}
	}
	for key, value := range m.Entries() {
		f.Scanned++
		f.found = as.appendKey(f.found[:0], key)
		if string(f.found) == string(wanted) {
			return value // no later pair overwrites it
		}
	}
	return Value{Type: m.Type.Elem}
}

// indexOf returns nil unless a map is large, and has been searched before.
func (f *KeyFinder) indexOf(m Value, as searchedMap) map[string]Value {
	if m.Len() <= maxScannedEntries {
		return nil
	}
	if f.indexes == nil {
		f.indexes = map[searchedMap]map[string]Value{}
	}
	index, searchedBefore := f.indexes[as]
	if searchedBefore && index == nil {
		index = make(map[string]Value, m.Len())
		for key, value := range m.Entries() {
			f.Scanned++
			f.found = as.appendKey(f.found[:0], key)
			index[string(f.found)] = value.Clone()
		}
	}
	f.indexes[as] = index
	return index
}

func (v Value) liveEntry(wanted MapKey) Value {
	key := v.Type.Key.newZero()
	switch t := key.Type; {
	case t.Role == Entity:
		*kernel.At[ecs.Handle](key.Column(), 0) = ecs.Handle(wanted.Bits)
	case t.Kind == reflect.String:
		key.reflected().SetString(string(wanted.Text))
	case t.Kind == reflect.Bool:
		key.reflected().SetBool(wanted.Bits != 0)
	case t.IsSigned():
		key.reflected().SetInt(int64(wanted.Bits))
	default:
		key.reflected().SetUint(wanted.Bits)
	}
	found := v.reflected().MapIndex(key.reflected())
	if !found.IsValid() {
		return Value{Type: v.Type.Elem}
	}
	value := v.Type.Elem.newZero()
	value.reflected().Set(found)
	return value
}

// Elements returns the elements of a list, or the values of a map, as a column. A live map's are copies, in no
// particular order. With withKeys, it also returns a map's keys in the same order.
func (v Value) Elements(withKeys bool) (keys, values ecs.Column) {
	t := v.Type
	switch {
	case t.Kind != reflect.Map:
		return ecs.Column{}, ecs.Column{Base: v.data(), Stride: t.Elem.Size}
	case t.recorded != nil:
		valueAt, size := t.EntryLayout()
		keys = ecs.Column{Base: v.data(), Stride: uintptr(size)}
		return keys, kernel.Field(keys, uintptr(min(valueAt, size-1)))
	}
	if withKeys {
		keys = t.Key.newColumn(v.Len())
	}
	values = t.Elem.newColumn(v.Len())
	row := 0
	for entry := v.reflected().MapRange(); entry.Next(); row++ {
		t.Elem.At(values, row).reflected().SetIterValue(entry)
		if withKeys {
			t.Key.At(keys, row).reflected().SetIterKey(entry)
		}
	}
	return keys, values
}

func (t *Type) newColumn(rows int) ecs.Column {
	list := reflect.MakeSlice(reflect.SliceOf(t.goType), rows, rows)
	return ecs.Column{Base: list.UnsafePointer(), Stride: t.Size}
}

// ValuesByKey returns copies of a map's values as a column, in the order of their keys.
func (v Value) ValuesByKey() ecs.Column {
	t := v.Type.Elem
	entries := new(Printer).sort(v, v.Len())
	if v.Type.recorded != nil {
		words := make([]uint64, uintptr(len(entries))*t.Size/8+1)
		values := ecs.Column{Base: kernel.ColumnOf(words).Base, Stride: t.Size}
		for row, entry := range entries {
			copy(kernel.Bytes(values, row, t.Size), entry.Value.Bytes())
		}
		return values
	}
	values := t.newColumn(len(entries))
	for row, entry := range entries {
		t.At(values, row).reflected().Set(entry.Value.reflected())
	}
	return values
}
