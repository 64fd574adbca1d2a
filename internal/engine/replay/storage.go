package replay

// This is the world as an ecs.Storage. Its columns hold recorded values, which are Go's own only
// where a type has no references; so it names none of the world's Go types.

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

func (w *world) Entity(table, row int) ecs.Handle { return w.entities(table)[row] }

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
	mask, relations := &w.state.Tables[table].Mask, &w.defined.Schemas[w.state.Schema].Relations
	at := int(w.firstTarget[table]) + bits.OnesCount64(mask[id/64]&relations[id/64]&(1<<(id%64)-1))
	for word := range id / 64 {
		at += bits.OnesCount64(mask[word] & relations[word])
	}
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
	return ecs.Column{Base: w.track(track).byTable[at.table], Stride: stride}.At(int(at.row))
}

// positions is the world, with the positions that a function gave in place of any component.
type positions struct{ *world }

func (p positions) Column(table int, _ ecs.ID) unsafe.Pointer {
	return p.track(tape.PositionTrack).byTable[table]
}

func (p positions) Get(entity ecs.Handle, id ecs.ID) unsafe.Pointer {
	return p.get(entity, id, tape.PositionTrack, tape.PositionBytes)
}

// locator finds an entity's row by its index. A location counts only if the entity is found there.
type locator struct {
	once
	dense  []location
	sparse map[uint32]location // the indices past those
}

// location counts rows from 1 inside a locator, where the zero location is none.
type location struct{ table, row uint32 }

var errSameIndex = fmt.Errorf("%w: an entity is zero, or has the index of another", tape.ErrDamaged)

func (w *world) locate(entity ecs.Handle) (at location, alive bool) {
	l := &w.locator
	if !l.isDone(w.moment) {
		if w.sparse {
			if found, ok := w.scanFor(entity); ok {
				return found.location, found.alive
			}
		}
		w.listLocations()
	}
	if index, _ := w.Split(entity); uint(index) < uint(len(l.dense)) {
		at = l.dense[index]
	} else {
		at = l.sparse[index]
	}
	return location{at.table, at.row - 1}, at.row > 0 && w.Entity(int(at.table), int(at.row-1)) == entity
}

func (w *world) listLocations() {
	l := &w.locator
	l.do(w.moment, func(int64) {
		size := 2*w.snapshot.Entities + kernel.BlockRows
		l.dense, l.sparse = slices.Grow(l.dense[:0], size)[:size], nil
		dense, world := l.dense, w.defined.World
		clear(dense)
		for table := range w.state.Tables {
			for row, entity := range w.entities(table) {
				var taken location
				if index, _ := world.Split(entity); uint(index) < uint(len(dense)) {
					taken, dense[index] = dense[index], location{uint32(table), uint32(row + 1)}
				} else {
					if l.sparse == nil {
						l.sparse = map[uint32]location{}
					}
					taken, l.sparse[index] = l.sparse[index], location{uint32(table), uint32(row + 1)}
				}
				if taken.row > 0 || entity == 0 {
					w.fail(errSameIndex)
				}
			}
		}
	})
}
