package types

// This file reads raw memory. It relies on a Value's address leading to a live value of its Type,
// on every slice having the header of a []byte, on an interface being a type word and a data word,
// and on no other goroutine writing what is read. The references of a recorded value are offsets,
// which stored.go follows.

import (
	"iter"
	"reflect"
	"time"
	"unsafe"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// Value is a value where it lies. As in package reflect, each method suits only some kinds.
type Value struct {
	Type *Type
	at   unsafe.Pointer // nil if there is no value
}

// At returns a row of a column of this type. It does not exist if the column is not present.
func (t *Type) At(column ecs.Column, row int) Value { return Value{t, column.At(row)} }

// At follows the path from a row of a column of the type that it was resolved in. The result does
// not exist past a nil pointer or the end of a slice.
func (p *Path) At(column ecs.Column, row int) Value {
	at := column.At(row)
	for _, h := range p.hops {
		if at == nil {
			break
		}
		if at = unsafe.Add(at, h.offset); h.via.recorded != nil {
			var length int
			if at, length = h.via.recorded.follow(Value{h.via, at}); h.index >= length {
				at = nil
			}
		} else if h.index < 0 {
			at = *(*unsafe.Pointer)(at)
		} else if slice := *(*[]byte)(at); h.index < len(slice) {
			at = unsafe.Pointer(unsafe.SliceData(slice))
		} else {
			at = nil
		}
	}
	if at == nil {
		return Value{Type: p.Type}
	}
	return Value{p.Type, unsafe.Add(at, p.offset)}
}

// Exists reports whether there is a value to read.
func (v Value) Exists() bool { return v.at != nil }

// Member returns one of the type's Members.
func (v Value) Member(i int) Value {
	m := &v.Type.Members[i]
	return Value{m.Type, unsafe.Add(v.at, m.Offset)}
}

// Part returns one of the type's Parts.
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
		first, length := r.follow(v)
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

// Instant is Time without the zone, and without the monotonic reading, which a recording lacks.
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
	return unsafe.Slice((*byte)(v.first()), size)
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
		_, length := r.follow(v)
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
	return Value{v.Type.element(i), unsafe.Add(v.first(), uintptr(i)*v.Type.Elem.Size)}
}

// first returns the address of an array, or what a string, a slice, a pointer or a map leads to.
func (v Value) first() unsafe.Pointer {
	if v.Type.Kind == reflect.Array {
		return v.at
	}
	if r := v.Type.recorded; r != nil {
		first, _ := r.follow(v)
		return first
	}
	return *(*unsafe.Pointer)(v.at)
}

// Start returns where an array is, or what a string, a slice or a pointer leads to, as row 0. For a
// map it tells that from all others, and must not be read.
func (v Value) Start() ecs.Column { return ecs.Column{Base: v.first()} }

// Column returns a column that has the value in every row.
func (v Value) Column() ecs.Column { return ecs.Column{Base: v.at} }

// Elem returns what a pointer points to or an interface holds, without copying it.
func (v Value) Elem() Value {
	if v.Type.Kind == reflect.Pointer {
		return Value{v.Type.Elem, v.first()}
	}
	if v.IsNil() {
		return Value{Type: v.Type}
	}
	if r := v.Type.recorded; r != nil {
		return r.held(v)
	}
	held, data := v.Type.set.Of(v.reflected().Elem().Type()), &(*[2]unsafe.Pointer)(v.at)[1]
	if held.inWord {
		return Value{held, unsafe.Pointer(data)}
	}
	return Value{held, *data}
}

// fitsInterfaceWord asks the runtime rather than copy its rule: only then is a zero value nil.
func fitsInterfaceWord(goType reflect.Type) bool {
	if goType.Size() != unsafe.Sizeof(uintptr(0)) || goType.Kind() == reflect.Interface {
		return false
	}
	zero := reflect.Zero(goType).Interface()
	return (*[2]unsafe.Pointer)(unsafe.Pointer(&zero))[1] == nil
}

// Entries yields copies of a map's keys and values, in no order. Each overwrites the one before.
func (v Value) Entries() iter.Seq2[Value, Value] {
	return func(yield func(key, value Value) bool) {
		if r := v.Type.recorded; r != nil {
			r.entries(v, yield)
			return
		}
		key, value := v.Type.Key.zero(), v.Type.Elem.zero()
		keyTarget, valueTarget := key.reflected(), value.reflected()
		for entry := v.reflected().MapRange(); entry.Next(); {
			keyTarget.SetIterKey(entry)
			if valueTarget.SetIterValue(entry); !yield(key, value) {
				return
			}
		}
	}
}

// Clone returns a shallow copy, which outlives the step of Entries that the value came from.
func (v Value) Clone() Value {
	if v.Type.recorded != nil {
		return v
	}
	clone := v.Type.zero()
	clone.reflected().Set(v.reflected())
	return clone
}

func (t *Type) zero() Value { return Value{t, reflect.New(t.goType).UnsafePointer()} }

// reflected may be read even if the value is in a field that is not exported.
func (v Value) reflected() reflect.Value { return reflect.NewAt(v.Type.goType, v.at).Elem() }

// Target identifies what a reference leads to, so that a walk can tell when it has been there.
type Target struct {
	typ    *Type
	at     unsafe.Pointer
	length int
}

// Target returns the identity of what a string, a pointer, a slice, a map or an interface that is
// not nil leads to.
func (v Value) Target() Target {
	switch v.Type.Kind {
	case reflect.String, reflect.Slice:
		return Target{v.Type, v.first(), v.Len()}
	case reflect.Interface:
		const held = -1 // sets it apart from a reference of the held type
		elem := v.Elem()
		if elem.Type.inWord {
			elem.at = *(*unsafe.Pointer)(elem.at)
		}
		return Target{elem.Type, elem.at, held}
	}
	return Target{typ: v.Type, at: v.first()}
}
