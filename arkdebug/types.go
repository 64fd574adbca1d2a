package arkdebug

import (
	"reflect"
	"sync"

	ark "github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/ecs"
)

// Ark allocates to list its types, but not to describe one ID. So to learn whether a type was
// added, we ask about the ID that the next type would have. An ID cannot be made from a number, but
// every world issues the same sequence of IDs, so a scratch world can supply them all.
var (
	everyComponentID = sync.OnceValue(func() []ark.ID { return allIDs(ark.TypeID) })
	everyResourceID  = sync.OnceValue(func() []ark.ResID { return allIDs(ark.ResourceTypeID) })
)

// allIDs registers dummy types in a scratch world until Ark panics, and returns their IDs. Ark's limit
// depends on a build tag and is not exported.
func allIDs[T any](register func(*ark.World, reflect.Type) T) (ids []T) {
	defer func() { _ = recover() }()
	scratch := ark.NewWorld(1)
	for len(ids) < 256 {
		dummy := reflect.ArrayOf(len(ids), reflect.TypeFor[byte]())
		ids = append(ids, register(scratch, dummy))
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
