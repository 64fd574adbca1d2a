package ecs

import (
	"reflect"

	arche "github.com/mlange-42/arche/ecs"
)

// Arche allocates to list its types, but not to describe one ID. So to learn whether a type was
// added, we ask about the ID that it would have. IDs cannot be made from numbers; they can be had
// from a private world, by registering as many made-up types there.

// maxComponents is where Arche's registry fails, short of its mask's 256 bits.
const maxComponents = min(arche.MaskTotalBits, 240)

// archeTypes is what a world had registered when last asked.
type archeTypes struct {
	components []Component
	resources  []reflect.Type

	mint        arche.World
	ids         []arche.ID // by number, and one more
	resourceIDs []arche.ResID
}

func (s *archeStorage) Components() []Component {
	for n, known := range s.components {
		if info, _ := arche.ComponentInfo(s.world, s.ids[n]); info.Type != known.Type {
			panic(ErrReplaced)
		}
	}
	for n := len(s.components); n < maxComponents; n++ {
		s.ids = mint(&s.mint, s.ids, n, arche.TypeID)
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
		s.resourceIDs = mint(&s.mint, s.resourceIDs, n, arche.ResourceTypeID)
		t, added := arche.ResourceType(s.world, s.resourceIDs[n])
		if !added {
			break
		}
		s.resources = append(s.resources, t)
	}
	return s.resources
}

// mint extends ids, which stand for 0, 1, 2 and so on, to include n.
func mint[T any](world *arche.World, ids []T, n int, register func(*arche.World, reflect.Type) T) []T {
	for len(ids) <= n {
		ids = append(ids, register(world, reflect.ArrayOf(len(ids), reflect.TypeFor[byte]())))
	}
	return ids
}
