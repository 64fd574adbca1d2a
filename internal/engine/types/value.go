package types

// This file reads raw memory. It assumes that:
//
//   - a Value's address points to a live value of its Type;
//   - every slice has the same header as a []byte;
//   - an interface is a type word followed by a data word;
//   - no other goroutine writes the memory that is being read.
//
// In a recorded value, references are offsets instead of addresses. See stored.go for those.

import (
	"iter"
	"reflect"
	"time"
	"unsafe"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// Value refers to a value in place, without copying it. As in package reflect, each method is valid
// only for some kinds.
type Value struct {
	Type *Type
	at   unsafe.Pointer // nil if there is no value
}

// At returns the value in a row of a column of type t. The value does not exist if the column is
// not present.
func (t *Type) At(column ecs.Column, row int) Value { return Value{t, column.At(row)} }

// At follows the path from a row of a column. The column must have the type that the path was
// resolved in. The result does not exist if the path crosses a nil pointer or the end of a slice.
func (p *Path) At(column ecs.Column, row int) Value {
	at := column.At(row)
	for _, h := range p.hops {
		if at == nil {
			break
		}
		at = unsafe.Add(at, h.offset)
		switch {
		case h.via.recorded != nil:
			var length int
			at, length = h.via.recorded.dereference(Value{h.via, at})
			if h.index >= length {
				at = nil
			}
		case h.index < 0: // a pointer
			at = *(*unsafe.Pointer)(at)
		default: // a slice
			slice := *(*[]byte)(at)
			if h.index < len(slice) {
				at = unsafe.Pointer(unsafe.SliceData(slice))
			} else {
				at = nil
			}
		}
	}
	if at == nil {
		return Value{Type: p.Type}
	}
	return Value{p.Type, unsafe.Add(at, p.offset)}
}

// Addresses says where a value is for each row, if that is only found at run time. To read the values, follow
// the path from [Type.Addressed] in its Column. Clear it before the world changes.
type Addresses []unsafe.Pointer

// Set stores the address of a value, which need not exist.
func (a Addresses) Set(row int, v Value) { a[row] = v.at }

// Column returns the addresses as a column.
func (a Addresses) Column() ecs.Column { return kernel.ColumnOf(a) }

// Addressed returns the type of a row of [Addresses] whose values have the type t, and the path to the value.
func (t *Type) Addressed() (*Type, Path) {
	address := &Type{Kind: reflect.Pointer, Size: unsafe.Sizeof(uintptr(0)), Text: t.Text, Elem: t}
	path := Path{Type: address}
	path.addHop(-1)
	path.addStep(-1, 0, t)
	return address, path
}

// Exists reports whether there is a value to read.
func (v Value) Exists() bool { return v.at != nil }

// Member returns the value of v.Type.Members[i].
func (v Value) Member(i int) Value {
	m := &v.Type.Members[i]
	return Value{m.Type, unsafe.Add(v.at, m.Offset)}
}

// Part returns the value of one of v.Type.Parts.
func (v Value) Part(p Part) Value { return Value{p.Type, unsafe.Add(v.at, p.Offset)} }

// Bits returns the bits of a bool, an integer or a float, zero-extended.
func (v Value) Bits() uint64 { return kernel.Load(ecs.Column{Base: v.at}, 0, v.Type.Size) }

// Float returns a bool, an integer or a float as the nearest float64.
func (v Value) Float() float64 { return v.Type.Format().Float(v.Bits()) }

// Complex returns a complex number.
func (v Value) Complex() complex128 {
	if v.Type.Kind == reflect.Complex64 {
		return complex128(*(*complex64)(v.at))
	}
	return *(*complex128)(v.at)
}

// Text returns a string.
func (v Value) Text() string {
	if r := v.Type.recorded; r != nil {
		first, length := r.dereference(v)
		return unsafe.String((*byte)(first), length)
	}
	return *(*string)(v.at)
}

// Time returns a value of the role Time.
func (v Value) Time() time.Time {
	if v.Type.goType == nil {
		return recordedTime(v.Bytes())
	}
	return *(*time.Time)(v.at)
}

// Instant is like Time, but in UTC and without the monotonic clock reading, which a recording lacks.
func (v Value) Instant() time.Time {
	if v.Type.goType == nil {
		return recordedInstant(v.Bytes())
	}
	return v.Time().Round(0).UTC()
}

// Handle returns a value of the role Entity.
func (v Value) Handle() ecs.Handle { return *(*ecs.Handle)(v.at) }

// Bytes returns the value's own memory.
func (v Value) Bytes() []byte { return unsafe.Slice((*byte)(v.at), v.Type.Size) }

// Contents returns the memory of a string's characters, or of a list's elements.
func (v Value) Contents() []byte {
	size := uintptr(v.Len())
	if v.Type.Kind != reflect.String {
		size *= v.Type.Elem.Size
	}
	return unsafe.Slice((*byte)(v.data()), size)
}

// IsNil reports whether a pointer, a slice, a map, an interface, a func or a channel is nil.
func (v Value) IsNil() bool {
	if r := v.Type.recorded; r != nil {
		return r.word(v, 0) == 0
	}
	return *(*unsafe.Pointer)(v.at) == nil
}

// Len returns the length of a string, an array, a slice or a map.
func (v Value) Len() int {
	if r := v.Type.recorded; r != nil && v.Type.Kind != reflect.Array {
		_, length := r.dereference(v)
		return length
	}
	switch v.Type.Kind {
	case reflect.Array:
		return v.Type.Len
	case reflect.String:
		return len(v.Text())
	case reflect.Slice:
		return len(*(*[]byte)(v.at))
	}
	return v.reflected().Len()
}

// Index returns an element of an array or a slice. It does not check the length.
func (v Value) Index(i int) Value {
	return Value{v.Type.element(i), unsafe.Add(v.data(), uintptr(i)*v.Type.Elem.Size)}
}

// data returns the address of an array, or the address that a string, a slice, a pointer or a map
// refers to.
func (v Value) data() unsafe.Pointer {
	if v.Type.Kind == reflect.Array {
		return v.at
	}
	if r := v.Type.recorded; r != nil {
		first, _ := r.dereference(v)
		return first
	}
	return *(*unsafe.Pointer)(v.at)
}

// Start returns a column whose row 0 is the start of an array, or the data that a string, a slice or
// a pointer refers to. For a map, the address only identifies the map and must not be read.
func (v Value) Start() ecs.Column { return ecs.Column{Base: v.data()} }

// Column returns a column that has the value in every row.
func (v Value) Column() ecs.Column { return ecs.Column{Base: v.at} }

// Elem returns what a pointer points to or an interface holds, without copying it.
func (v Value) Elem() Value {
	if v.Type.Kind == reflect.Pointer {
		return Value{v.Type.Elem, v.data()}
	}
	if v.IsNil() {
		return Value{Type: v.Type}
	}
	if r := v.Type.recorded; r != nil {
		return r.held(v)
	}
	heldType := v.Type.set.Of(v.reflected().Elem().Type())
	dataWord := &(*[2]unsafe.Pointer)(v.at)[1]
	if heldType.directInterface {
		return Value{heldType, unsafe.Pointer(dataWord)}
	}
	return Value{heldType, *dataWord}
}

// fitsInterfaceWord reports whether an interface stores a value of this type directly in its data
// word. Instead of duplicating the runtime's rule, it puts a zero value in an interface: the data
// word is nil only if the value is stored directly.
func fitsInterfaceWord(goType reflect.Type) bool {
	if goType.Size() != unsafe.Sizeof(uintptr(0)) || goType.Kind() == reflect.Interface {
		return false
	}
	zero := reflect.Zero(goType).Interface()
	return (*[2]unsafe.Pointer)(unsafe.Pointer(&zero))[1] == nil
}

// Entries yields copies of a map's keys and values, in no particular order. Each pair overwrites the
// previous pair; see [Value.Clone].
func (v Value) Entries() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		if r := v.Type.recorded; r != nil {
			r.entries(v, yield)
			return
		}
		entries := &EntryReader{}
		entries.makeCopies(v.Type)
		for entries.iterator.Reset(v.reflected()); entries.Next(); {
			if !yield(entries.Key, entries.Value) {
				return
			}
		}
	}
}

// EntryReader reads the live maps of one type, one after another, without allocating.
type EntryReader struct {
	// Key and Value are copies of the current entry.
	Key, Value Value

	keyTarget, valueTarget reflect.Value
	iterator               reflect.MapIter
	// reflect takes longer to make a Value than to read a small map. So the map is put into one that exists.
	iterated, measured mapVariable
}

type mapVariable struct {
	pointer *unsafe.Pointer
	value   reflect.Value
}

func newMapVariable(t *Type) mapVariable {
	v := t.newZero()
	return mapVariable{(*unsafe.Pointer)(v.at), v.reflected()}
}

// NewEntryReader returns a reader for a type of map.
func NewEntryReader(t *Type) *EntryReader {
	r := &EntryReader{iterated: newMapVariable(t), measured: newMapVariable(t)}
	r.makeCopies(t)
	return r
}

func (r *EntryReader) makeCopies(t *Type) {
	r.Key = t.Key.newZero()
	r.Value = t.Elem.newZero()
	r.keyTarget = r.Key.reflected()
	r.valueTarget = r.Value.reflected()
}

// Len returns the length of a map, given its [Value.Start]. It may be called while another map is being read.
func (r *EntryReader) Len(theMap ecs.Column) int {
	*r.measured.pointer = theMap.Base
	length := r.measured.value.Len()
	*r.measured.pointer = nil
	return length
}

// Start begins to read a map, given its [Value.Start].
func (r *EntryReader) Start(theMap ecs.Column) {
	*r.iterated.pointer = theMap.Base
	r.iterator.Reset(r.iterated.value)
}

// Next moves to the next entry, and reports whether there is one.
func (r *EntryReader) Next() bool {
	if !r.iterator.Next() {
		return false
	}
	r.keyTarget.SetIterKey(&r.iterator)
	r.valueTarget.SetIterValue(&r.iterator)
	return true
}

// Stop drops the map and its last entry, so that the reader keeps nothing alive.
func (r *EntryReader) Stop() {
	r.iterator.Reset(reflect.Value{})
	*r.iterated.pointer = nil
	r.keyTarget.SetZero()
	r.valueTarget.SetZero()
}

// Clone returns a shallow copy, which stays valid after Entries has moved on to the next pair.
func (v Value) Clone() Value {
	if v.Type.recorded != nil {
		return v
	}
	clone := v.Type.newZero()
	clone.reflected().Set(v.reflected())
	return clone
}

func (t *Type) newZero() Value { return Value{t, reflect.New(t.goType).UnsafePointer()} }

// reflected returns v as a reflect.Value, which may be read even if v is in an unexported field.
func (v Value) reflected() reflect.Value { return reflect.NewAt(v.Type.goType, v.at).Elem() }

// Target identifies the data that a reference leads to, so that a walk can detect a repeated visit.
type Target struct {
	typ    *Type
	at     unsafe.Pointer
	length int
}

// heldByInterface is the length in the Target of an interface. It distinguishes that Target from the
// Target of a plain reference with the type that the interface holds.
const heldByInterface = -1

// Target identifies what a string, a pointer, a slice, a map or a non-nil interface leads to.
func (v Value) Target() Target {
	switch v.Type.Kind {
	case reflect.String, reflect.Slice:
		return Target{typ: v.Type, at: v.data(), length: v.Len()}
	case reflect.Interface:
		elem := v.Elem()
		if elem.Type.directInterface {
			elem.at = *(*unsafe.Pointer)(elem.at)
		}
		return Target{typ: elem.Type, at: elem.at, length: heldByInterface}
	}
	return Target{typ: v.Type, at: v.data()}
}
