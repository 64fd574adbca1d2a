package ecs

import (
	"reflect"
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
)

// The casts in this file rely on an arche.Entity being 8 bytes, whatever is in them. This line
// stops compiling if it is not.
var _ = [1]struct{}{}[unsafe.Sizeof(arche.Entity{})-unsafe.Sizeof(Handle(0))]

func toHandle(e arche.Entity) Handle { return *(*Handle)(unsafe.Pointer(&e)) }
func toEntity(h Handle) arche.Entity { return *(*arche.Entity)(unsafe.Pointer(&h)) }

// archeStorage reads an Arche world through its public API.
type archeStorage struct {
	world      *arche.World
	everything arche.Mask // the empty mask, as a filter

	ids       []arche.ID // by ID
	known     arche.Mask
	relations Mask
	resources []archeResource
	tables    []archeTable
}

type archeResource struct {
	id      arche.ResID
	pointer reflect.Type
}

// FromArche returns the storage of an Arche world, which must not be copied afterwards.
func FromArche(world *arche.World) Storage { return &archeStorage{world: world} }

func (s *archeStorage) Components() []Component {
	s.ids = arche.ComponentIDs(s.world)
	s.known, s.relations = arche.All(s.ids...), Mask{}
	components := make([]Component, len(s.ids))
	for i, id := range s.ids {
		info, _ := arche.ComponentInfo(s.world, id)
		components[i] = Component{Type: info.Type, Relation: info.IsRelation}
		if info.IsRelation {
			s.relations.Set(ID(i))
		}
	}
	return components
}

func (s *archeStorage) Resources() []reflect.Type {
	var types []reflect.Type
	s.resources = s.resources[:0]
	for _, id := range arche.ResourceIDs(s.world) {
		t, _ := arche.ResourceType(s.world, id)
		types = append(types, t)
		s.resources = append(s.resources, archeResource{id, reflect.PointerTo(t)})
	}
	return types
}

func (s *archeStorage) Column(table int, id ID) unsafe.Pointer {
	return s.tables[table].first.Get(s.ids[id])
}

func (s *archeStorage) Entity(table, row int) Handle {
	cursor := s.tables[table].at(row)
	return toHandle(cursor.Entity())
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

func (s *archeStorage) Target(table int, _ ID) Handle { return toHandle(s.tables[table].target) }

// Resource checks the type, because Arche stores whatever it is given under an ID.
func (s *archeStorage) Resource(id int) unsafe.Pointer {
	resource := s.resources[id]
	value := s.world.Resources().Get(resource.id)
	if reflect.TypeOf(value) != resource.pointer {
		return nil
	}
	return reflect.ValueOf(value).UnsafePointer()
}

// Alive has to recover: Arche panics on an index past its pool, and offers no way to ask for the
// pool's size. It also calls a free slot's next generation alive, until Mask finds no table there.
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

func (s *archeStorage) TargetOf(entity Handle, id ID) Handle {
	return toHandle(s.world.Relations().GetUnchecked(toEntity(entity), s.ids[id]))
}

func (s *archeStorage) Split(entity Handle) (index, generation uint32) {
	e := toEntity(entity)
	return e.ID(), e.Generation()
}

func (s *archeStorage) HandleType() reflect.Type { return reflect.TypeFor[arche.Entity]() }
