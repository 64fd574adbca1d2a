package ecs

import (
	"reflect"

	arche "github.com/mlange-42/arche/ecs"
)

// Arche allocates to list its types, but not to describe one ID. So to learn whether a type was
// added, we ask about the ID that the next type would have. An ID cannot be made from a number, so
// we get the IDs by registering dummy types in a scratch world.

// maxComponents is the number of types at which Arche's registry fails, although a mask has 256 bits.
const maxComponents = min(arche.MaskTotalBits, 240)

// archeTypes caches the types that the world had registered when it was last asked.
type archeTypes struct {
	components []Component
	resources  []reflect.Type

	scratch     arche.World
	ids         []arche.ID // the ID of each component, and the ID that the next one would have
	resourceIDs []arche.ResID
}

func (s *archeStorage) Components() []Component {
	for n, known := range s.components {
		if info, _ := arche.ComponentInfo(s.world, s.ids[n]); info.Type != known.Type {
			panic(ErrReplaced)
		}
	}
	for n := len(s.components); n < maxComponents; n++ {
		s.ids = extendIDs(&s.scratch, s.ids, n, arche.TypeID)
		info, added := arche.ComponentInfo(s.world, s.ids[n])
		if !added {
			break
		}
		s.components = append(s.components, Component{Type: info.Type, Relation: info.IsRelation})
	}
	return s.components
}

func (s *archeStorage) Resources() []reflect.Type {
	for n, known := range s.resources {
		if t, _ := arche.ResourceType(s.world, s.resourceIDs[n]); t != known {
			panic(ErrReplaced)
		}
	}
	for n := len(s.resources); n < arche.MaskTotalBits; n++ {
		s.resourceIDs = extendIDs(&s.scratch, s.resourceIDs, n, arche.ResourceTypeID)
		t, added := arche.ResourceType(s.world, s.resourceIDs[n])
		if !added {
			break
		}
		s.resources = append(s.resources, t)
	}
	return s.resources
}

// extendIDs registers dummy types until ids[n] exists. ids[i] is the ID of any world's i-th type.
func extendIDs[T any](scratch *arche.World, ids []T, n int, register func(*arche.World, reflect.Type) T) []T {
	for len(ids) <= n {
		dummy := reflect.ArrayOf(len(ids), reflect.TypeFor[byte]())
		ids = append(ids, register(scratch, dummy))
	}
	return ids
}
