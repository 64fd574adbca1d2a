package ecs

import (
	"reflect"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/internal/base/resets"
)

// The casts in this file need an arche.Entity to be 8 bytes, but do not depend on its fields. This
// line stops compiling if the size changes.
var _ = [1]struct{}{}[unsafe.Sizeof(arche.Entity{})-unsafe.Sizeof(Handle(0))]

func toHandle(e arche.Entity) Handle { return *(*Handle)(unsafe.Pointer(&e)) }
func toEntity(h Handle) arche.Entity { return *(*arche.Entity)(unsafe.Pointer(&h)) }

// archeStorage reads an Arche world through its public API.
type archeStorage struct {
	world      *arche.World
	everything arche.Mask // the empty mask, as a filter

	archeTypes
	tables  []archeTable
	layouts []archeLayout // by run of tables with the same mask
	resets  resets.Counter
}

// FromArche returns the storage of an Arche world, which must not be copied afterwards.
func FromArche(world *arche.World) Storage {
	s := &archeStorage{world: world, archeTypes: archeTypes{scratch: arche.NewWorld(1)}}
	s.resets = resets.NewCounter(world, s.inQuery, "locks", "bitPool", "length")
	return s
}

// Resets implements [ResetCounter].
func (s *archeStorage) Resets() int { return s.resets.Count() }

func (s *archeStorage) inQuery(call func()) {
	query := s.world.Query(&s.everything)
	defer query.Close()
	call()
}

func (s *archeStorage) Column(table int, id ID) unsafe.Pointer {
	return s.tables[table].first.Get(s.ids[id])
}

func (s *archeStorage) Entity(table, row int) Handle {
	cursor := s.tables[table].at(row)
	return toHandle(cursor.Entity())
}

func (s *archeStorage) Entities(table, start int, dst []Handle) {
	if len(dst) == 0 {
		return
	}
	cursor := s.tables[table].at(start)
	dst[0] = toHandle(cursor.Entity())
	for i := 1; i < len(dst); i++ {
		cursor.Next()
		dst[i] = toHandle(cursor.Entity())
	}
}

func (s *archeStorage) Indices(table, start int, dst []uint32) {
	if len(dst) == 0 {
		return
	}
	cursor := s.tables[table].at(start)
	dst[0] = cursor.Entity().ID()
	for i := 1; i < len(dst); i++ {
		cursor.Next()
		dst[i] = cursor.Entity().ID()
	}
}

func (s *archeStorage) IndicesAt(table int, rows, dst []uint32) {
	cursor := s.tables[table].first
	cursorRow := uint32(0)
	for i, row := range rows {
		if row > cursorRow {
			cursor.Step(int(row - cursorRow))
		}
		dst[i] = cursor.Entity().ID()
		cursorRow = row
	}
}

func (s *archeStorage) Target(table int, _ ID) Handle { return toHandle(s.tables[table].target) }

// Resource checks the type, because Arche stores whatever it is given under an ID.
func (s *archeStorage) Resource(id int) unsafe.Pointer {
	value := reflect.ValueOf(s.world.Resources().Get(s.resourceIDs[id]))
	if value.Kind() != reflect.Pointer || value.Type().Elem() != s.resources[id] {
		return nil
	}
	return value.UnsafePointer()
}

// Alive recovers from two panics. Arche panics on an index beyond its entity pool, and has no way to
// ask for the pool's size. Arche also reports the next generation of a free slot as alive, but Mask
// then panics, because the slot has no table.
func (s *archeStorage) Alive(entity Handle) (alive bool) {
	e := toEntity(entity)
	if e.IsZero() {
		return false
	}
	defer func() { _ = recover() }()
	if !s.world.Alive(e) {
		return false
	}
	_ = s.world.Mask(e)
	return true
}

func (s *archeStorage) Get(entity Handle, id ID) unsafe.Pointer {
	return s.world.GetUnchecked(toEntity(entity), s.ids[id])
}

// GetEach implements [BulkGetter]. It has a short loop for each of Arche's arrays, so that the cache misses overlap.
// It gives up at the panics that Alive recovers from.
func (s *archeStorage) GetEach(entities []Handle, id ID, dst []unsafe.Pointer) (done bool) {
	defer func() { _ = recover() }()
	world := s.world
	for i, entity := range entities {
		if entity != 0 && !world.Alive(toEntity(entity)) {
			entities[i] = 0
		}
	}
	component := s.ids[id]
	clear(dst)
	for i, entity := range entities {
		if e := toEntity(entity); !e.IsZero() {
			dst[i] = world.GetUnchecked(e, component)
		}
	}
	return true
}

func (s *archeStorage) TargetOf(entity Handle, id ID) Handle {
	return toHandle(s.world.Relations().GetUnchecked(toEntity(entity), s.ids[id]))
}

func (s *archeStorage) Split(entity Handle) (index, generation uint32) {
	e := toEntity(entity)
	return e.ID(), e.Generation()
}

func (s *archeStorage) HandleType() reflect.Type { return reflect.TypeFor[arche.Entity]() }
