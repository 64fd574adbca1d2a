package writes

import (
	"reflect"
	"slices"
	"strconv"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/inspect"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/search"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Spot says where one value is. Unlike a step, it may be kept.
type Spot struct {
	// Handle is 0 for a resource, and Entity is then empty.
	Handle ecs.Handle
	Entity inspect.Entity
	// Path is as in a search, with its indices and keys.
	Path string
}

// SpotOf returns where a write was made.
func (s *Step) SpotOf(site *Site, w Write) Spot {
	spot := s.SpotOfSubject(s.Subjects[w.Subject], site)
	spot.Path = site.name
	for id := w.place; id != 0; id = s.places[id].parent {
		spot.Path = s.reader.textOf(&s.places[id]) + spot.Path
	}
	spot.Path = site.Component + spot.Path
	return spot
}

// SpotOfSubject returns the spot of a site in an entity, which need not be one of the step's subjects.
func (s *Step) SpotOfSubject(e Subject, site *Site) Spot {
	spot := Spot{Handle: e.Handle, Path: site.Path}
	world, at := s.After, e.After
	if !at.Exists() {
		world, at = s.Before, e.Before
	}
	if at.Exists() {
		spot.Entity = inspect.EntityAt(world, search.Hit{Table: int(at.Table), Row: int(at.Row)})
	}
	return spot
}

func (r *Reader) textOf(at *place) string {
	p := at.part
	switch p.class {
	case pointerPart, interfacePart:
		return p.name
	case mapPart:
		return p.name + "[" + r.keyText(p.typ.Key.At(at.key, 0), at.side) + "]"
	}
	return p.name + "[" + strconv.Itoa(at.index) + "]"
}

func (r *Reader) keyText(key types.Value, side int) string {
	switch {
	case key.Type.Kind == reflect.String:
		text, length := r.heaps[side].Follow(key)
		return strconv.Quote(string(kernel.SliceOf[byte](text, length)))
	case side == after || key.Type.Solid || key.Type.Role == types.Entity:
		return string(types.AppendPrintedKey(nil, key))
	}
	return "*"
}

// Find returns the first few spots at which a site has a value after the step. If owner is not 0, it looks only in
// that entity. It reads the site's component in all entities, so it is for rare use.
func (s *Step) Find(site *Site, value Value, owner ecs.Handle, limit int) []Spot {
	r := s.reader
	r.scout.Lock()
	defer r.scout.Unlock()
	if r.scout.Reader == nil {
		r.scout.Reader = NewReader(r.pair, r.sites)
	}
	scout := r.scout.Reader
	scout.ownShapes = map[shapeKey]*shape{}
	scout.heaps = r.heaps
	var spots []Spot
	look := func(rt *root, e Subject, is ecs.Column) {
		scout.begin()
		scout.moveToSubject(scout.addSubject(e))
		scout.compareRoot(rt, ecs.Column{}, is)
		if rt.target != nil {
			scout.compareValues(rt.target, 0, rt.targetAt(s.After, e.After), ecs.Column{}, is)
		}
		scout.finish()
		for _, w := range scout.changesAt(site).Appeared {
			if w.New == value && len(spots) < limit {
				spots = append(spots, scout.step.SpotOf(site, w))
			}
		}
	}
	rt := r.rootOf(site)
	if rt == nil {
		return nil
	}
	if rt.Resource {
		look(rt, Subject{Before: NoRow, After: NoRow}, s.After.Resource(rt.Component))
		return spots
	}
	for table := range s.After.Tables {
		for row := 0; row < s.After.Tables[table].Len && s.After.Tables[table].Mask.Has(rt.ID); row++ {
			e := Subject{Handle: s.After.Storage.Entity(table, row), Before: NoRow, After: Row{int32(table), int32(row)}}
			if owner == 0 || e.Handle == owner {
				look(rt, e, rt.at(s.After, e.After))
			}
			if len(spots) == limit {
				return spots
			}
		}
	}
	return spots
}

func (r *Reader) rootOf(site *Site) *root {
	roots := r.components
	if site.Resource {
		roots = r.resources
	}
	if i := slices.IndexFunc(roots, func(rt *root) bool { return rt != nil && rt.Name == site.Component }); i >= 0 {
		return roots[i]
	}
	return nil
}

// LinksOf returns the entities that an entity's own link fields and relations lead to, before or after the step.
func (s *Step) LinksOf(e Subject) []ecs.Handle {
	var links []ecs.Handle
	add := func(world *snapshot.Snapshot, at Row) {
		for id := range maskAt(world, at).All() {
			if rt := s.reader.components[id]; rt != nil {
				links = rt.appendLinks(links, world, at)
			}
		}
	}
	add(s.Before, e.Before)
	add(s.After, e.After)
	return slices.DeleteFunc(links, func(h ecs.Handle) bool { return h == 0 })
}

func (rt *root) appendLinks(links []ecs.Handle, world *snapshot.Snapshot, at Row) []ecs.Handle {
	if rt.target != nil {
		links = append(links, ecs.Handle(rt.targetAt(world, at)))
	}
	for i := range rt.shape.parts {
		if p := &rt.shape.parts[i]; p.class == linkPart {
			links = append(links, ecs.Handle(p.word(p.in(rt.at(world, at)))))
		}
	}
	return links
}

// ComponentOf returns the component or the resource that a site is in, or nil if the world has no such type now.
func (s *Step) ComponentOf(site *Site) *snapshot.Component {
	if rt := s.reader.rootOf(site); rt != nil {
		return rt.Component
	}
	return nil
}

// IndicesOf returns the indices in the path of a write, the outermost first.
func (s *Step) IndicesOf(w Write) []int {
	var indices []int
	for id := w.place; id != 0; id = s.places[id].parent {
		if at := &s.places[id]; at.part.class == arrayPart || at.part.class == slicePart {
			indices = append(indices, at.index)
		}
	}
	slices.Reverse(indices)
	return indices
}

// KeyOf returns a hash of the entity and the indices of a write, which is the same in every step.
func (s *Step) KeyOf(w *Write) uint64 {
	key := uint64(s.Subjects[w.Subject].Handle)
	for id := w.place; id != 0; id = s.places[id].parent {
		key = kernel.Mix(key+1, kernel.Golden) + uint64(s.places[id].index)
	}
	return key
}
