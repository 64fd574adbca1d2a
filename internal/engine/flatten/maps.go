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

// fewEntries is the most for which comparing every key is quicker than building a hash table.
const fewEntries = 12

// mapScratch is the memory for copying one map.
type mapScratch struct {
	digests   []uint64 // of the old entries' keys, by place
	places    index    // by digest, if isIndexed
	isIndexed bool
	states    []placeState
	added     []byte // the entries that have no place yet
	order     []int32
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
	return s.places.bytes() + int64(8*cap(s.digests)+cap(s.states)+cap(s.added)+4*cap(s.order))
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

// digestOf returns a recorded key itself if it is one word, and otherwise its hash. A collision is harmless: an entry
// is always stored with its key, so at worst it moves to another place.
func digestOf(key []byte) uint64 {
	if len(key) == 8 {
		return order.Uint64(key)
	}
	return maphash.Bytes(keySeed, key)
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
		place := s.find(digestOf(key))
		if place == none || s.states[place] != vacant {
			s.added = append(s.added, entry...)
			// Which of two equal keys has the place is chance, until the next walk finds them ambiguous.
			f.heap.unsettled = f.heap.unsettled || place != none && s.states[place] == taken
			continue
		}
		s.states[place] = taken
		recorded.store(place, entry)
	}
	if len(s.added) > 0 {
		s.placeAdded(&recorded)
	}

	var header [types.MapCountBytes]byte
	order.PutUint64(header[:], uint64(count))
	f.heap.image.store(offset, header[:])
}

// indexPlaces lists the old entries by their keys. It leaves out those past the new count, so that they move into holes.
func (s *mapScratch) indexPlaces(recorded *entries, oldCount, count int) {
	s.states = slices.Grow(s.states[:0], count)[:count]
	clear(s.states)
	kept := min(count, oldCount)
	s.digests = s.digests[:0]
	s.isIndexed = kept > fewEntries
	if s.isIndexed {
		s.places.reset(kept)
	}
	for place := range int32(kept) {
		digest := digestOf(recorded.key(place))
		earlier := s.find(digest)
		s.digests = append(s.digests, digest)
		if earlier != none {
			s.states[earlier] = ambiguous
		} else if s.isIndexed {
			s.places.add(hashOf(digest), place)
		}
	}
}

// find returns the first place whose key has a digest, or none.
func (s *mapScratch) find(digest uint64) int32 {
	if s.isIndexed {
		return s.places.find(hashOf(digest), func(place int32) bool { return s.digests[place] == digest })
	}
	// Keys come in random order, so a loop that stopped at the match would be mispredicted.
	found := int32(none)
	for place := len(s.digests) - 1; place >= 0; place-- {
		if s.digests[place] == digest {
			found = int32(place)
		}
	}
	return found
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
