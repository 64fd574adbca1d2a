package census

// A delta says which bytes of the heap have changed, but not whose they are. So this file keeps, for each word of the
// heap, the fields that lead into it. A field is stale in a step if one of its words has changed. Only then are all its
// values followed again, which finds those that lead to the change.
//
// A word may list too many fields, which only costs time. It must never lack one. That holds because a value leads to
// other words only if its own bytes change or one of its words does, and it is marked again in both cases.

import (
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// reach knows where the fields of the later world lead.
type reach struct {
	pair  *replay.Pair
	heap  *types.Heap
	marks marks
	// dirty has the bytes that the step has changed. If isAllDirty, those are not known.
	dirty      []tape.Span
	isAllDirty bool

	// met has the objects that were met in this step, and metAgain the runs in those that were met once more.
	met      offsetSet
	metAgain map[run]struct{}
	stale    fieldSet
	// hasLed has the fields that have led to a change so far, and entangled those that have led to an object that
	// something else may lead to.
	hasLed, entangled fieldSet

	// These are for the value that is being marked.
	set     fieldSet
	leads   bool
	pending []pendingValues
}

// A run is some values in the heap, as some fields reach them.
type run struct {
	offset uint64
	length int
	typ    *types.Type
	set    fieldSet
}

// pendingValues are values in the heap whose own references have yet to be followed.
type pendingValues struct {
	typ    *types.Type
	column ecs.Column
	length int
}

// begin starts a step, and returns the stale fields. If it starts over, all are.
func (r *reach) begin(pair *replay.Pair, startsOver bool) (stale fieldSet) {
	const maxCleared = 1 << 12 // clearing a map takes as long as it has ever been large
	r.pair = pair
	if r.metAgain == nil || len(r.metAgain) > maxCleared {
		r.metAgain = map[run]struct{}{}
	}
	clear(r.metAgain)
	r.met.clear()
	r.stale = 0
	r.hasLed = 0
	r.entangled = 0
	r.pending = r.pending[:0]
	r.dirty = r.dirty[:0]
	r.isAllDirty = startsOver
	if startsOver {
		r.heap = nil
		r.marks.reset()
		r.stale = allFields
		return r.stale
	}
	r.dirty = pair.Delta.AppendHeapSpans(r.dirty)
	if len(r.dirty) > 0 {
		r.marks.cover(len(pair.After.Heap()))
	}
	// The stale fields are all marked again, so this is also when a word forgets those that no longer lead to it.
	for _, span := range r.dirty {
		words := r.marks.within(span.Start, span.End)
		for i := range words {
			r.stale |= r.marks.setAt(words[i])
			words[i] = dirty
		}
	}
	return r.stale
}

// end ends a step.
func (r *reach) end() {
	for _, span := range r.dirty {
		words := r.marks.within(span.Start, span.End)
		for i := range words {
			words[i] &^= dirty
		}
	}
}

// isPrivate reports whether each value of a field is known to be the only one that leads to its data. That is known
// only at the end of a step in which all of them were followed.
func (r *reach) isPrivate(f *field) bool { return r.stale&^r.entangled&f.set != 0 }

// mark notes the words that a value of a field leads to. It reports false if the step has changed nothing there.
func (r *reach) mark(f *field, value types.Value) bool {
	if r.heap == nil {
		r.heap = types.NewHeap(f.after, r.pair.After.Heap)
	}
	r.set = f.set
	r.leads = r.isAllDirty
	r.followPart(value)
	for len(r.pending) > 0 {
		next := r.pending[len(r.pending)-1]
		r.pending = r.pending[:len(r.pending)-1]
		for i := range next.length {
			r.followParts(next.typ.At(next.column, i))
		}
	}
	if r.leads {
		r.hasLed |= f.set
	}
	return r.leads
}

func (r *reach) followParts(v types.Value) {
	for _, p := range v.Type.Parts {
		r.followPart(v.Part(p))
	}
}

func (r *reach) followPart(v types.Value) {
	t := v.Type
	if t.Role != types.Ordinary {
		return
	}
	switch t.Kind {
	case reflect.Struct:
		r.followParts(v)
	case reflect.Array:
		r.postpone(t.Elem, v.Column(), t.Elem.Size, t.Len)
	case reflect.String:
		if text, length := r.heap.Follow(v); length > 0 && text.Base != v.Column().Base {
			r.markRun(run{offset: r.heap.Offset(v), length: length, typ: t}, length)
		}
	case reflect.Slice, reflect.Pointer:
		first, length := r.heap.Follow(v)
		size := t.Elem.StoredSize()
		if r.markRun(run{offset: r.heap.Offset(v), length: length, typ: t}, length*int(size)) {
			r.postpone(t.Elem, first, size, length)
		}
	case reflect.Map:
		r.followMap(v)
	case reflect.Interface:
		r.followInterface(v)
	}
}

func (r *reach) followMap(v types.Value) {
	t := v.Type
	offset := r.heap.Offset(v)
	if offset == 0 {
		return
	}
	first, length := r.heap.Follow(v)
	valueAt, size := t.EntryLayout()
	isNew := r.markRun(run{offset: offset, length: length, typ: t}, types.MapCountBytes+length*int(size))
	if isNew && length > 0 {
		r.postpone(t.Key, first, uintptr(size), length)
		r.postpone(t.Elem, kernel.Field(first, uintptr(min(valueAt, size-1))), uintptr(size), length)
	}
}

func (r *reach) followInterface(v types.Value) {
	held := r.heap.Held(v)
	if !held.Exists() {
		return
	}
	size := held.Type.StoredSize()
	offset := r.heap.HeldOffset(v)
	if offset == 0 || r.markRun(run{offset: offset, typ: held.Type}, int(size)) {
		r.postpone(held.Type, held.Column(), size, 1)
	}
}

// postpone notes that some values must be followed, unless their type has no references.
func (r *reach) postpone(t *types.Type, first ecs.Column, stride uintptr, length int) {
	if length > 0 && slices.ContainsFunc(t.Parts, mayLead) {
		r.pending = append(r.pending, pendingValues{t, ecs.Column{Base: first.Base, Stride: stride}, length})
	}
}

func mayLead(p types.Part) bool {
	return !p.Type.Solid && p.Type.Role == types.Ordinary
}

// markRun marks the bytes of a run. It reports false if there are none, or if the run has been followed already.
func (r *reach) markRun(values run, size int) bool {
	if size == 0 {
		return false
	}
	start := int(values.offset)
	isText := values.typ.Kind == reflect.String // which nobody owns
	if !r.met.add(start) {
		if !isText {
			r.entangled |= r.set
		}
		values.set = r.set
		if _, isFollowed := r.metAgain[values]; isFollowed {
			// Where it leads is not kept. But it can lead to a change only if some earlier value has.
			r.leads = r.leads || r.hasLed&r.set != 0
			return false
		}
		r.metAgain[values] = struct{}{}
	}
	r.marks.cover(start + size)
	fields, isDirty := r.marks.add(r.marks.within(start, start+size), r.set)
	r.leads = r.leads || isDirty
	if fields != r.set && !isText {
		r.entangled |= fields
	}
	return true
}
