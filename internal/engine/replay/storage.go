package replay

// This file implements ecs.Storage for a replayed world. The columns hold recorded values, which match
// Go's own representation only for types without references. So the storage reports no Go types for
// its components and resources.

import (
	"fmt"
	"math/bits"
	"reflect"
	"slices"
	"unsafe"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

func (w *world) Components() []ecs.Component { return nil }
func (w *world) Resources() []reflect.Type   { return nil }
func (w *world) HandleType() reflect.Type    { return reflect.TypeFor[ecs.Handle]() }

func (w *world) Tables(dst []ecs.Table) []ecs.Table { return append(dst, w.snapshot.Tables...) }

func (w *world) Column(table int, id ecs.ID) unsafe.Pointer {
	return w.track(tape.ComponentTrack(id)).byTable[table]
}

func (w *world) Resource(id int) unsafe.Pointer {
	if !w.state.Resources.Has(ecs.ID(id)) {
		return nil
	}
	return w.track(tape.ResourceTrack(ecs.ID(id))).byTable[0]
}

func (w *world) entities(table int) []ecs.Handle {
	return unsafe.Slice((*ecs.Handle)(w.track(tape.EntityTrack).byTable[table]), w.state.Tables[table].Len)
}

// EntityColumn implements [ecs.EntityColumns].
func (w *world) EntityColumn(table int) []ecs.Handle { return w.entities(table) }

func (w *world) Entity(table, row int) ecs.Handle {
	if w.sparse && !w.tracks[tape.EntityTrack].isDone(w.moment) {
		if entity, ok := w.peekEntity(table, row); ok {
			return entity
		}
	}
	return w.entities(table)[row]
}

func (w *world) Entities(table, start int, dst []ecs.Handle) { copy(dst, w.entities(table)[start:]) }

func (w *world) Indices(table, start int, dst []uint32) {
	for i, entity := range w.entities(table)[start:][:len(dst)] {
		dst[i], _ = w.Split(entity)
	}
}

func (w *world) IndicesAt(table int, rows, dst []uint32) {
	entities := w.entities(table)
	for i, row := range rows {
		dst[i], _ = w.Split(entities[row])
	}
}

func (w *world) Split(entity ecs.Handle) (index, generation uint32) {
	return w.defined.World.Split(entity)
}

func (w *world) Target(table int, id ecs.ID) ecs.Handle {
	// A table's targets are ordered by ID, so count the table's relations that have a lower ID.
	mask := &w.state.Tables[table].Mask
	relations := &w.defined.Schemas[w.state.Schema].Relations
	lastWord := id / 64
	lowerBits := uint64(1)<<(id%64) - 1
	at := int(w.firstTarget[table])
	for word := range lastWord {
		at += bits.OnesCount64(mask[word] & relations[word])
	}
	at += bits.OnesCount64(mask[lastWord] & relations[lastWord] & lowerBits)
	return w.state.Targets[at]
}

func (w *world) TargetOf(entity ecs.Handle, id ecs.ID) ecs.Handle {
	at, _ := w.locate(entity)
	return w.Target(int(at.table), id)
}

func (w *world) Alive(entity ecs.Handle) bool {
	_, alive := w.locate(entity)
	return alive
}

func (w *world) Get(entity ecs.Handle, id ecs.ID) unsafe.Pointer {
	return w.get(entity, id, tape.ComponentTrack(id), w.schema.Components[id].Type.StoredSize())
}

// get returns an entity's row in a track, or nil if the entity is dead or lacks the component id.
func (w *world) get(entity ecs.Handle, id ecs.ID, track tape.Track, stride uintptr) unsafe.Pointer {
	at, alive := w.locate(entity)
	if !alive || !w.state.Tables[at.table].Mask.Has(id) {
		return nil
	}
	if w.sparse && !w.tracks[track].isDone(w.moment) {
		if value := w.peek(track, at, stride); value != nil {
			return kernel.ColumnOf(value).Base
		}
	}
	column := ecs.Column{Base: w.track(track).byTable[at.table], Stride: stride}
	return column.At(int(at.row))
}

// positions is a world's storage in which every component reads as the recorded result of the position
// function.
type positions struct{ *world }

func (p positions) Column(table int, _ ecs.ID) unsafe.Pointer {
	return p.track(tape.PositionTrack).byTable[table]
}

func (p positions) Get(entity ecs.Handle, id ecs.ID) unsafe.Pointer {
	return p.get(entity, id, tape.PositionTrack, tape.PositionBytes)
}

// locator maps an entity's index to its location. The index ignores the generation, so a location is
// only valid if the entity itself is found there.
type locator struct {
	oncePerMoment
	dense    []location
	overflow map[uint32]location // for the indices past the end of dense
}

// location is a row of a table. Inside a locator, rows count from 1, and the zero location means none.
type location struct{ table, row uint32 }

var errSameIndex = fmt.Errorf("%w: an entity is zero, or has the index of another", tape.ErrDamaged)

// locate returns an entity's location, and reports whether the entity is alive.
func (w *world) locate(entity ecs.Handle) (location, bool) {
	l := &w.locator
	if !l.isDone(w.moment) {
		if w.sparse {
			if found, ok := w.scanFor(entity); ok {
				return found.location, found.alive
			}
		}
		w.buildLocator()
	}
	var entry location
	if index, _ := w.Split(entity); uint(index) < uint(len(l.dense)) {
		entry = l.dense[index]
	} else {
		entry = l.overflow[index]
	}
	at := location{entry.table, entry.row - 1}
	return at, entry.row > 0 && w.Entity(int(at.table), int(at.row)) == entity
}

// buildLocator indexes all entities of the current moment.
func (w *world) buildLocator() {
	l := &w.locator
	l.do(w.moment, func(int64) {
		size := 2*w.snapshot.Entities + kernel.BlockRows
		dense := slices.Grow(l.dense[:0], size)[:size]
		clear(dense)
		l.dense = dense
		l.overflow = nil
		world := w.defined.World
		for table := range w.state.Tables {
			for row, entity := range w.entities(table) {
				entry := location{uint32(table), uint32(row + 1)}
				var replaced location
				if index, _ := world.Split(entity); uint(index) < uint(len(dense)) {
					replaced = dense[index]
					dense[index] = entry
				} else {
					if l.overflow == nil {
						l.overflow = map[uint32]location{}
					}
					replaced = l.overflow[index]
					l.overflow[index] = entry
				}
				if replaced.row > 0 || entity == 0 {
					w.fail(errSameIndex)
				}
			}
		}
	})
}
