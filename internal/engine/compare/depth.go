package compare

import (
	"fmt"
	"reflect"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// A depthWalk finds what lies past the depth limit. A hash meets that limit in any cycle too, though
// it has then seen everything; telling the two apart takes a set of targets, which it does not keep.
type depthWalk struct {
	layouts *layouts
	// followed has the least depth at which each target was read, and stopped the type of the
	// reference to each that was not.
	followed map[types.Target]int
	stopped  map[types.Target]*types.Type
}

// tooDeep describes what was not hashed, in the components and resources whose hashes met the limit.
func (h *Hasher) tooDeep(s *snapshot.Snapshot, in scope) (notes []string) {
	var components ecs.Mask
	for i := 0; in.components && i < len(h.workers); i++ {
		for id := range h.workers[i].deepComponents.All() {
			components.Set(id)
		}
	}
	w := &h.workers[0]
	walk := depthWalk{&w.layouts, map[types.Target]int{}, map[types.Target]*types.Type{}}
	for id := range components.All() {
		for table := range s.Tables {
			l, column := w.components[id], s.Column(table, s.Components[id])
			for row := 0; column.Present() && row < s.Tables[table].Len; row++ {
				walk.value(l, l.typ.At(column, row), 0)
			}
		}
	}
	for id := range w.deepResources.All() {
		if l, column := w.resources[id], s.Resource(s.Resources[id]); in.resources && column.Present() {
			walk.value(l, l.typ.At(column, 0), 0)
		}
	}
	missed := map[*types.Type]bool{}
	for target, t := range walk.stopped {
		if _, read := walk.followed[target]; !read && !missed[t] {
			missed[t], notes = true, append(notes, fmt.Sprintf("%s is more than %d references deep", t, types.MaxDepth))
		}
	}
	return notes
}

func (w *depthWalk) value(l *layout, v types.Value, depth int) {
	for i := range l.others {
		p := &l.others[i]
		switch part, t := v.Part(p.Part), p.Type; {
		case t.Role != types.Ordinary || t.Elem == nil && t.Kind != reflect.Interface:
		case t.Kind == reflect.Array:
			w.contents(p, part, depth)
		case part.IsNil() || (t.Kind == reflect.Slice || t.Kind == reflect.Map) && part.Len() == 0:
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
		for i := 0; len(p.elem.others) > 0 && i < v.Len(); i++ {
			w.value(p.elem, v.Index(i), depth)
		}
	}
}
