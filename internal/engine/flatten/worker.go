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

// Worker fixes values on one goroutine.
type Worker struct {
	flattener *Flattener
	locked    bool
	// A million entities often share a few settings, or have a few combinations of flags. These
	// remember the answers, and save the lock and a map.
	pointers, enums [cacheEntries]cached
	entries         mapEntries
	// cut holds a part that the edge of a chunk runs through.
	cut [3 * 8]byte
}

const cacheEntries = 1024

type cached struct {
	plan        *Plan
	key, offset uint64
}

func cacheIndex(key uint64) uint64 { return key * 0x9e3779b97f4a7c15 >> 54 }

// lock is kept until the call from outside ends: what needs it once tends to need it for every row.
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

// Fix turns a copy of some of a list's bytes, from start on, into their recorded form. The copy
// may begin and end in the middle of a value.
func (w *Worker) Fix(dst []byte, start int, list ecs.Column, p *Plan) {
	defer w.unlock()
	w.apply(dst, start, list, p, false)
}

// NameEnums asks for the names of the values in some of a list's bytes, which it does not change.
func (w *Worker) NameEnums(data []byte, start int, list ecs.Column, p *Plan) {
	defer w.unlock()
	w.apply(data, start, list, p, true)
}

// copyOut is all of that for whole values.
func (w *Worker) copyOut(dst []byte, list ecs.Column, p *Plan) {
	if len(dst) > 0 {
		copy(dst, kernel.Bytes(list, 0, uintptr(len(dst))))
		w.apply(dst, 0, list, p, false)
		w.apply(dst, 0, list, p, true)
	}
}

// apply runs a plan's rewrites, or else its enums, one part of all rows at a time.
func (w *Worker) apply(dst []byte, start int, list ecs.Column, p *Plan, enums bool) {
	fixes, stride := p.rewrites, int(p.Type.Size)
	if list.Stride = p.Type.Size; enums {
		fixes = p.enums
	}
	for i := range fixes {
		f := &fixes[i]
		t, parts, row := f.plan.Type, kernel.Field(list, uintptr(f.offset)), 0
		if skipped := start - f.offset - f.size; skipped >= 0 {
			row = skipped/stride + 1
		}
		at := row*stride + f.offset - start // in dst, of the first part that reaches into it
		for ; at < len(dst); at, row = at+stride, row+1 {
			within := dst[max(at, 0):min(at+f.size, len(dst))]
			switch {
			case t.Role == types.LeftOut:
				clear(within)
			case t.Kind == reflect.Array:
				w.apply(within, max(-at, 0), t.At(parts, row).Start(), f.plan.elem, enums)
			case enums:
				w.nameAll(kernel.From(parts, row), (len(dst)-at+stride-1)/stride, f.plan)
				at = len(dst)
			case t.Kind == reflect.Pointer && len(within) == WordBytes:
				// It takes all whole ones, and leaves any that is cut off for the next round.
				more := (len(dst) - at - WordBytes) / stride
				w.rewritePointers(dst[at:], kernel.From(parts, row), 1+more, f.plan)
				at, row = at+more*stride, row+more
			case len(within) == f.size:
				w.rewrite(within, t.At(parts, row), f.plan)
			default:
				w.rewrite(w.cut[:f.size], t.At(parts, row), f.plan)
				copy(within, w.cut[max(-at, 0):])
			}
		}
	}
}

func (w *Worker) nameAll(values ecs.Column, n int, p *Plan) {
	format := p.Type.Format()
	for row := 0; ; row++ {
		if row = w.skipNamed(values, row, n, format.Size, p); row == n {
			return
		}
		value := kernel.Load(values, row, format.Size)
		if w.lock(); !w.flattener.name(p, format.Widen(value)) {
			return
		}
		w.enums[cacheIndex(value)] = cached{plan: p, key: value}
	}
}

// skipNamed returns the first row whose value is not in the cache. Like rewriteKnown it calls
// nothing, so that its loop stays in registers.
func (w *Worker) skipNamed(values ecs.Column, row, n int, size uintptr, p *Plan) int {
	for ; row < n; row++ {
		value := kernel.Load(values, row, size)
		if seen := &w.enums[cacheIndex(value)]; seen.key != value || seen.plan != p {
			break
		}
	}
	return row
}

func (w *Worker) rewritePointers(dst []byte, pointers ecs.Column, n int, p *Plan) {
	for row := w.rewriteKnown(dst, pointers, 0, n, p); row < n; row = w.rewriteKnown(dst, pointers, row, n, p) {
		address := uint64(*kernel.At[uintptr](pointers, row))
		w.pointers[cacheIndex(address)] = cached{p, address, w.offsetOf(p.Type.At(pointers, row), p)}
	}
}

// rewriteKnown returns the first row whose pointer is not in the cache.
func (w *Worker) rewriteKnown(dst []byte, pointers ecs.Column, row, n int, p *Plan) int {
	for ; row < n; row++ {
		address := uint64(*kernel.At[uintptr](pointers, row))
		seen := &w.pointers[cacheIndex(address)]
		if seen.key != address || seen.plan != p {
			break
		}
		at := row * int(pointers.Stride)
		putWord(dst[at:at+WordBytes:at+WordBytes], seen.offset)
	}
	return row
}

// rewrite fills a slot with the recorded form of a time, a reference, a func or a channel.
func (w *Worker) rewrite(slot []byte, v types.Value, p *Plan) {
	clear(slot)
	switch t := p.Type; {
	case t.Role == types.Time:
		_, east := v.Time().Zone()
		order.PutUint64(slot, uint64(v.Time().Unix()))
		order.PutUint32(slot[8:], uint32(v.Time().Nanosecond()))
		order.PutUint32(slot[12:], uint32(east))
	case t.Kind == reflect.String && v.Len() < len(slot):
		if length := copy(slot, v.Text()); length > 0 {
			slot[len(slot)-1] = byte(types.ShortText + length)
		}
	case v.IsNil():
	case t.Kind == reflect.Interface:
		held := v.Elem()
		w.lock()
		plan := w.flattener.Plan(held.Type)
		if putWord(slot, uint64(plan.Number)+1); held.Type.StoredSize() <= WordBytes {
			w.copyOut(slot[WordBytes:][:held.Type.StoredSize()], held.Column(), plan)
		} else {
			putWord(slot[WordBytes:], w.flattener.heap.placeList(held.Column(), 1, plan))
		}
	case t.Kind == reflect.String || t.Kind == reflect.Slice:
		putWord(slot, w.offsetOf(v, p))
		putWord(slot[WordBytes:], uint64(v.Len()))
	case t.Elem != nil:
		putWord(slot, w.offsetOf(v, p))
	default:
		slot[0] = 1
	}
}

// offsetOf returns where in the heap a string, a slice, a pointer or a map leads.
func (w *Worker) offsetOf(v types.Value, p *Plan) uint64 {
	if v.IsNil() {
		return 0
	}
	w.lock()
	switch heap := &w.flattener.heap; p.Type.Kind {
	case reflect.Map:
		return heap.placeMap(v, p)
	case reflect.Pointer:
		return heap.placeList(v.Start(), int(kernel.OneIf(p.elem.Type.StoredSize() > 0)), p.elem)
	default:
		return heap.placeList(v.Start(), v.Len(), p.elem)
	}
}

func (w *Worker) copyObject(c contents) {
	switch dst := w.flattener.heap.image[c.offset:][:c.size]; {
	case c.plan == nil:
		copy(dst, kernel.Bytes(c.list, 0, uintptr(c.size)))
	case c.isMap:
		w.copyMap(dst, c.plan.Type.At(c.list, 0), c.plan)
	default:
		w.copyOut(dst, c.list, c.plan)
	}
}

func putWord(dst []byte, word uint64) {
	if WordBytes == 4 {
		order.PutUint32(dst, uint32(word))
	} else {
		order.PutUint64(dst, word)
	}
}
