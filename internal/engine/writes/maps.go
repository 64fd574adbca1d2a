package writes

import (
	"reflect"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// This file compares maps. Their entries are in no order, but the recorder leaves each where it was, if it can. So
// most entries are paired by their index, and only the rest need a hash table.

// mapComparison is the state of one call of compareMaps.
type mapComparison struct {
	*Reader
	part       *part
	key        part
	values     *shape
	was, is    list
	entryBytes int
	valueAt    int
	compared   int
	*mapScratch
}

// mapScratch is memory that comparisons reuse.
type mapScratch struct {
	// displaced has the indices at which the two maps have different keys, or only one has an entry.
	displaced []int
	// unpaired has the displaced entries from before the step, by the hash of their key.
	unpaired map[Value]ecs.Column
}

// scratchForMap returns the scratch for the current depth, since the values of a map may have maps too.
func (r *Reader) scratchForMap() *mapScratch {
	const maxCleared = 1 << 10 // clearing a map takes as long as it has ever been large
	for len(r.mapScratches) <= len(r.trail) {
		r.mapScratches = append(r.mapScratches, &mapScratch{unpaired: map[Value]ecs.Column{}})
	}
	scratch := r.mapScratches[len(r.trail)]
	if len(scratch.displaced) > maxCleared {
		scratch.unpaired = map[Value]ecs.Column{}
	}
	clear(scratch.unpaired)
	scratch.displaced = scratch.displaced[:0]
	return scratch
}

// compareMaps pairs entries by their key.
func (r *Reader) compareMaps(p *part, was, is target) {
	valueAt, entryBytes := p.typ.EntryLayout()
	m := mapComparison{
		Reader: r, part: p, values: r.inside(p, p.typ.Elem), was: was.list, is: is.list,
		entryBytes: int(entryBytes), valueAt: int(min(valueAt, entryBytes-1)), mapScratch: r.scratchForMap(),
	}
	m.key = part{typ: p.typ.Key, end: int(p.typ.Key.Size), class: bytesPart}
	if m.key.typ.Kind == reflect.String {
		m.key.class = textPart
	}
	r.enter(p)
	common := min(was.length, is.length)
	if was.offset == is.offset && r.leadsToPlain(p) {
		m.compareDirty(int(is.offset)+types.MapCountBytes, common)
	} else {
		for i := range common {
			m.compareAt(i)
		}
	}
	for i := common; i < max(was.length, is.length); i++ {
		m.displaced = append(m.displaced, i)
	}
	m.compareDisplaced()
	r.leave()
}

// compareDirty compares those of the first count entries that the step has changed, given the offset of the first.
func (m *mapComparison) compareDirty(offset, count int) {
	if count == 0 {
		return
	}
	next := 0
	for _, span := range m.dirtyWithin(uint64(offset), count*m.entryBytes) {
		next = max(next, (span.Start-offset)/m.entryBytes)
		for ; next < count && offset+next*m.entryBytes < span.End; next++ {
			m.compareAt(next)
		}
	}
}

// compareAt compares the entries at an index that both maps have, unless their keys differ.
func (m *mapComparison) compareAt(i int) {
	was := m.was.at(i, m.entryBytes)
	is := m.is.at(i, m.entryBytes)
	if sameBytes(was, is, m.key.end) && !m.isRewritten(&m.key, is) {
		m.compareEntries(was, is)
	} else {
		m.displaced = append(m.displaced, i)
	}
}

func (m *mapComparison) compareDisplaced() {
	if len(m.displaced) == 0 {
		return
	}
	unpaired := m.unpaired
	for _, i := range m.displaced {
		was := m.was.at(i, m.entryBytes)
		if !was.Present() {
			break
		}
		key := m.hash(&m.key, was, before)
		if unpaired[key].Present() { // several keys may be NaN
			m.compareEntries(was, ecs.Column{})
		} else {
			unpaired[key] = was
		}
	}
	for _, i := range m.displaced {
		if is := m.is.at(i, m.entryBytes); is.Present() {
			key := m.hash(&m.key, is, after)
			m.compareEntries(unpaired[key], is)
			delete(unpaired, key)
		}
	}
	if len(unpaired) == 0 {
		return
	}
	for _, i := range m.displaced {
		if was := m.was.at(i, m.entryBytes); was.Present() && unpaired[m.hash(&m.key, was, before)] == was {
			m.compareEntries(was, ecs.Column{})
		}
	}
}

// compareEntries compares the values of two entries, either of which may be absent.
func (m *mapComparison) compareEntries(was, is ecs.Column) {
	if m.part.keys != nil && was.Present() != is.Present() {
		m.noteKey(was, is)
	}
	m.compared++
	at := m.moveToElement(m.compared)
	at.key = is
	at.side = after
	if !is.Present() {
		at.key = was
		at.side = before
	}
	value := part{offset: m.valueAt}
	m.compareShape(m.values, value.in(was), value.in(is))
}

// noteKey notes the entities in the key of an entry that appears or vanishes. Their place is that of the map.
func (m *mapComparison) noteKey(was, is ecs.Column) {
	entry := is
	if !is.Present() {
		entry = was
	}
	m.leave()
	for _, p := range m.key.typ.Parts {
		if isEntity(p) {
			entity := Value(kernel.Load(kernel.Field(entry, p.Offset), 0, p.Type.Size))
			m.compareValues(m.part.keys, entity, entity, was, is)
		}
	}
	m.enter(m.part)
}
