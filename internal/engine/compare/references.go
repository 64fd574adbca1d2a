package compare

// This file lists the references in a world that may lead to a pointer or a map, and finds those whose targets are
// reached more than once.

import (
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// A place is the memory that a reference leads to. Unlike a [types.Target], it does not depend on what is excluded
// from the type. The address is only a number, and is never read through.
type place struct{ address, size uintptr }

// placeOf returns the target of a pointer, a map, a slice or an interface. The size of a map is 0.
func placeOf(reference types.Value) place {
	switch t := reference.Type; t.Kind {
	case reflect.Map:
		return place{address: uintptr(reference.Start().Base)}
	case reflect.Slice:
		return place{uintptr(reference.Start().Base), uintptr(reference.Len()) * t.Elem.Size}
	}
	target := reference.Elem()
	return place{uintptr(target.Column().Base), target.Type.Size}
}

// hasOwner reports whether a value is a pointer or a map that leads to some data.
func hasOwner(v types.Value) bool {
	switch v.Type.Kind {
	case reflect.Pointer:
		return !v.IsNil() && v.Type.Elem.Size > 0 && isRead(v.Type.Elem)
	case reflect.Map:
		return v.Len() > 0
	}
	return false
}

// MayShare reports whether a value of a type may lead to a pointer or a map, and so to data of another owner.
func MayShare(t *types.Type) bool {
	return t.Unbounded || slices.ContainsFunc(t.Parts, partMayShare)
}

func partMayShare(p types.Part) bool {
	switch p.Type.Kind {
	case reflect.Pointer, reflect.Map, reflect.Interface:
		return true
	case reflect.Slice, reflect.Array:
		return MayShare(p.Type.Elem)
	}
	return false
}

// A referenceLister lists the references of one world that may lead to a pointer or a map.
type referenceLister struct {
	*side
	parts map[*types.Type][]types.Part // those that may share
	// lastType and lastParts repeat the latest entry of parts, since a column has one type in every row.
	lastType  *types.Type
	lastParts []types.Part
	found     []types.Value
}

func (l *referenceLister) partsOf(t *types.Type) []types.Part {
	if t == l.lastType {
		return l.lastParts
	}
	parts, known := l.parts[t]
	if !known {
		parts = slices.DeleteFunc(slices.Clone(t.Parts), func(p types.Part) bool { return !partMayShare(p) })
		l.parts[t] = parts
	}
	l.lastType = t
	l.lastParts = parts
	return parts
}

// A root is a part of a resource, or of an entity's component.
type root struct {
	component  *snapshot.Component
	offset     uintptr
	table, row int
}

// eachRoot adds the references of each root to l.found, and then calls visit.
func (l *referenceLister) eachRoot(visit func(root)) {
	s := l.snapshot
	addColumn := func(c *snapshot.Component, column ecs.Column, table, rows int) {
		for _, p := range l.partsOf(l.typeOf(c)) {
			values := kernel.Field(column, p.Offset)
			for row := range rows {
				l.addPart(p.Type.At(values, row))
				visit(root{c, p.Offset, table, row})
			}
		}
	}
	// To ask for a column makes a recording rebuild it, so the type is tested first.
	mayShare := func(c *snapshot.Component) bool { return l.typeOf(c) != nil && len(l.partsOf(l.typeOf(c))) > 0 }
	for _, c := range s.Resources {
		if mayShare(c) && s.Resource(c).Present() {
			addColumn(c, s.Resource(c), 0, 1)
		}
	}
	for table := range s.Tables {
		for id := range s.Tables[table].Mask.All() {
			if c := s.Components[id]; mayShare(c) {
				addColumn(c, s.Column(table, c), table, s.Tables[table].Len)
			}
		}
	}
}

// addValue adds the references that a value holds in its own bytes.
func (l *referenceLister) addValue(v types.Value) {
	for _, p := range l.partsOf(v.Type) {
		l.addPart(v.Part(p))
	}
}

func (l *referenceLister) addPart(v types.Value) {
	switch v.Type.Kind {
	case reflect.Array:
		l.addElements(v)
	case reflect.Interface:
		if v.IsNil() {
			return
		}
		held := l.held(v)
		if fitsWord := held.Type.Size <= v.Type.Size/2; fitsWord {
			l.addValue(held)
		} else if len(l.partsOf(held.Type)) > 0 {
			l.found = append(l.found, v)
		}
	case reflect.Slice:
		if v.Len() > 0 {
			l.found = append(l.found, v)
		}
	default:
		if hasOwner(v) {
			l.found = append(l.found, v)
		}
	}
}

func (l *referenceLister) addElements(list types.Value) {
	for i := range list.Len() {
		l.addValue(list.Index(i))
	}
}

// addTarget adds the references in what a reference leads to.
func (l *referenceLister) addTarget(reference types.Value) {
	switch t := reference.Type; t.Kind {
	case reflect.Pointer:
		l.addValue(reference.Elem())
	case reflect.Interface:
		l.addValue(l.held(reference))
	case reflect.Slice:
		l.addElements(reference)
	default:
		if len(l.partsOf(t.Key))+len(l.partsOf(t.Elem)) == 0 {
			return
		}
		for key, value := range reference.Entries() {
			l.addValue(key.Clone())
			l.addValue(value.Clone())
		}
	}
}

// revisited returns the places that are reached more than once, and all that those lead to. It may also return a few
// places that only lie next to another. Data that is not shared costs it one bit for each word.
func (l *referenceLister) revisited() map[place]*node {
	again := map[place]*node{}
	var reached addressSet
	l.eachRoot(func(root) {
		for len(l.found) > 0 {
			reference := l.found[len(l.found)-1]
			l.found = l.found[:len(l.found)-1]
			at := placeOf(reference)
			if !reached.add(at.address) {
				if again[at] != nil {
					continue
				}
				again[at] = new(node)
			}
			l.addTarget(reference)
		}
	})
	return again
}

// An addressSet has a bit for each word of the pages that it has met. The zero value is empty.
type addressSet struct {
	pages      map[uintptr]*addressPage
	last       *addressPage
	lastNumber uintptr
}

const wordsPerPage = 1 << 13

type addressPage [wordsPerPage / 64]uint64

// add reports whether the address is in a word that is new to the set.
func (s *addressSet) add(address uintptr) bool {
	word := address / kernel.WordBytes
	if number := word / wordsPerPage; s.last == nil || number != s.lastNumber {
		s.last = s.page(number)
		s.lastNumber = number
	}
	bits := &s.last[word%wordsPerPage/64]
	bit := uint64(1) << (word % 64)
	isNew := *bits&bit == 0
	*bits |= bit
	return isNew
}

func (s *addressSet) page(number uintptr) *addressPage {
	if s.pages == nil {
		s.pages = map[uintptr]*addressPage{}
	}
	if s.pages[number] == nil {
		s.pages[number] = new(addressPage)
	}
	return s.pages[number]
}
