package compare

import (
	"fmt"
	"reflect"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// A depthWalk finds the data that lies beyond the depth limit. Hashing also reaches that limit in any
// cycle, even though it has then seen everything. Telling the two cases apart takes a set of visited
// targets, which hashing does not keep.
type depthWalk struct {
	layouts *layouts
	// followed has the least depth at which each target was read.
	followed map[types.Target]int
	// stopped has the targets that were met at the limit, each with the type of the reference to it.
	stopped map[types.Target]*types.Type
}

// tooDeep describes the data that was too deep to hash. It looks only at the components and resources
// whose hashing reached the depth limit.
func (h *Hasher) tooDeep(s *snapshot.Snapshot, in scope) []string {
	var components ecs.Mask
	if in.components {
		for i := range h.workers {
			for id := range h.workers[i].deepComponents.All() {
				components.Set(id)
			}
		}
	}
	w := &h.workers[0]
	walk := depthWalk{layouts: &w.layouts, followed: map[types.Target]int{}, stopped: map[types.Target]*types.Type{}}
	for id := range components.All() {
		l := w.components[id]
		for table := range s.Tables {
			column := s.Column(table, s.Components[id])
			if !column.Present() {
				continue
			}
			for row := range s.Tables[table].Len {
				walk.value(l, l.typ.At(column, row), 0)
			}
		}
	}
	for id := range w.deepResources.All() {
		l := w.resources[id]
		column := s.Resource(s.Resources[id])
		if in.resources && column.Present() {
			walk.value(l, l.typ.At(column, 0), 0)
		}
	}

	var notes []string
	noted := map[*types.Type]bool{}
	for target, t := range walk.stopped {
		if _, read := walk.followed[target]; !read && !noted[t] {
			noted[t] = true
			notes = append(notes, fmt.Sprintf("%s is more than %d references deep", t, types.MaxDepth))
		}
	}
	return notes
}

func (w *depthWalk) value(l *layout, v types.Value, depth int) {
	for i := range l.others {
		p := &l.others[i]
		part := v.Part(p.Part)
		t := p.Type
		switch {
		case t.Role != types.Ordinary || (t.Elem == nil && t.Kind != reflect.Interface):
			// The part is neither a reference nor an array.
		case t.Kind == reflect.Array:
			w.contents(p, part, depth)
		case part.IsNil(), (t.Kind == reflect.Slice || t.Kind == reflect.Map) && part.Len() == 0:
			// There is nothing to follow.
		case depth >= types.MaxDepth:
			w.stopped[part.Target()] = t
		default:
			if least, known := w.followed[part.Target()]; !known || depth < least {
				w.followed[part.Target()] = depth
				w.contents(p, part, depth+1)
			}
		}
	}
}

// contents walks the elements of an array, or whatever a reference leads to.
func (w *depthWalk) contents(p *keyedPart, v types.Value, depth int) {
	switch p.Type.Kind {
	case reflect.Interface:
		w.value(w.layouts.ofHeld(v.Elem().Type), v.Elem(), depth)
	case reflect.Pointer:
		w.value(p.elem, v.Elem(), depth)
	case reflect.Map:
		for key, value := range v.Entries() {
			w.value(p.mapKey, key, depth)
			w.value(p.elem, value, depth)
		}
	default:
		if len(p.elem.others) == 0 {
			return
		}
		for i := range v.Len() {
			w.value(p.elem, v.Index(i), depth)
		}
	}
}
