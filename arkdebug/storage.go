package arkdebug

import (
	"reflect"
	"unsafe"

	ark "github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/resets"
	"github.com/massdebug/massdebug/internal/engine/loop"
)

// The casts in this file need an ark.Entity to be 8 bytes, but do not depend on its fields. This line
// stops compiling if the size changes.
var _ = [1]struct{}{}[unsafe.Sizeof(ark.Entity{})-unsafe.Sizeof(ecs.Handle(0))]

func toHandle(e ark.Entity) (h ecs.Handle) {
	*(*ark.Entity)(unsafe.Pointer(&h)) = e
	return h
}

func toEntity(h ecs.Handle) ark.Entity { return *(*ark.Entity)(unsafe.Pointer(&h)) }

// storage reads an Ark world through its public API. Ark returns a table's entities as a slice, and
// storage answers each question about a table by asking Ark about the table's first entity.
type storage struct {
	world      *ark.World
	everything *ark.Filter0

	// ids and resourceIDs hold every possible ID, in order. components and resources hold the types of
	// the IDs that are in use.
	ids         []ark.ID
	resourceIDs []ark.ResID
	components  []ecs.Component
	resources   []reflect.Type

	tables  [][]ark.Entity
	masks   []ecs.Mask
	indices indexRange
	bare    bareEntities
	resets  resets.Counter
}

// Storage returns the tables of an Ark world, for one debugger, or nil for a nil world.
func Storage(world *ark.World) ecs.Storage {
	if world == nil {
		return nil
	}
	s := &storage{
		world:       world,
		everything:  ark.NewFilter0(world),
		ids:         everyComponentID(),
		resourceIDs: everyResourceID(),
	}
	s.resets = resets.NewCounter(world, s.inQuery, "storage", "locks", "bitPool", "length")
	return s
}

// Resets implements [ecs.ResetCounter].
func (s *storage) Resets() int { return s.resets.Count() }

func (s *storage) inQuery(call func()) {
	query := s.openQuery()
	defer query.Close()
	call()
}

func (s *storage) Tables(dst []ecs.Table) []ecs.Table {
	query := s.openQuery()
	defer query.Close()
	n := 0
	for ; query.NextTable(); n++ {
		if n == len(s.tables) {
			s.tables = append(s.tables, nil)
			s.masks = append(s.masks, ecs.Mask{})
		}
		// A backing array of entities always belongs to the same table, and a table's components never
		// change. So the cached mask is valid as long as the array is the same.
		entities := query.Entities()
		if unsafe.SliceData(entities) != unsafe.SliceData(s.tables[n]) {
			s.masks[n] = s.maskOf(entities[0])
		}
		s.tables[n] = entities
		dst = append(dst, ecs.Table{Mask: s.masks[n], Len: len(entities)})
	}
	clear(s.tables[n:]) // stale slices would keep the memory of a world that has shrunk alive
	s.indices.reset(s.tables[:n])
	s.bare.reset(s.tables[:n], s.masks)
	return dst
}

// openQuery panics only if the host has left 64 queries open. Ark then panics with its mutex held, so
// the panic must reach the host. If the debugger recovered, the host's next query would deadlock.
func (s *storage) openQuery() ark.Query0 {
	defer func() {
		if value := recover(); value != nil {
			panic(loop.Unsound{Value: value})
		}
	}()
	return s.everything.Query()
}

func (s *storage) maskOf(entity ark.Entity) (mask ecs.Mask) {
	ids := s.world.Unsafe().IDs(entity)
	for i := range ids.Len() {
		mask.Set(ecs.ID(ids.Get(i).Index()))
	}
	return mask
}

func (s *storage) Column(table int, id ecs.ID) unsafe.Pointer {
	return s.world.Unsafe().GetUnchecked(s.tables[table][0], s.ids[id])
}

func (s *storage) Entity(table, row int) ecs.Handle { return toHandle(s.tables[table][row]) }

func (s *storage) Entities(table, start int, dst []ecs.Handle) {
	for i := range dst {
		dst[i] = s.Entity(table, start+i)
	}
}

// EntityColumn implements [ecs.EntityColumns].
func (s *storage) EntityColumn(table int) []ecs.Handle {
	entities := s.tables[table]
	return unsafe.Slice((*ecs.Handle)(unsafe.Pointer(unsafe.SliceData(entities))), len(entities))
}

func (s *storage) Indices(table, start int, dst []uint32) {
	for i, entity := range s.tables[table][start:][:len(dst)] {
		dst[i] = entity.ID()
	}
}

func (s *storage) IndicesAt(table int, rows, dst []uint32) {
	entities := s.tables[table]
	for i, row := range rows {
		dst[i] = entities[row].ID()
	}
}

func (s *storage) Target(table int, id ecs.ID) ecs.Handle {
	return s.TargetOf(s.Entity(table, 0), id)
}

// Resource checks the type, because Ark stores whatever it is given under an ID.
func (s *storage) Resource(id int) unsafe.Pointer {
	value := reflect.ValueOf(s.world.Resources().Get(s.resourceIDs[id]))
	if value.Kind() != reflect.Pointer || value.Type().Elem() != s.resources[id] {
		return nil
	}
	return value.UnsafePointer()
}

func (s *storage) Alive(entity ecs.Handle) bool {
	e := toEntity(entity)
	return s.indices.contains(e.ID()) && s.world.Alive(e) && s.inTable(e)
}

// inTable rejects the next generation of a free slot, which Ark reports as alive. Such a handle is made
// up, or dates from before a Reset. The only sign that Ark gives is a failed bounds check on the slot's
// table number. After LoadEntities even that check passes, because a free slot then points to the table
// without components. So an entity without components must really be listed in that table.
func (s *storage) inTable(entity ark.Entity) (found bool) {
	defer func() { _ = recover() }()
	ids := s.world.Unsafe().IDs(entity)
	return ids.Len() > 0 || s.bare.contains(entity.ID())
}

func (s *storage) Get(entity ecs.Handle, id ecs.ID) unsafe.Pointer {
	e, access := toEntity(entity), s.world.Unsafe()
	if !access.HasUnchecked(e, s.ids[id]) {
		return nil
	}
	return access.GetUnchecked(e, s.ids[id])
}

// GetEach implements [ecs.BulkGetter]. It has a short loop for each of Ark's arrays, so that the cache misses overlap.
// It gives up at the panic that inTable recovers from.
func (s *storage) GetEach(entities []ecs.Handle, id ecs.ID, dst []unsafe.Pointer) (done bool) {
	defer func() { _ = recover() }()
	world := s.world
	for i, entity := range entities {
		if e := toEntity(entity); !s.indices.contains(e.ID()) || !world.Alive(e) {
			entities[i] = 0
		}
	}
	access := world.Unsafe()
	component := s.ids[id]
	for i, entity := range entities {
		if entity != 0 && !access.HasUnchecked(toEntity(entity), component) {
			entities[i] = 0
		}
	}
	clear(dst)
	for i, entity := range entities {
		if entity != 0 {
			dst[i] = access.GetUnchecked(toEntity(entity), component)
		}
	}
	return true
}

func (s *storage) TargetOf(entity ecs.Handle, id ecs.ID) ecs.Handle {
	return toHandle(s.world.Unsafe().GetRelationUnchecked(toEntity(entity), s.ids[id]))
}

func (s *storage) Split(entity ecs.Handle) (index, generation uint32) {
	e := toEntity(entity)
	return e.ID(), e.Gen()
}

func (s *storage) HandleType() reflect.Type { return reflect.TypeFor[ark.Entity]() }
