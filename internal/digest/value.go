package digest

// This file reads raw memory. It relies on each pointer leading to a value of its layout's type.

import (
	"time"
	"unsafe"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/view"
)

// MaxDepth is how many pointers, slices, maps and interfaces are followed in a row.
const MaxDepth = 8

// The hashes of what has no contents.
const (
	nothing = iota
	something
)

// A reader hashes the values of one world, on one worker.
type reader struct {
	world     *view.World
	rules     *Rules
	directory []listing // may be empty
	// costly holds the hashes that took many steps, so that shared and cyclic data is read once.
	costly map[visit]uint64
	steps  int
}

type visit struct {
	first         unsafe.Pointer
	layout        *layout
	length, depth int
}

// value hashes a value, which is depth steps away from its component.
func (r *reader) value(l *layout, value unsafe.Pointer, depth int) (sum uint64) {
	r.steps += 1 + len(l.terms)
	for i := range l.terms {
		sum += l.terms[i].of(value, l.size)
	}
	for i := range l.parts {
		p := &l.parts[i]
		sum += mix(r.part(p.layout, unsafe.Add(value, p.offset), depth)^p.key, golden)
	}
	return sum
}

func (r *reader) part(l *layout, value unsafe.Pointer, depth int) uint64 {
	switch l.form {
	case handleForm:
		return r.entity(*(*ecs.Handle)(value))
	case stringForm:
		r.steps += len(*(*string)(value)) / (2 * wordBytes)
		return hashText(*(*string)(value))
	case timeForm:
		at := (*time.Time)(value)
		return scramble(uint64(at.Unix())) + uint64(at.Nanosecond())
	case arrayForm:
		return r.list(l.elem, value, l.typ.Len(), depth)
	case sliceForm:
		first, length := field.SliceAt(value)
		return r.beyond(visit{first, l, length, depth})
	case interfaceForm:
		held := field.ValueAt(l.typ, value).Elem()
		if !held.IsValid() {
			return nothing
		}
		inner := r.rules.dynamic(held.Type())
		if depth >= MaxDepth {
			return inner.seed
		}
		return inner.seed + r.value(inner, field.Boxed(held), depth+1)
	}
	target := *(*unsafe.Pointer)(value)
	switch {
	case target == nil:
		return nothing
	case l.form == addressForm:
		return something
	case l.form == mapForm:
		return r.beyond(visit{target, l, field.ValueAt(l.typ, value).Len(), depth})
	}
	return r.beyond(visit{target, l, 1, depth})
}

// beyond hashes what a pointer, a slice or a map leads to.
func (r *reader) beyond(v visit) uint64 {
	const manySteps = 64
	if v.length == 0 || v.depth >= MaxDepth {
		return uint64(v.length)
	}
	if len(r.costly) > 0 {
		if h, known := r.costly[v]; known {
			return h
		}
	}
	before := r.steps
	var h uint64
	if v.layout.form == mapForm {
		h = r.entries(v.layout, v.first, v.depth+1)
	} else {
		h = r.list(v.layout.elem, v.first, v.length, v.depth+1)
	}
	if r.steps-before > manySteps {
		if r.costly == nil {
			r.costly = map[visit]uint64{}
		}
		r.costly[v], r.steps = h, before
	}
	return h
}

func (r *reader) list(elem *layout, first unsafe.Pointer, length, depth int) uint64 {
	if elem.solid {
		size := uintptr(length) * elem.size
		r.steps += int(size / (2 * wordBytes))
		return hashBytes(first, size) + uint64(length)
	}
	h := uint64(length)
	for i := range uintptr(length) {
		h = scramble(h + r.value(elem, unsafe.Add(first, i*elem.size), depth))
	}
	return h
}

// entries hashes a map, given the pointer that a map value is.
func (r *reader) entries(l *layout, table unsafe.Pointer, depth int) (sum uint64) {
	for iter := field.ValueAt(l.typ, unsafe.Pointer(&table)).MapRange(); iter.Next(); {
		key, value := r.value(l.key, field.Boxed(iter.Key()), depth), r.value(l.elem, field.Boxed(iter.Value()), depth)
		sum += scramble(scramble(key) + value)
	}
	return sum
}

// entity hashes a link by the UID at its end. All dead entities are alike.
func (r *reader) entity(handle ecs.Handle) uint64 {
	switch {
	case handle == 0:
		return nothing
	case !r.world.Storage.Alive(handle):
		return something
	}
	return hashUID(r.world.UIDOf(handle))
}

func hashUID(uid drawq.UID) uint64 {
	bits, _ := uid.Uint64()
	return scramble(bits)
}
