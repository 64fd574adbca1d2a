// Package snapshot is a world at one tick, as the passes read it.
//
//	Snapshot ─┬─ Tables         listed again for each snapshot
//	          ├─ Basics         position, UID and space, declared or guessed
//	          └─ Schema         types by name, and the declarations resolved against them;
//	                            shared by all snapshots until the world registers a type
//
// A [Source] takes snapshots of a live world. No pass changes a snapshot, and any worker may read it.
// A snapshot copies no component, so it is invalid once the world changes.
//
// Every value is read as a row of an [ecs.Column]. The column is not Present if the value is missing.
// A resource, or a component of a single entity, is a column with the same value in every row.
package snapshot

import (
	"math/bits"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Snapshot is a world at one tick.
type Snapshot struct {
	*Schema
	Basics
	Storage   ecs.Storage
	Tables    []ecs.Table
	TableRuns []TableRun
	// Entities is the number of rows in all tables.
	Entities int
}

// Basics holds the settings that are guessed unless they were declared.
type Basics struct {
	Position *Position // the head of a list; if nil, nothing can be drawn
	UID      *Number   // if nil, entities are identified by their index
	Space    drawq.Space
	Warnings spec.Warnings
}

// TableRun is a range of consecutive tables that have the same components, and differ only in the targets
// of their relations. Passes match categories against runs instead of tables, so that their cost does
// not grow with categories × tables.
type TableRun struct {
	Mask       ecs.Mask
	First, End int
	Rows       int
}

// FindTableRuns sets TableRuns and Entities from the Tables.
func (s *Snapshot) FindTableRuns() {
	s.TableRuns = s.TableRuns[:0]
	s.Entities = 0
	for i := range s.Tables {
		table := &s.Tables[i]
		if i == 0 || table.Mask != s.Tables[i-1].Mask {
			s.TableRuns = append(s.TableRuns, TableRun{Mask: table.Mask, First: i})
		}
		run := &s.TableRuns[len(s.TableRuns)-1]
		run.End = i + 1
		run.Rows += table.Len
		s.Entities += table.Len
	}
}

// Column returns a table's column of a component or a resource.
func (s *Snapshot) Column(table int, c *Component) ecs.Column {
	switch {
	case !c.In(&s.Tables[table].Mask):
		return ecs.Column{}
	case c.Resource:
		return s.Resource(c)
	case c.storage != nil:
		return ecs.Column{Base: c.storage.Column(table, c.ID), Stride: c.stride}
	default:
		return ecs.Column{Base: s.Storage.Column(table, c.ID), Stride: c.stride}
	}
}

// Get returns a component of a live entity, or a resource.
func (s *Snapshot) Get(entity ecs.Handle, c *Component) ecs.Column {
	switch {
	case !c.Registered:
		return ecs.Column{}
	case c.Resource:
		return s.Resource(c)
	case c.storage != nil:
		return ecs.Column{Base: c.storage.Get(entity, c.ID)}
	default:
		return ecs.Column{Base: s.Storage.Get(entity, c.ID)}
	}
}

// GetEach sets dst to the addresses of a component of some entities, which need not be alive or have it. It may
// overwrite the entities.
func (s *Snapshot) GetEach(entities []ecs.Handle, c *Component, dst types.Addresses) {
	bulk, ok := s.Storage.(ecs.BulkGetter)
	if ok && c.Registered && c.storage == nil && bulk.GetEach(entities, c.ID, dst) {
		return
	}
	clear(dst)
	for i, entity := range entities {
		if entity != 0 && s.Storage.Alive(entity) {
			dst.Set(i, c.Type.At(s.Get(entity, c), 0))
		}
	}
}

// Resource returns a registered resource.
func (s *Snapshot) Resource(c *Component) ecs.Column {
	return ecs.Column{Base: s.Storage.Resource(int(c.ID))}
}

// EntityColumn returns a table's entities, or nil if the storage does not keep them in an array.
func (s *Snapshot) EntityColumn(table int) []ecs.Handle {
	if storage, hasColumns := s.Storage.(ecs.EntityColumns); hasColumns {
		return storage.EntityColumn(table)
	}
	return nil
}

// Index returns the index of the entity in a row.
func (s *Snapshot) Index(table, row int) uint32 {
	index, _ := s.Storage.Split(s.Storage.Entity(table, row))
	return index
}

// Holders returns the number of entities that have a component.
func (s *Snapshot) Holders(c *Component) (entities int) {
	for i := range s.TableRuns {
		if c.In(&s.TableRuns[i].Mask) {
			entities += s.TableRuns[i].Rows
		}
	}
	return entities
}

// TableKey returns a hash of a table's components and relation targets. The hash finds the same table
// in the next snapshot.
func (s *Snapshot) TableKey(table int) uint64 {
	key := uint64(1)
	mask := &s.Tables[table].Mask
	for i, word := range mask {
		key = kernel.Mix(key^word, kernel.Golden) + 1
		for relations := word & s.relations[i]; relations != 0; relations &= relations - 1 {
			id := ecs.ID(64*i + bits.TrailingZeros64(relations))
			target := s.Storage.Target(table, id)
			key = kernel.Mix(key^uint64(target), kernel.Golden) + 1
		}
	}
	return key
}

// Signature returns a hash of the names of a table's components. It does not depend on their IDs.
func (s *Snapshot) Signature(table int) (sum uint32) {
	for id := range s.Tables[table].Mask.All() {
		sum += s.Components[id].nameHash
	}
	return sum
}
