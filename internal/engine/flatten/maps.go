package flatten

// This file copies maps. Go iterates over a map in a new order each time, so each entry is put where its key was at the
// last moment. New keys fill the places of the keys that have gone, and then follow at the end.

import (
	"bytes"
	"hash/maphash"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// noEntries is the recorded form of an empty map.
var noEntries [types.MapCountBytes]byte

// mapScratch is the memory for copying one map.
type mapScratch struct {
	places index // of the old entries, by their recorded keys
	states []placeState
	added  []byte // the entries that have no place yet
	order  []int32
}

type placeState uint8

const (
	vacant placeState = iota
	// taken means that the key at a place is still in the map.
	taken
	// ambiguous means that several keys have this recorded form, as NaN has. They all count as added.
	ambiguous
)

func (s *mapScratch) bytes() int64 {
	return s.places.bytes() + int64(cap(s.states)+cap(s.added)+4*cap(s.order))
}

// mapBytes returns the size of a map's recorded form.
func mapBytes(theMap ecs.Column, p *Plan) int64 {
	if p.entries == nil {
		p.entries = types.NewEntryReader(p.Type)
	}
	_, entryBytes := p.Type.EntryLayout()
	return types.MapCountBytes + entryBytes*int64(p.entries.Len(theMap))
}

var keySeed = maphash.MakeSeed()

func hashOfKey(key []byte) uint32 {
	if len(key) == 8 {
		return hashOf(order.Uint64(key))
	}
	return uint32(maphash.Bytes(keySeed, key))
}

// entries is the recorded entries of a map in the heap.
type entries struct {
	image          *image
	offset         int64
	size, keyBytes int
}

func (e *entries) key(place int32) []byte {
	return e.image.data[e.offset+int64(place)*int64(e.size):][:e.keyBytes]
}

func (e *entries) store(place int32, entry []byte) {
	e.image.store(e.offset+int64(place)*int64(e.size), entry)
}

// copyMap brings the recorded form of a map up to date.
func (w *Worker) copyMap(t *target, offset int64) {
	f := w.flattener
	s := &f.mapScratch
	p := t.plan
	valueAt, size := p.Type.EntryLayout()
	recorded := entries{&f.heap.image, offset + types.MapCountBytes, int(size), int(valueAt)}
	count := int((t.size - types.MapCountBytes) / size)
	oldCount := int(order.Uint64(f.heap.image.data[offset:]))

	s.indexPlaces(&recorded, oldCount, count)
	s.added = s.added[:0]

	p.entries.Start(t.data)
	defer p.entries.Stop()
	entry := f.scratch(recorded.size)
	clear(entry)
	key := entry[:valueAt]
	for p.entries.Next() {
		w.copyValues(key[:p.Type.Key.Size], p.entries.Key.Column(), p.key)
		w.copyValues(entry[valueAt:][:p.Type.Elem.Size], p.entries.Value.Column(), p.elem)
		place := s.find(&recorded, key, hashOfKey(key))
		if place == none || s.states[place] != vacant {
			s.added = append(s.added, entry...)
			// Which of two equal keys has the place is chance, until the next walk finds them ambiguous.
			f.heap.unsettled = f.heap.unsettled || place != none && s.states[place] == taken
			continue
		}
		s.states[place] = taken
		recorded.store(place, entry)
	}
	s.placeAdded(&recorded)

	var header [types.MapCountBytes]byte
	order.PutUint64(header[:], uint64(count))
	f.heap.image.store(offset, header[:])
}

// indexPlaces lists the old entries by their keys. It leaves out those past the new count, so that they move into holes.
func (s *mapScratch) indexPlaces(recorded *entries, oldCount, count int) {
	s.states = slices.Grow(s.states[:0], count)[:count]
	clear(s.states)
	s.places.reset(min(count, oldCount))
	for place := range int32(min(count, oldCount)) {
		key := recorded.key(place)
		hash := hashOfKey(key)
		if earlier := s.find(recorded, key, hash); earlier != none {
			s.states[earlier] = ambiguous
		} else {
			s.places.add(hash, place)
		}
	}
}

func (s *mapScratch) find(recorded *entries, key []byte, hash uint32) int32 {
	return s.places.find(hash, func(place int32) bool { return bytes.Equal(recorded.key(place), key) })
}

// placeAdded puts the added entries into the free places. It sorts them, so that a recording does not depend on the
// order of iteration.
func (s *mapScratch) placeAdded(recorded *entries) {
	entry := func(i int32) []byte { return s.added[int(i)*recorded.size:][:recorded.size] }
	s.order = s.order[:0]
	for i := range int32(len(s.added) / recorded.size) {
		s.order = append(s.order, i)
	}
	slices.SortFunc(s.order, func(a, b int32) int { return bytes.Compare(entry(a), entry(b)) })
	place := int32(0)
	for _, i := range s.order {
		for s.states[place] == taken {
			place++
		}
		recorded.store(place, entry(i))
		place++
	}
}
