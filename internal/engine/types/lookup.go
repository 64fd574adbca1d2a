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

// KeyForm says how the keys of a map are compared.
type KeyForm uint8

// The forms of a key.
const (
	// ByValue is for a string, an integer, a bool or an entity.
	ByValue KeyForm = iota
	// Printed is the text of [AppendPrintedKey], and Canonical that of [AppendCanonicalKey]. They are for any type.
	Printed
	Canonical
)

// MapKey is a key to look up. Either Bits or Text is set, as its form and the map's type of key ask.
type MapKey struct {
	Form KeyForm
	// Bits is an integer, a bool or an entity, without any bits above its size.
	Bits uint64
	// Text is a string, or any key in a form that is text.
	Text []byte
}

// maxScannedEntries is the size up to which a map is searched faster without an index.
const maxScannedEntries = 16

// MaxPrintedKey is how much of a key is printed to compare it.
const MaxPrintedKey = 4096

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
	form KeyForm
}

// Append appends a key in the form.
func (form KeyForm) Append(dst []byte, key Value) []byte {
	switch {
	case form == Printed:
		return AppendPrintedKey(dst, key)
	case form == Canonical:
		return AppendCanonicalKey(dst, key)
	case key.Type.Kind == reflect.String:
		return append(dst, key.Text()...)
	}
	return binary.LittleEndian.AppendUint64(dst, key.Bits())
}

// Reset forgets the maps that were searched.
func (f *KeyFinder) Reset() { clear(f.indexes) }

// Find returns the value of a key. The result does not exist if the map lacks the key. In a live world it is a copy.
//
// A text can fit several keys, such as two pointers to equal values. There is no result then either.
func (f *KeyFinder) Find(m Value, key MapKey) (value Value, isAmbiguous bool) {
	if key.Form != ByValue {
		return f.scan(m, key.Text, searchedMap{Target: m.Target(), form: key.Form})
	}
	if m.Type.recorded == nil {
		return m.liveEntry(key), false
	}
	if m.Type.Key.Kind != reflect.String {
		f.wanted = binary.LittleEndian.AppendUint64(f.wanted[:0], key.Bits)
		key.Text = f.wanted
	}
	return f.scan(m, key.Text, searchedMap{Target: m.Target()})
}

// AppendPrintedKey appends a key as answers print it.
func AppendPrintedKey(dst []byte, key Value) []byte {
	return new(Printer).AppendKey(dst, key, MaxPrintedKey)
}

// AppendCanonicalKey is like AppendPrintedKey, in a form that a parser can work out from what a person types. A time
// is in UTC, an enum is its number, -0 is 0, and every struct has the names of its fields.
func AppendCanonicalKey(dst []byte, key Value) []byte {
	p := Printer{canonical: true}
	return p.AppendKey(dst, key, MaxPrintedKey)
}

// scan returns the value whose key has the wanted bytes.
func (f *KeyFinder) scan(m Value, wanted []byte, as searchedMap) (_ Value, isAmbiguous bool) {
	if index := f.indexOf(m, as); index != nil {
		value, isIndexed := index[string(wanted)]
		return Value{m.Type.Elem, value.at}, isIndexed && !value.Exists()
	}
	isUnique := as.form == ByValue || as.form == Canonical && m.Type.Key.Solid && !m.Type.Key.HasFloats()
	match := Value{Type: m.Type.Elem}
	for key, value := range m.Entries() {
		f.Scanned++
		f.found = as.form.Append(f.found[:0], key)
		switch {
		case string(f.found) != string(wanted):
		case isUnique:
			return value, false // no later pair overwrites it
		case match.Exists():
			return Value{Type: m.Type.Elem}, true
		default:
			match = value.Clone()
		}
	}
	return match, false
}

// indexOf returns nil unless a map is large, and has been searched before. A text that several keys have leads to a
// value that does not exist.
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
			f.found = as.form.Append(f.found[:0], key)
			if _, isTaken := index[string(f.found)]; isTaken {
				index[string(f.found)] = Value{}
			} else {
				index[string(f.found)] = value.Clone()
			}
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
