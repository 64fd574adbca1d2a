package arkdebug

import (
	"reflect"
	"sync"

	ark "github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/ecs"
)

// Ark allocates to list its types, but not to describe one ID. So to learn whether a type was
// added, we ask about the ID that it would have. IDs cannot be made from numbers, but every world
// numbers alike, so a private one can issue them all.
var (
	everyComponentID = sync.OnceValue(func() []ark.ID { return mint(ark.TypeID) })
	everyResourceID  = sync.OnceValue(func() []ark.ResID { return mint(ark.ResourceTypeID) })
)

// mint registers made-up types until Ark refuses, since its limit depends on a build tag and is
// not exported.
func mint[T any](register func(*ark.World, reflect.Type) T) (ids []T) {
	defer func() { _ = recover() }()
	for world := ark.NewWorld(1); len(ids) < 256; {
		ids = append(ids, register(world, reflect.ArrayOf(len(ids), reflect.TypeFor[byte]())))
	}
	return ids
}

func (s *storage) Components() []ecs.Component {
	for n, known := range s.components {
		if info, _ := ark.ComponentInfo(s.world, s.ids[n]); info.Type != known.Type {
			panic(ecs.ErrReplaced)
		}
	}
	for _, id := range s.ids[len(s.components):] {
		info, added := ark.ComponentInfo(s.world, id)
		if !added {
			break
		}
		s.components = append(s.components, ecs.Component{Type: info.Type, Relation: info.IsRelation})
	}
	return s.components
}

func (s *storage) Resources() []reflect.Type {
	for n, known := range s.resources {
		if t, _ := ark.ResourceType(s.world, s.resourceIDs[n]); t != known {
			panic(ecs.ErrReplaced)
		}
	}
	for _, id := range s.resourceIDs[len(s.resources):] {
		t, added := ark.ResourceType(s.world, id)
		if !added {
			break
		}
		s.resources = append(s.resources, t)
	}
	return s.resources
}
