package flatten

import (
	"encoding/binary"
	"math/bits"
	"reflect"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// WordBytes is the size of a pointer.
const WordBytes = bits.UintSize / 8

var order = binary.LittleEndian

// Worker fixes up values on one goroutine.
type Worker struct {
	flattener *Flattener
	locked    bool
	// A million entities often point to the same few settings, or have the same few combinations of
	// flags. A hit in these caches saves the lock and a map lookup.
	pointerCache, enumCache [cacheEntries]cacheEntry
	mapScratch              mapScratch
	// straddling holds the recorded form of a part that crosses the edge of a chunk.
	straddling [3 * 8]byte
}

const cacheEntries = 1024

type cacheEntry struct {
	plan   *Plan
	key    uint64 // an address, or an enum's value
	offset uint64 // the heap offset for the address
}

// cacheIndex hashes a key to 10 bits.
func cacheIndex(key uint64) uint64 { return key * 0x9e3779b97f4a7c15 >> 54 }

// lock takes the flattener's lock, unless the worker has it already. The worker keeps the lock until the
// exported method returns, since a column that needs it for one row tends to need it for every row.
func (w *Worker) lock() {
	if !w.locked {
		w.flattener.mu.Lock()
		w.locked = true
	}
}

func (w *Worker) unlock() {
	if w.locked {
		w.locked = false
		w.flattener.mu.Unlock()
	}
}

// Flatten fills dst with the recorded form of a list's bytes from offset start on. It may begin and end in
// the middle of a value.
func (w *Worker) Flatten(dst []byte, start int, list ecs.Column, p *Plan) {
	defer w.unlock()
	copyReadable(dst, start, list, p)
	w.rewriteParts(dst, start, list, p)
}

// copyValues flattens whole values from the start of a list, and records their enum names.
func (w *Worker) copyValues(dst []byte, list ecs.Column, p *Plan) {
	if len(dst) > 0 {
		copyReadable(dst, 0, list, p)
		w.rewriteParts(dst, 0, list, p)
		w.nameEnums(0, len(dst), list, p)
	}
}

// copyReadable fills dst with a list's bytes from offset start on. For what is left out it writes zeros, and
// reads nothing, since another goroutine may be writing there.
func copyReadable(dst []byte, start int, list ecs.Column, p *Plan) {
	if !p.leavesOut {
		copy(dst, bytesAt(list, start, len(dst)))
		return
	}
	clear(dst)
	stride := int(p.Type.Size)
	for i := range p.copies {
		part := &p.copies[i]
		for _, at := part.firstAfter(start, stride); at < len(dst); {
			from := max(at, 0)
			within := dst[from:min(at+part.size, len(dst))]
			rows := 1 // how many this step handles
			switch {
			case part.plan != nil:
				copyReadable(within, from-at, kernel.Field(list, uintptr(start+at)), part.plan.elem)
			case len(within) < part.size:
				copy(within, bytesAt(list, start+from, len(within)))
			default: // take all the parts that lie wholly in dst
				rows += (len(dst) - at - part.size) / stride
				target := ecs.Column{Base: kernel.ColumnOf(within).Base, Stride: p.Type.Size}
				source := ecs.Column{Base: kernel.Field(list, uintptr(start+at)).Base, Stride: p.Type.Size}
				kernel.Gather(target, source, uintptr(part.size), rows)
			}
			at += rows * stride
		}
	}
}

func bytesAt(list ecs.Column, offset, size int) []byte {
	return kernel.Bytes(kernel.Field(list, uintptr(offset)), 0, uintptr(size))
}

// rewriteParts converts dst, which is a copy of the list's bytes from offset start on, to the recorded form.
// It handles one part in all rows before it moves on to the next part.
func (w *Worker) rewriteParts(dst []byte, start int, list ecs.Column, p *Plan) {
	list.Stride = p.Type.Size
	stride := int(p.Type.Size)
	for i := range p.rewrites {
		part := &p.rewrites[i]
		t := part.plan.Type
		column := kernel.Field(list, uintptr(part.offset))
		row, at := part.firstAfter(start, stride)
		for at < len(dst) {
			within := dst[max(at, 0):min(at+part.size, len(dst))]
			rows := 1 // how many this step handles
			switch {
			case t.Kind == reflect.Array:
				w.rewriteParts(within, max(-at, 0), t.At(column, row).Start(), part.plan.elem)
			case t.Kind == reflect.Pointer && len(within) == WordBytes:
				// Take all the pointers that lie wholly in dst. A partial one is left for the next step.
				rows += (len(dst) - at - WordBytes) / stride
				w.rewritePointers(dst[at:], kernel.From(column, row), rows, part.plan)
			case len(within) == part.size:
				w.rewrite(within, t.At(column, row), part.plan)
			default:
				w.rewrite(w.straddling[:part.size], t.At(column, row), part.plan)
				copy(within, w.straddling[max(-at, 0):])
			}
			row += rows
			at += rows * stride
		}
	}
}

// rewritePointers writes the heap offsets of the first n pointers in a column to dst, at the column's stride.
func (w *Worker) rewritePointers(dst []byte, pointers ecs.Column, n int, p *Plan) {
	row := 0
	for {
		row = w.rewriteCachedPointers(dst, pointers, row, n, p)
		if row >= n {
			return
		}
		address := uint64(*kernel.At[uintptr](pointers, row))
		offset := w.offsetOf(p.Type.At(pointers, row), p)
		w.pointerCache[cacheIndex(address)] = cacheEntry{plan: p, key: address, offset: offset}
	}
}

// rewriteCachedPointers rewrites pointers from row on until one is not in the cache. It returns that
// pointer's row, or n.
func (w *Worker) rewriteCachedPointers(dst []byte, pointers ecs.Column, row, n int, p *Plan) int {
	for ; row < n; row++ {
		address := uint64(*kernel.At[uintptr](pointers, row))
		seen := &w.pointerCache[cacheIndex(address)]
		if seen.key != address || seen.plan != p {
			break
		}
		at := row * int(pointers.Stride)
		putWord(dst[at:at+WordBytes:at+WordBytes], seen.offset)
	}
	return row
}

// rewrite fills dst with the recorded form of a time, a reference, a func or a channel.
// docs/recording-format.md defines the forms.
func (w *Worker) rewrite(dst []byte, v types.Value, p *Plan) {
	clear(dst)
	switch t := p.Type; {
	case t.Role == types.Time:
		_, secondsEast := v.Time().Zone()
		order.PutUint64(dst, uint64(v.Time().Unix()))
		order.PutUint32(dst[8:], uint32(v.Time().Nanosecond()))
		order.PutUint32(dst[12:], uint32(secondsEast))
	case t.Kind == reflect.String && v.Len() < len(dst):
		// A short string is stored inline, with its length in the last byte.
		length := copy(dst, v.Text())
		if length > 0 {
			dst[len(dst)-1] = byte(types.ShortText + length)
		}
	case v.IsNil():
		// Nil is all zeros.
	case t.Kind == reflect.Interface:
		held := v.Elem()
		w.lock()
		plan := w.flattener.Plan(held.Type)
		putWord(dst, uint64(plan.Number)+1)
		if size := held.Type.StoredSize(); size <= WordBytes {
			w.copyValues(dst[WordBytes:][:size], held.Column(), plan)
		} else {
			putWord(dst[WordBytes:], w.flattener.heap.placeList(held.Column(), 1, plan))
		}
	case t.Kind == reflect.String || t.Kind == reflect.Slice:
		putWord(dst, w.offsetOf(v, p))
		putWord(dst[WordBytes:], uint64(v.Len()))
	case t.Elem != nil: // a pointer or a map
		putWord(dst, w.offsetOf(v, p))
	default: // a func, a channel or an unsafe.Pointer, recorded only as not nil
		dst[0] = 1
	}
}

// offsetOf returns the heap offset of the target of a string, a slice, a pointer or a map.
func (w *Worker) offsetOf(v types.Value, p *Plan) uint64 {
	if v.IsNil() {
		return 0
	}
	w.lock()
	heap := &w.flattener.heap
	switch p.Type.Kind {
	case reflect.Map:
		return heap.placeMap(v, p)
	case reflect.Pointer:
		length := int(kernel.OneIf(p.elem.Type.StoredSize() > 0)) // a target that is left out takes no space
		return heap.placeList(v.Start(), length, p.elem)
	default:
		return heap.placeList(v.Start(), v.Len(), p.elem)
	}
}

// copyObject carries out a pending copy, which may queue more.
func (w *Worker) copyObject(c pendingCopy) {
	dst := w.flattener.heap.image[c.offset:][:c.size]
	switch {
	case c.plan == nil:
		copy(dst, kernel.Bytes(c.source, 0, uintptr(c.size)))
	case c.isMap:
		w.copyMap(dst, c.plan.Type.At(c.source, 0), c.plan)
	default:
		w.copyValues(dst, c.source, c.plan)
	}
}

func putWord(dst []byte, word uint64) {
	if WordBytes == 4 {
		order.PutUint32(dst, uint32(word))
	} else {
		order.PutUint64(dst, word)
	}
}
