package writes

import (
	"sort"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// This file compares what slices, pointers and interfaces lead to.

// longList is the length from which a list that several references lead to is compared only once.
const longList = 64

// list is the elements of a list, the entries of a map, or the one value behind a pointer.
type list struct {
	first  ecs.Column
	length int
}

func (l list) orNone() list {
	if !l.first.Present() {
		return list{}
	}
	return l
}

// at returns an element, which is absent past the end.
func (l list) at(i, size int) ecs.Column {
	if i >= l.length {
		return ecs.Column{}
	}
	return kernel.Field(l.first, uintptr(i*size))
}

// target is what a reference leads to.
type target struct {
	list
	offset uint64
}

// A visit has a length because slices of one array may start at the same offset.
type visit struct {
	offset uint64
	length int
	side   int
}

type queued struct {
	position
	// One of these is set: the reference, or the shape of a value in an interface.
	part    *part
	shape   *shape
	was, is target
}

// dirtyWithin returns the changed spans of the heap that overlap some bytes.
func (r *Reader) dirtyWithin(offset uint64, size int) []tape.Span {
	start := int(offset)
	if len(r.dirty) == 0 || start >= r.dirty[len(r.dirty)-1].End || start+size <= r.dirty[0].Start {
		return nil
	}
	rest := r.dirty[sort.Search(len(r.dirty), func(i int) bool { return r.dirty[i].End > start }):]
	count := 0
	for count < len(rest) && rest[count].Start < start+size {
		count++
	}
	return rest[:count]
}

func (r *Reader) follow(p *part, at ecs.Column, side int) (t target) {
	if at.Present() {
		reference := p.typ.At(at, 0)
		t.first, t.length = r.heaps[side].Follow(reference)
		t.offset = r.heaps[side].Offset(reference)
	}
	return t
}

// bytesAt returns how much of the heap a target takes.
func (p *part) bytesAt(t target) int {
	if p.class != mapPart {
		return t.length * int(p.typ.Elem.StoredSize())
	}
	_, entrySize := p.typ.EntryLayout()
	return types.MapCountBytes + t.length*int(entrySize)
}

// storageOf returns the value of a target's Storage site. What has no bytes is shared with no harm.
func (p *part) storageOf(t target) Value {
	if t.offset == 0 || p.bytesAt(t) == 0 {
		return 0
	}
	return Value(t.offset)
}

func (r *Reader) compareReference(p *part, wasAt, isAt ecs.Column) {
	is := r.follow(p, isAt, after)
	isPlain := r.leadsToPlain(p)
	isUnmoved := sameBytes(wasAt, isAt, p.end-p.offset)
	if isUnmoved && (len(r.dirty) == 0 || isPlain && len(r.dirtyWithin(is.offset, p.bytesAt(is))) == 0) {
		return
	}
	was := r.follow(p, wasAt, before)
	r.compareValues(p.site, Number(float64(was.length)), Number(float64(is.length)), wasAt, isAt)
	r.compareValues(p.storage, p.storageOf(was), p.storageOf(is), wasAt, isAt)
	mayBeShared := p.class == pointerPart || p.typ.Unbounded || max(was.length, is.length) > longList
	switch {
	case was.length+is.length == 0 || mayBeShared && !r.isFirstVisit(was, is):
	case p.typ.Unbounded:
		r.enqueue(queued{part: p, was: was, is: is})
	default:
		r.compareTargets(p, was, is)
	}
}

func (r *Reader) isFirstVisit(was, is target) bool {
	v := visit{is.offset, is.length, after}
	if is.length == 0 {
		v = visit{was.offset, was.length, before}
	}
	if r.visited == nil || len(r.visited) > 1<<22 {
		r.visited = map[visit]uint32{}
	}
	if r.visited[v] == r.steps {
		return false
	}
	r.visited[v] = r.steps
	return true
}

func (r *Reader) enqueue(q queued) {
	q.position = r.position
	q.place = r.placeHere()
	r.queue = append(r.queue, q)
}

// finish compares what is queued.
func (r *Reader) finish() {
	for i := 0; i < len(r.queue); i++ {
		q := r.queue[i]
		r.position = q.position
		if q.part != nil {
			r.compareTargets(q.part, q.was, q.is)
		} else {
			r.compareShape(q.shape, q.was.first, q.is.first)
		}
	}
	r.queue = r.queue[:0]
}

func (r *Reader) compareTargets(p *part, was, is target) {
	switch {
	case p.class == mapPart:
		r.compareMaps(p, was, is)
	case was.offset == is.offset && was.length == is.length && r.leadsToPlain(p):
		r.compareDirtyElements(p, was, is)
	default:
		r.compareLists(p, was.list, is.list)
	}
}

// enter adds a step to the trail. Call leave afterwards.
func (r *Reader) enter(p *part) { r.trail = append(r.trail, place{part: p}) }

func (r *Reader) leave() { r.trail = r.trail[:len(r.trail)-1] }

// moveToElement changes the last step of the trail.
func (r *Reader) moveToElement(index int) *place {
	last := &r.trail[len(r.trail)-1]
	if last.index != index {
		last.index = index
		last.id = 0
	}
	return last
}

// compareDirtyElements compares a list that has stayed where it was, and has no references.
func (r *Reader) compareDirtyElements(p *part, was, is target) {
	inner := r.inside(p, p.typ.Elem)
	cursor := partCursor{shape: inner, rows: is.length}
	r.enter(p)
	for _, span := range r.dirtyWithin(is.offset, p.bytesAt(is)) {
		span = tape.Span{Start: span.Start - int(is.offset), End: span.End - int(is.offset)}
		for changed := cursor.advance(span); changed != nil; changed = cursor.advance(span) {
			r.moveToElement(cursor.row)
			r.comparePart(changed, was.at(cursor.row, inner.size), is.at(cursor.row, inner.size))
		}
	}
	r.leave()
}

// compareLists pairs elements by their index. If the length has changed, it pairs those that are equal at either
// end, and the rest vanish or appear.
func (r *Reader) compareLists(p *part, was, is list) {
	inner := r.inside(p, p.typ.Elem)
	size := inner.size
	if len(inner.parts) == 0 {
		return
	}
	head := is.length
	tail := 0
	if was.length != is.length {
		head, tail = equalEnds(was, is, size)
	}
	r.enter(p)
	compare := func(index int, wasAt, isAt ecs.Column) {
		if len(r.referencesOf(inner)) > 0 || !sameBytes(wasAt, isAt, size) {
			r.moveToElement(index)
			r.compareShape(inner, wasAt, isAt)
		}
	}
	for i := range head {
		compare(i, was.at(i, size), is.at(i, size))
	}
	for i := head; i < was.length-tail; i++ {
		compare(i, was.at(i, size), ecs.Column{})
	}
	for i := head; i < is.length-tail; i++ {
		compare(i, ecs.Column{}, is.at(i, size))
	}
	for i := tail; i > 0; i-- {
		compare(is.length-i, was.at(was.length-i, size), is.at(is.length-i, size))
	}
	r.leave()
}

// equalEnds returns how many elements two lists have in common at their start, and then at their end.
func equalEnds(a, b list, size int) (head, tail int) {
	shorter := min(a.length, b.length)
	for head < shorter && sameBytes(a.at(head, size), b.at(head, size), size) {
		head++
	}
	for head+tail < shorter && sameBytes(a.at(a.length-1-tail, size), b.at(b.length-1-tail, size), size) {
		tail++
	}
	return head, tail
}

func (r *Reader) compareInterfaces(p *part, wasAt, isAt ecs.Column) {
	var was, is types.Value
	if wasAt.Present() {
		was = r.heaps[before].Held(p.typ.At(wasAt, 0))
	}
	if isAt.Present() {
		is = r.heaps[after].Held(p.typ.At(isAt, 0))
	}
	if was.Type != is.Type || wasAt.Present() != isAt.Present() {
		r.compareValues(p.site, nameOfType(was), nameOfType(is), wasAt, isAt)
	}
	r.enter(p)
	if was.Exists() && was.Type != is.Type {
		r.compareHeld(p, was.Type, r.heldTarget(p, wasAt, was, before), target{})
		was = types.Value{}
	}
	if is.Exists() {
		r.compareHeld(p, is.Type, r.heldTarget(p, wasAt, was, before), r.heldTarget(p, isAt, is, after))
	}
	r.leave()
}

// heldTarget returns the value in an interface as a target. Its offset is 0 if the interface itself has room for it.
func (r *Reader) heldTarget(p *part, at ecs.Column, held types.Value, side int) target {
	if !held.Exists() {
		return target{}
	}
	return target{list{held.Column(), 1}, r.heaps[side].HeldOffset(p.typ.At(at, 0))}
}

func (r *Reader) compareHeld(p *part, t *types.Type, was, is target) {
	inner := r.inside(p, t)
	if !t.Unbounded || was.offset|is.offset == 0 {
		r.compareShape(inner, was.first, is.first)
	} else if r.isFirstVisit(was, is) {
		r.enqueue(queued{shape: inner, was: was, is: is})
	}
}

func nameOfType(v types.Value) Value {
	if !v.Exists() {
		return 0
	}
	return Value(compare.HashText([]byte(v.Type.Text)))
}

// A partCursor goes through the parts that some spans touch, in the elements of a list. It gives each part once.
type partCursor struct {
	shape *shape
	rows  int
	// next is the first byte that has not been passed, and row is that of the last part.
	next, row int
}

// advance returns the next part that overlaps a span, or nil.
func (c *partCursor) advance(span tape.Span) *part {
	s := c.shape
	for at := max(span.Start, c.next); at < span.End && s.size > 0; at = (c.row + 1) * s.size {
		offset := at - c.row*s.size
		if offset >= 2*s.size || offset < 0 {
			c.row = at / s.size
			offset = at - c.row*s.size
		} else if offset >= s.size {
			c.row++
			offset -= s.size
		}
		if c.row >= c.rows {
			return nil
		}
		var i int
		if s.partAt != nil {
			i = int(s.partAt[offset])
		} else {
			i = s.searchPart(offset)
		}
		if i < len(s.parts) {
			p := &s.parts[i]
			if c.row*s.size+p.offset >= span.End {
				return nil
			}
			c.next = c.row*s.size + p.end
			return p
		}
	}
	return nil
}
