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

// Fix converts dst to its recorded form. dst must be a copy of the list's bytes from offset start on. It
// may begin and end in the middle of a value.
func (w *Worker) Fix(dst []byte, start int, list ecs.Column, p *Plan) {
	defer w.unlock()
	w.walk(dst, start, list, p, rewriteParts)
}

// NameEnums records the names of the enum values in data, which holds the list's bytes from offset start
// on. It does not change data.
func (w *Worker) NameEnums(data []byte, start int, list ecs.Column, p *Plan) {
	defer w.unlock()
	w.walk(data, start, list, p, nameEnums)
}

// copyValues copies whole values from the start of a list, converts them, and records their enum names.
func (w *Worker) copyValues(dst []byte, list ecs.Column, p *Plan) {
	if len(dst) > 0 {
		copy(dst, kernel.Bytes(list, 0, uintptr(len(dst))))
		w.walk(dst, 0, list, p, rewriteParts)
		w.walk(dst, 0, list, p, nameEnums)
	}
}

// walkMode says what walk does.
type walkMode uint8

const (
	rewriteParts walkMode = iota // rewrite the parts in Plan.rewrites
	nameEnums                    // record the names of the parts in Plan.enums
)

// walk visits the parts of the values in dst, which holds the list's bytes from offset start on. It
// handles one part in all rows before it moves on to the next part.
func (w *Worker) walk(dst []byte, start int, list ecs.Column, p *Plan, mode walkMode) {
	parts := p.rewrites
	if mode == nameEnums {
		parts = p.enums
	}
	list.Stride = p.Type.Size
	stride := int(p.Type.Size)
	for i := range parts {
		part := &parts[i]
		t := part.plan.Type
		column := kernel.Field(list, uintptr(part.offset))

		// Start at the first row whose part ends after start. at is that part's offset in dst, and is
		// negative if the part begins before dst does.
		row := 0
		if skipped := start - part.offset - part.size; skipped >= 0 {
			row = skipped/stride + 1
		}
		at := row*stride + part.offset - start
		for at < len(dst) {
			within := dst[max(at, 0):min(at+part.size, len(dst))]
			rows := 1 // how many this step handles
			switch {
			case t.Role == types.LeftOut:
				clear(within)
			case t.Kind == reflect.Array:
				w.walk(within, max(-at, 0), t.At(column, row).Start(), part.plan.elem, mode)
			case mode == nameEnums:
				rows = (len(dst) - at + stride - 1) / stride // all that are left
				w.nameAll(kernel.From(column, row), rows, part.plan)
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

// nameAll records the names of the first n values in a column of enums.
func (w *Worker) nameAll(values ecs.Column, n int, p *Plan) {
	format := p.Type.Format()
	for row := 0; ; row++ {
		row = w.skipCachedEnums(values, row, n, format.Size, p)
		if row == n {
			return
		}
		value := kernel.Load(values, row, format.Size)
		w.lock()
		if !w.flattener.recordName(p, format.Widen(value)) {
			return
		}
		w.enumCache[cacheIndex(value)] = cacheEntry{plan: p, key: value}
	}
}

// skipCachedEnums returns the first row from row on whose value is not in the cache, or n. Like
// rewriteCachedPointers, it makes no calls after inlining, so that its loop stays in registers.
func (w *Worker) skipCachedEnums(values ecs.Column, row, n int, size uintptr, p *Plan) int {
	for ; row < n; row++ {
		value := kernel.Load(values, row, size)
		if seen := &w.enumCache[cacheIndex(value)]; seen.key != value || seen.plan != p {
			break
		}
	}
	return row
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
