package types

// This file reads recorded values. They keep the layout that they had in memory, but each address is
// replaced by an offset into the recording's heap, where 0 means nil. The table lists what the words
// of a value hold. A word has the size of a pointer on the machine that made the recording.
//
//	pointer      offset
//	slice        offset, length, 0
//	string       offset, length; or the text itself, with ShortText plus its length in the last byte
//	map          offset of an 8-byte count, followed by keys and values, each padded to 8 bytes
//	interface    the held type's number plus 1; then the value if it fits a word, or else its offset
//	func, chan   0 or 1
//	time         seconds since 1970 in 8 bytes, nanoseconds in 4, seconds east of UTC in 4
//
// These bytes may come from any file, so every reference is checked when it is followed. A reference
// that leads outside the heap causes a panic with ErrBadReference.

import (
	"encoding/binary"
	"errors"
	"math"
	"reflect"
	"time"
	"unsafe"
)

// The sizes and marks in recorded values.
const (
	ShortText     = 0x80
	MapCountBytes = 8
	TimeBytes     = 16
)

// ErrBadReference is the value of the panic when a recorded reference is invalid.
var ErrBadReference = errors.New("the recording is damaged: a reference leads outside its data")

// EntryLayout returns the offset of the value in a recorded map entry, and the size of the entry.
func (t *Type) EntryLayout() (valueAt, size int64) {
	padded := func(size uintptr) int64 { return (int64(size) + 7) &^ 7 }
	keyBytes := padded(t.Key.Size)
	return keyBytes, max(keyBytes+padded(t.Elem.Size), 8)
}

// HeapNumber returns the number of the heap that a recorded value's references lead into, or 0 for a live value.
func (v Value) HeapNumber() uint64 {
	if r := v.Type.recorded; r != nil && r.HeapNumber != nil {
		return r.HeapNumber()
	}
	return 0
}

func (r *Recorded) word(v Value, i int) uint64 {
	if r.WordBytes == 4 {
		return uint64(binary.LittleEndian.Uint32(v.Bytes()[4*i:]))
	}
	return binary.LittleEndian.Uint64(v.Bytes()[8*i:])
}

// span returns the address of count values of the given size, at an offset in the heap. It panics if
// they do not fit in the heap.
func (r *Recorded) span(offset, count, size uint64) unsafe.Pointer {
	if count > math.MaxInt {
		panic(ErrBadReference)
	}
	if count == 0 || size == 0 {
		return unsafe.Pointer(r) // any address that is not nil will do, since it is never read
	}
	heap := r.Heap()
	if offset >= uint64(len(heap)) || count > (uint64(len(heap))-offset)/size {
		panic(ErrBadReference)
	}
	return unsafe.Pointer(&heap[offset])
}

// dereference returns the address and the number of the elements that a string, a slice, a pointer or
// a map refers to.
func (r *Recorded) dereference(v Value) (first unsafe.Pointer, length int) {
	t := v.Type
	offset := r.word(v, 0)
	if t.Kind == reflect.String {
		if last := int(v.Bytes()[t.Size-1]); last >= ShortText {
			return v.at, min(last-ShortText, int(t.Size)-1)
		}
	}
	if offset == 0 {
		return nil, 0
	}
	count, size := uint64(1), uint64(1)
	switch t.Kind {
	case reflect.String:
		count = r.word(v, 1)
	case reflect.Slice:
		count = r.word(v, 1)
		size = uint64(t.Elem.Size)
	case reflect.Pointer:
		size = uint64(t.Elem.StoredSize())
	case reflect.Map:
		_, entrySize := t.EntryLayout()
		header := (*[MapCountBytes]byte)(r.span(offset, 1, MapCountBytes))
		count = binary.LittleEndian.Uint64(header[:])
		size = uint64(entrySize)
		offset += MapCountBytes
	default:
		return nil, 0
	}
	return r.span(offset, count, size), int(count)
}

// held returns the value in a non-nil interface.
func (r *Recorded) held(v Value) Value {
	number := r.word(v, 0) - 1
	if number >= uint64(len(r.types)) {
		panic(ErrBadReference)
	}
	t := r.types[number]
	if t.StoredSize() <= uintptr(r.WordBytes) {
		return Value{t, unsafe.Add(v.at, r.WordBytes)}
	}
	return Value{t, r.span(r.word(v, 1), 1, uint64(t.Size))}
}

func (r *Recorded) entries(v Value, yield func(key, value Value) bool) {
	first, count := r.dereference(v)
	valueAt, size := v.Type.EntryLayout()
	for i := range int64(count) {
		key := unsafe.Add(first, i*size)
		value := unsafe.Add(key, min(valueAt, size-1)) // an empty value must not point past its entry
		if !yield(Value{v.Type.Key, key}, Value{v.Type.Elem, value}) {
			return
		}
	}
}

func recordedTime(data []byte) time.Time {
	secondsEast := int32(binary.LittleEndian.Uint32(data[12:]))
	return recordedInstant(data).In(time.FixedZone("", int(secondsEast)))
}

func recordedInstant(data []byte) time.Time {
	seconds := int64(binary.LittleEndian.Uint64(data))
	nanoseconds := int64(binary.LittleEndian.Uint32(data[8:]))
	return time.Unix(seconds, nanoseconds).UTC()
}

// PutInstant writes a value of the type [Instant], which is a recorded time in UTC.
func PutInstant(data []byte, t time.Time) {
	binary.LittleEndian.PutUint64(data, uint64(t.Unix()))
	binary.LittleEndian.PutUint64(data[8:], uint64(t.Nanosecond()))
}
