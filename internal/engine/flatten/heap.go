package flatten

// This file gives each target of a reference an object, and so an offset in the heap.
//
// An object stands for a window of live addresses. It lasts for as long as some reference leads into that window at
// every moment, so offsets hold still. Addresses are plain numbers here: they keep nothing alive, and are never read
// through. If Go reuses one, the object is simply given the new bytes.
//
// A world is walked in nearly the same order each time. So the heap keeps the trail of objects that the last walk
// found, and tries the next of those before it turns to the hash table. Both must give the same object, or an offset
// would change although nothing was written.

import (
	"math/bits"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
)

// target is what a reference leads to. It points into the world, so it must not outlive the moment.
type target struct {
	data ecs.Column
	size int64 // of its recorded form
	// arrayEnd is the address after a slice's capacity, and 0 for other targets.
	arrayEnd uintptr
	kind     kind
	plan     *Plan // of the elements, or of the map; nil for the bytes of a string
	// isPlain means that its recorded form is a copy of its bytes, and hasEnums that some of those have names.
	isPlain, hasEnums bool
}

// targetOf returns a target without data, for values or a map of one type.
func targetOf(class kind, p *Plan) target {
	return target{
		kind:     class | kind(p.Number)<<classBits,
		plan:     p,
		isPlain:  class != mapClass && p.IsPlain(),
		hasEnums: p.HasEnums(),
	}
}

func (t *target) address() uintptr { return uintptr(t.data.Base) }

// kind is a class, and above it the number of a type. Only targets of one kind share an object.
type kind int32

const (
	// noKind is an object that nothing can be found in: it is free, or a larger one has replaced it.
	noKind kind = iota
	textClass
	valueClass // behind a pointer or in an interface
	mapClass
	sliceClass
	looseClass // an object for slices that start at one address; see slices.go

	classBits = 3
)

func (k kind) class() kind { return k & (1<<classBits - 1) }

// loose returns the kind of a loose object for a kind of slice.
func (k kind) loose() kind { return k - sliceClass + looseClass }

// key finds an object in the hash table.
type key struct {
	// start is the address that the object's offset stands for. It is no part of the key for the sliceClass.
	start, arrayEnd uintptr
	kind            kind
}

func (k key) hash() uint32 {
	address := k.start
	if k.kind.class() == sliceClass {
		address = k.arrayEnd
	}
	return hashOf(uint64(address) ^ uint64(k.kind)<<44)
}

// object has what every visit reads.
type object struct {
	start, arrayEnd uintptr
	offset          int64
	length          int64 // of the window
	kind            kind
	step            int32 // where the trail first has it
}

func (o *object) key() key { return key{o.start, o.arrayEnd, o.kind} }

func (o *object) hasKey(k key) bool {
	return o.kind == k.kind && o.arrayEnd == k.arrayEnd && (o.start == k.start || k.kind.class() == sliceClass)
}

// holds reports whether an object is for a target, and has room for it.
func (o *object) holds(t *target) bool {
	at := uint64(t.address() - o.start)
	if o.arrayEnd != t.arrayEnd || t.size > o.length || at > uint64(o.length-t.size) {
		return false
	}
	if t.arrayEnd == 0 {
		return o.kind == t.kind && at == 0
	}
	return o.kind == t.kind || o.kind == t.kind.loose() && at == 0
}

// objectDetail has the stretch of an object's window that has been copied at this moment, and that of the moment before.
// A small object without references has neither.
type objectDetail struct{ copied, copiedBefore stretch }

// stretch is a range of bytes. End is exclusive.
type stretch struct{ start, end int64 }

func (s stretch) contains(other stretch) bool { return s.start <= other.start && other.end <= s.end }

type heap struct {
	image image

	objects     []object
	details     []objectDetail
	byKey       index
	byStart     index // of the sliceClass; see clipped.go
	freeObjects []int32
	// live and reached have a bit for each object that exists, and that has been reached at this moment.
	live, reached []uint64
	looseSlices   map[uintptr]int  // counts the loose objects by the end of their array
	clippedEnds   map[uintptr]bool // of the clipped slices that have shared a window at this moment

	trail, lastTrail []int32
	nextStep         int // in lastTrail

	// reachedBytes is the size of the objects that have been reached at this moment.
	reachedBytes int64
	limit        int64
	full         bool
	// unsettled means that the next walk would give some references other offsets.
	unsettled bool
	// number counts the calls of drop.
	number uint64
	// recordedBytes is the length of the last image that was finished.
	recordedBytes int64
}

func (h *heap) isMostlyHoles() bool {
	const small = 1 << 20
	return h.image.end > small && h.image.usedBytes < h.image.end/4
}

// begin starts a moment.
func (h *heap) begin(limit int64) {
	if h.full {
		h.drop()
	}
	if h.unsettled {
		h.trail = h.trail[:0] // it may lead to loose objects that the hash table no longer would
	}
	h.unsettled = false
	clear(h.reached)
	clear(h.clippedEnds)
	h.trail, h.lastTrail = h.lastTrail[:0], h.trail
	h.nextStep = 0
	h.reachedBytes = 0
	h.limit = limit
}

// drop frees all objects.
func (h *heap) drop() { *h = heap{recordedBytes: h.recordedBytes, number: h.number + 1} }

func (h *heap) bytes() int64 {
	const perObject = 40 + 32 + 1
	numbers := cap(h.trail) + cap(h.lastTrail) + cap(h.freeObjects)
	return h.image.bytes() + h.byKey.bytes() + h.byStart.bytes() + perObject*int64(cap(h.objects)) + 4*int64(numbers)
}

// growth returns how much more room a copy of the image needs than that of the last.
func (h *heap) growth() int64 { return max(h.image.end-h.recordedBytes, 0) }

// reach returns the number of a target's object, and whether this is its first visit at this moment. Once the heap is
// over its limit, it returns none for a target that has no object yet.
func (h *heap) reach(t *target) (number int32, isFirst bool) {
	if h.nextStep < len(h.lastTrail) && h.objects[h.lastTrail[h.nextStep]].holds(t) {
		number = h.lastTrail[h.nextStep]
	} else {
		number = h.findOrAdd(t)
		if number == none {
			return none, false
		}
		// If the walk has left the trail, this is where it joins it again.
		if step := h.objects[number].step; step != none && !h.isReached(number) {
			h.nextStep = int(step)
		}
	}
	h.nextStep++
	isFirst = !h.isReached(number)
	if isFirst {
		h.reached[number>>6] |= 1 << (number & 63)
		o := &h.objects[number]
		h.reachedBytes += t.size
		if o.step != int32(len(h.trail)) { // or the cache line would have to be written back
			o.step = int32(len(h.trail))
		}
	}
	h.trail = append(h.trail, number)
	return number, isFirst
}

// expected returns up to n objects that the walk is likely to reach, after it has reached some others.
func (h *heap) expected(others, n int) []int32 {
	rest := h.lastTrail[min(h.nextStep+others, len(h.lastTrail)):]
	return rest[:min(n, len(rest))]
}

func (h *heap) isReached(number int32) bool { return h.reached[number>>6]>>(number&63)&1 != 0 }

func (h *heap) findOrAdd(t *target) int32 {
	if t.kind.class() == sliceClass {
		return h.findOrAddSlice(t)
	}
	byStart := key{start: t.address(), kind: t.kind}
	found := h.find(byStart)
	if found != none && h.objects[found].holds(t) {
		return found
	}
	h.retire(found)
	number := h.add(byStart, blockBytes(t.size))
	if number != none && t.kind.class() == mapClass {
		h.image.store(h.objects[number].offset, noEntries[:])
	}
	return number
}

func (h *heap) find(k key) int32 {
	return h.byKey.find(k.hash(), func(number int32) bool { return h.objects[number].hasKey(k) })
}

// add makes an object for a window, unless the heap would be over its limit. That also counts the growth of the
// caller's copy, so that an image that could not be kept is never made.
func (h *heap) add(k key, length int64) int32 {
	if h.full {
		return none
	}
	offset := h.image.allocate(length)
	if h.bytes()+h.growth() > h.limit {
		h.full = true
		return none
	}
	h.image.grow()
	number := h.newNumber()
	h.objects[number] = object{start: k.start, arrayEnd: k.arrayEnd, offset: offset, length: length, kind: k.kind, step: none}
	h.details[number] = objectDetail{}
	h.live[number>>6] |= 1 << (number & 63)
	h.byKey.add(k.hash(), number)
	if k.kind.class() == sliceClass {
		h.byStart.add(startKey(k.start, k.kind).hash(), number)
	}
	if k.kind.class() == looseClass {
		h.countLoose(k.arrayEnd, 1)
	}
	return number
}

func (h *heap) newNumber() int32 {
	if last := len(h.freeObjects) - 1; last >= 0 {
		number := h.freeObjects[last]
		h.freeObjects = h.freeObjects[:last]
		return number
	}
	if len(h.objects)%64 == 0 {
		h.live = append(h.live, 0)
		h.reached = append(h.reached, 0)
	}
	h.objects = append(h.objects, object{})
	h.details = append(h.details, objectDetail{})
	return int32(len(h.objects) - 1)
}

// retire keeps an object from being found again. Its bytes stay for the references that have reached it already.
func (h *heap) retire(number int32) {
	if number == none || h.objects[number].kind == noKind {
		return
	}
	o := &h.objects[number]
	h.byKey.remove(o.key().hash(), number)
	if o.kind.class() == sliceClass {
		h.byStart.remove(startKey(o.start, o.kind).hash(), number)
	}
	if o.kind.class() == looseClass {
		h.countLoose(o.arrayEnd, -1)
	}
	o.kind = noKind
	h.unsettled = h.unsettled || h.isReached(number)
}

// finish frees the objects that were not reached at this moment. It starts with the last, so that they are used again
// in ascending order, and the heap stays roughly in the order of the walk.
func (h *heap) finish(kernels kernel.Set) {
	firstDead := len(h.freeObjects)
	for word, live := range slices.Backward(h.live) {
		for dead := live &^ h.reached[word]; dead != 0; {
			bit := bits.Len64(dead) - 1
			h.freeObjects = append(h.freeObjects, int32(64*word+bit))
			dead &^= 1 << bit
		}
		h.live[word] = h.reached[word]
	}
	for batch := range slices.Chunk(h.freeObjects[firstDead:], prefetchRows) {
		var slots [prefetchRows]uint32
		for i, number := range batch {
			slots[i] = h.objects[number].key().hash() & h.byKey.mask()
		}
		kernels.Prefetch(kernel.ColumnOf(h.byKey.slots), slots[:len(batch)])
		for _, number := range batch {
			h.retire(number)
			h.image.release(h.objects[number].offset, h.objects[number].length)
		}
	}
	h.recordedBytes = h.image.end
}
