package types

// This file reads recorded values. They are laid out as they were live, but hold no address. In
// words of the recorder's size, where an offset is into the heap and 0 is nil:
//
//	pointer      offset
//	slice        offset, length, 0
//	string       offset, length; or the text itself, with ShortText plus its length in the last byte
//	map          offset of the count in 8 bytes, and then of keys and values, each padded to 8
//	interface    the held type's number plus 1; the value if it fits a word, and else its offset
//	func, chan   0 or 1
//	time         seconds since 1970 in 8 bytes, nanoseconds in 4, seconds east of UTC in 4
//
// These bytes may come from any file. So each is checked against the heap where it is followed, and
// one that leads outside panics with ErrBadReference.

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

// ErrBadReference is the panic of a recorded value that leads nowhere.
var ErrBadReference = errors.New("the recording is damaged: a reference leads outside its data")

// EntryLayout returns where the value is in a recorded entry of a map, and the entry's size.
func (t *Type) EntryLayout() (valueAt, size int64) {
	padded := func(size uintptr) int64 { return (int64(size) + 7) &^ 7 }
	return padded(t.Key.Size), max(padded(t.Key.Size)+padded(t.Elem.Size), 8)
}

func (r *Recorded) word(v Value, i int) uint64 {
	if r.WordBytes == 4 {
		return uint64(binary.LittleEndian.Uint32(v.Bytes()[4*i:]))
	}
	return binary.LittleEndian.Uint64(v.Bytes()[8*i:])
}

// span returns so many values at an offset in the heap.
func (r *Recorded) span(offset, count, size uint64) unsafe.Pointer {
	if count > math.MaxInt {
		panic(ErrBadReference)
	}
	if count == 0 || size == 0 {
		return unsafe.Pointer(r) // is never read
	}
	heap := r.Heap()
	if offset >= uint64(len(heap)) || count > (uint64(len(heap))-offset)/size {
		panic(ErrBadReference)
	}
	return unsafe.Pointer(&heap[offset])
}

// follow returns what a string, a slice, a pointer or a map leads to, and how many of them.
func (r *Recorded) follow(v Value) (first unsafe.Pointer, length int) {
	t, offset := v.Type, r.word(v, 0)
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
		count, size = r.word(v, 1), uint64(t.Elem.Size)
	case reflect.Pointer:
		size = uint64(t.Elem.StoredSize())
	case reflect.Map:
		_, entry := t.EntryLayout()
		count = binary.LittleEndian.Uint64((*[MapCountBytes]byte)(r.span(offset, 1, MapCountBytes))[:])
		offset, size = offset+MapCountBytes, uint64(entry)
	default:
		return nil, 0
	}
	return r.span(offset, count, size), int(count)
}

// held returns what an interface that is not nil holds.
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
	first, count := r.follow(v)
	valueAt, size := v.Type.EntryLayout()
	for i := range int64(count) {
		key := unsafe.Add(first, i*size)
		if !yield(Value{v.Type.Key, key}, Value{v.Type.Elem, unsafe.Add(key, min(valueAt, size-1))}) {
			return
		}
	}
}

func recordedTime(data []byte) time.Time {
	return recordedInstant(data).In(time.FixedZone("", int(int32(binary.LittleEndian.Uint32(data[12:])))))
}

func recordedInstant(data []byte) time.Time {
	return time.Unix(int64(binary.LittleEndian.Uint64(data)), int64(binary.LittleEndian.Uint32(data[8:]))).UTC()
}

// PutInstant writes a value of the type [Instant], which is a recorded time in UTC.
func PutInstant(data []byte, t time.Time) {
	binary.LittleEndian.PutUint64(data, uint64(t.Unix()))
	binary.LittleEndian.PutUint64(data[8:], uint64(t.Nanosecond()))
}
