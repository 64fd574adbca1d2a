package flatten

import (
	"reflect"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// This file gives times, references, funcs and channels their recorded forms, which docs/reference/recording-format.md defines.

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
			case len(within) == part.size:
				// Take all the parts that lie wholly in dst. A partial one is left for the next step.
				if rest := len(dst) - at - part.size; rest >= stride {
					rows += rest / stride
				}
				w.rewriteRows(dst[at:], kernel.From(column, row), rows, part.plan)
			default:
				w.note(column, row, part.plan) // it may change while this piece does not
				copy(within, w.rewriteApart(kernel.From(column, row), part.plan)[max(-at, 0):])
			}
			row += rows
			at += rows * stride
		}
	}
}

// rewriteApart returns the recorded form of one part, which is valid until the next call.
func (w *Worker) rewriteApart(value ecs.Column, p *Plan) []byte {
	recorded := w.straddling[:p.Type.Size]
	w.rewriteRows(recorded, value, 1, p)
	return recorded
}

// rewriteRows writes the recorded forms of the first n values in a column to dst, at the column's stride.
func (w *Worker) rewriteRows(dst []byte, values ecs.Column, n int, p *Plan) {
	// Rows that lead into the heap come in small batches, so that each batch is loaded while the one before is copied.
	rows := prefetchRows
	for row := 0; row < n; {
		rows = min(rows, n-row)
		placedBefore := w.placed
		w.rewriteBatch(dst[row*int(values.Stride):], kernel.From(values, row), rows, p)
		row += rows
		if 2*(w.placed-placedBefore) < rows || w.flattener.heap.fitsCache() {
			rows *= 2
			continue
		}
		rows = prefetchRows
		if afterNext := row + prefetchRows; afterNext < n {
			w.flattener.prefetch(kernel.From(values, afterNext), min(prefetchRows, n-afterNext), p)
		}
	}
}

func (w *Worker) rewriteBatch(dst []byte, values ecs.Column, n int, p *Plan) {
	switch t := p.Type; t.Kind {
	case reflect.Pointer:
		w.rewritePointers(dst, values, n, p)
	case reflect.Slice:
		w.rewriteSlices(dst, values, n, p)
	case reflect.String:
		w.rewriteStrings(dst, values, n, p)
	default:
		for row := range n {
			w.rewriteOther(dst[row*int(values.Stride):][:t.Size], t.At(values, row), p)
		}
	}
}

func (w *Worker) rewritePointers(dst []byte, pointers ecs.Column, n int, p *Plan) {
	t := targetOf(valueClass, p.elem)
	t.size = int64(p.elem.Type.StoredSize()) // a target that is left out takes no space
	for row := 0; ; row++ {
		row = w.rewriteCachedPointers(dst, pointers, row, n, p)
		if row == n {
			return
		}
		t.data = kernel.Target(pointers, row)
		address := uint64(t.address())
		seen := &w.pointerCache[cacheIndex(address)]
		if seen.key != address || seen.plan != p || seen.piece < w.firstPiece {
			*seen = cacheEntry{plan: p, key: address}
			if address != 0 {
				seen.offset = w.place(&t)
			}
		}
		seen.piece = w.piece
		w.note(pointers, row, p)
		putWord(dst[row*int(pointers.Stride):], seen.offset)
	}
}

// rewriteCachedPointers rewrites pointers from row on until one is new in this piece. It returns that pointer's row, or n.
func (w *Worker) rewriteCachedPointers(dst []byte, pointers ecs.Column, row, n int, p *Plan) int {
	piece := w.piece
	for ; row < n; row++ {
		address := uint64(*kernel.At[uintptr](pointers, row))
		seen := &w.pointerCache[cacheIndex(address)]
		if seen.key != address || seen.plan != p || seen.piece != piece {
			break
		}
		at := row * int(pointers.Stride)
		putWord(dst[at:at+WordBytes:at+WordBytes], seen.offset)
	}
	return row
}

func (w *Worker) rewriteSlices(dst []byte, slices ecs.Column, n int, p *Plan) {
	t := targetOf(sliceClass, p.elem)
	elemBytes := int64(p.elem.Type.Size)
	for row := range n {
		header := *kernel.At[[]byte](slices, row) // its length and capacity count elements
		var offset uint64
		if header != nil {
			t.data = kernel.Target(slices, row)
			t.size = int64(len(header)) * elemBytes
			t.arrayEnd = t.address() + uintptr(cap(header))*uintptr(elemBytes)
			offset = w.place(&t)
			if t.size > 0 {
				w.note(slices, row, p)
			}
		}
		recorded := (*[3 * WordBytes]byte)(dst[row*int(slices.Stride):])
		putWord(recorded[:], offset)
		putWord(recorded[WordBytes:], uint64(len(header)))
		putWord(recorded[2*WordBytes:], 0)
	}
}

func (w *Worker) rewriteStrings(dst []byte, strings ecs.Column, n int, p *Plan) {
	t := target{kind: textClass, isPlain: true}
	for row := range n {
		text := *kernel.At[string](strings, row)
		recorded := (*[2 * WordBytes]byte)(dst[row*int(strings.Stride):])
		if len(text) < len(recorded) {
			// A short string is stored inline, with its length in the last byte.
			clear(recorded[:])
			if len(text) > 0 {
				copy(recorded[:], text)
				recorded[len(recorded)-1] = byte(types.ShortText + len(text))
			}
			continue
		}
		t.data = kernel.Target(strings, row)
		t.size = int64(len(text))
		w.note(strings, row, p)
		putWord(recorded[:], w.place(&t))
		putWord(recorded[WordBytes:], uint64(len(text)))
	}
}

// rewriteOther is for a time, an interface, a map, a func or a channel.
func (w *Worker) rewriteOther(dst []byte, v types.Value, p *Plan) {
	clear(dst)
	switch t := p.Type; {
	case t.Role == types.Time:
		_, secondsEast := v.Time().Zone()
		order.PutUint64(dst, uint64(v.Time().Unix()))
		order.PutUint32(dst[8:], uint32(v.Time().Nanosecond()))
		order.PutUint32(dst[12:], uint32(secondsEast))
	case v.IsNil():
		// Nil is all zeros.
	case t.Kind == reflect.Interface:
		w.note(v.Column(), 0, p)
		w.rewriteInterface(dst, v, p)
	case t.Kind == reflect.Map:
		w.lock()
		w.note(v.Column(), 0, p)
		theMap := targetOf(mapClass, p)
		theMap.data = v.Start()
		theMap.size = mapBytes(theMap.data, p)
		putWord(dst, w.place(&theMap))
	default: // a func, a channel or an unsafe.Pointer, recorded only as not nil
		dst[0] = 1
	}
}

func (w *Worker) rewriteInterface(dst []byte, v types.Value, p *Plan) {
	w.lock()
	held := w.flattener.heldBy(v, p)
	plan := held.plan
	value := kernel.Field(v.Column(), WordBytes)
	if !held.isInline {
		value = kernel.Target(value, 0)
	}
	putWord(dst, uint64(plan.Number)+1)
	size := plan.Type.StoredSize()
	if size > WordBytes {
		boxed := targetOf(valueClass, plan)
		boxed.data = value
		boxed.size = int64(size)
		putWord(dst[WordBytes:], w.place(&boxed))
		return
	}
	// The value may lie outside the piece. The note of the interface stands for it.
	noting := w.noting
	w.noting = nil
	w.copyValues(dst[WordBytes:][:size], value, plan)
	w.noting = noting
}

func putWord(dst []byte, word uint64) {
	if WordBytes == 4 {
		order.PutUint32(dst, uint32(word))
	} else {
		order.PutUint64(dst, word)
	}
}
