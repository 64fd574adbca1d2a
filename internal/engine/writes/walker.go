package writes

import (
	"bytes"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/compare"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// This file compares two versions of a value, was and is. Either may be absent.

// walker knows where in the world the comparison is. Most of what it passes has not changed, so it makes a subject
// and places only when it meets a change.
type walker struct {
	position
	// trail leads from the place of the position to the value that is being compared.
	trail []place

	// steps counts the steps, so that what belongs to an earlier one need not be cleared.
	steps uint32
	dirty []tape.Span // the bytes of the heap that the step has changed
	// followsTexts says that some of those are in texts; see texts.go.
	followsTexts bool
	texts        textWords
	// visited has the last step in which a target in the heap was compared, so that shared data is compared once.
	visited map[visit]uint32
	// queue has the references that may lead back to themselves. They are followed last and breadth first, so
	// that shared data belongs to the shortest path.
	queue []queued
	// mapScratches is indexed by the length of the trail.
	mapScratches []*mapScratch
}

// position is an entity or the world, and a place in it.
type position struct {
	row     Row
	subject int32 // negative until the entity in the row has one
	place   int32
}

// A place is one step into a list or a reference.
type place struct {
	parent int32
	id     int32 // in a trail: its index in the step's places, or 0 until it has one
	part   *part
	index  int
	key    ecs.Column // of a map
	side   int        // that has the key
}

func (r *Reader) moveToSubject(subject int32) { r.position = position{subject: subject} }

// moveToRow reports false for a row whose entity has moved, since that is compared as a whole.
func (r *Reader) moveToRow(table, row int) bool {
	r.position = position{row: Row{int32(table), int32(row)}, subject: -1}
	if known := r.pairing.subjectOf[r.pairing.firstRows[table]+row]; known.step == r.pairing.steps {
		r.subject = known.subject
		return known.subject >= r.step.Moved
	}
	return true
}

// here returns a write at the current position.
func (r *Reader) here(was, is Value) Write {
	if r.subject < 0 {
		r.subject = r.subjectIn(r.row)
	}
	return Write{Subject: r.subject, place: r.placeHere(), Old: was, New: is}
}

func (r *Reader) subjectIn(at Row) int32 {
	known := &r.pairing.subjectOf[r.pairing.NumberOf(at)]
	if known.step != r.pairing.steps {
		handle := r.pair.After.Entities(int(at.Table))[at.Row]
		earlier := Row{r.pairing.counterparts[at.Table], at.Row}
		*known = rowSubject{r.pairing.steps, r.addSubject(Subject{Handle: handle, Before: earlier, After: at})}
	}
	return known.subject
}

func (r *Reader) placeHere() int32 {
	id := r.place
	for i := range r.trail {
		p := &r.trail[i]
		if p.id == 0 {
			p.parent = id
			p.id = int32(len(r.step.places))
			r.step.places = append(r.step.places, *p)
		}
		id = p.id
	}
	return id
}

// compareValues notes a value that is written, appears or vanishes. The columns only say which sides exist.
func (r *Reader) compareValues(site *Site, old, current Value, was, is ecs.Column) {
	if was.Present() && is.Present() && old == current || site == nil {
		return
	}
	c := r.listedChanges(site)
	switch {
	case !was.Present():
		c.Appeared = append(c.Appeared, r.here(0, current))
	case !is.Present():
		c.Vanished = append(c.Vanished, r.here(old, 0))
	default:
		c.Written = append(c.Written, r.here(old, current))
	}
}

func (r *Reader) compareRoot(rt *root, was, is ecs.Column) {
	if !was.Present() && !is.Present() {
		return
	}
	r.compareValues(rt.presence, Number(1), Number(1), was, is)
	r.compareShape(rt.shape, was, is)
}

func (r *Reader) compareShape(s *shape, was, is ecs.Column) {
	for i := range s.parts {
		r.comparePart(&s.parts[i], was, is)
	}
}

// comparePart compares one part of the values that start at was and is.
func (r *Reader) comparePart(p *part, was, is ecs.Column) {
	was = p.in(was)
	is = p.in(is)
	switch p.class {
	case numberPart, linkPart:
		r.compareValues(p.site, p.word(was), p.word(is), was, is)
	case textPart, bytesPart:
		if !sameBytes(was, is, p.end-p.offset) || r.isRewritten(p, is) {
			r.compareValues(p.site, r.hash(p, was, before), r.hash(p, is, after), was, is)
		}
	case arrayPart:
		r.compareLists(p, list{was, p.typ.Len}.orNone(), list{is, p.typ.Len}.orNone())
	case interfacePart:
		r.compareInterfaces(p, was, is)
	default:
		r.compareReference(p, was, is)
	}
}

// in returns the part of a value, which may be absent.
func (p *part) in(value ecs.Column) ecs.Column {
	if !value.Present() {
		return value
	}
	return kernel.Field(value, uintptr(p.offset))
}

// word returns a number or a link, or 0 if it is absent.
func (p *part) word(at ecs.Column) Value {
	if !at.Present() {
		return 0
	}
	bits := kernel.Load(at, 0, p.format.Size)
	if p.class == linkPart {
		return Value(bits)
	}
	return Number(p.format.Float(bits))
}

func sameBytes(was, is ecs.Column, size int) bool {
	return was.Present() && is.Present() &&
		bytes.Equal(kernel.Bytes(was, 0, uintptr(size)), kernel.Bytes(is, 0, uintptr(size)))
}

func (r *Reader) hash(p *part, at ecs.Column, side int) Value {
	if !at.Present() {
		return 0
	}
	length := p.end - p.offset
	if p.class == textPart {
		at, length = r.followText(p, at, side)
	}
	if length == 0 {
		return 0
	}
	return Value(compare.HashText(kernel.Bytes(at, 0, uintptr(length))))
}
