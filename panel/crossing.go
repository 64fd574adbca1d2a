package panel

import (
	"slices"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// crossingCandidates is how many entities of a category, beyond those in view, are tried for shapes that reach in.
const crossingCandidates = 4000

// addCrossing adds the shapes that cross the view, of entities that stand outside it. A view tests only positions, and
// how far a layer reaches is known only once it has drawn. So this draws the entities nearest to the camera, and
// keeps those whose shapes may show, for as long as the budget lasts.
func (f *frames) addCrossing(d *debugcore.Debugger, s debugcore.DrawSettings, budget int) error {
	counts := f.shapes.Categories
	hasRoom := func(count drawq.CategoryCount) bool {
		return !count.Cut && count.Drawn < count.Total && count.Drawn < budget
	}
	if len(s.View) == 0 || !s.Camera.Valid() || !slices.ContainsFunc(counts, hasRoom) {
		return nil
	}
	planes := s.View
	s.View = nil
	s.Rank = debugcore.Nearest
	s.MaxCountPerCategory = crossingCandidates
	for _, count := range counts {
		if hasRoom(count) {
			s.MaxCountPerCategory = max(s.MaxCountPerCategory, count.Drawn+crossingCandidates)
		}
	}
	around, err := d.DrawWorld(s)
	if err != nil || len(around.Categories) != len(counts) {
		return err
	}

	type owner struct {
		entity   uint32
		category uint16
	}
	inView := map[owner]bool{}
	for _, item := range f.shapes.Items {
		inView[owner{item.Entity, item.Category}] = true
	}
	counted := owner{entity: ^uint32(0)}
	for i := range around.Items {
		item := &around.Items[i]
		own := owner{item.Entity, item.Category}
		if len(f.shapes.Items) >= maxItems || !mayCross(item, planes) || inView[own] {
			continue
		}
		if own != counted {
			count := &counts[item.Category]
			if count.Cut || count.Drawn >= budget {
				count.Cut = true
				continue
			}
			count.Drawn++
			counted = own
		}
		f.shapes.Items = append(f.shapes.Items, *item)
	}
	return nil
}

// mayCross reports whether no plane has all of an item outside it. Text shows only where it is anchored.
func mayCross(item *drawq.Item, planes []drawq.Plane) bool {
	end := item.Pos
	reach := max(item.Radius, -item.Radius)
	switch item.Shape {
	case drawq.String:
		return false
	case drawq.Line, drawq.Arrow:
		end = item.End()
	case drawq.Capsule:
		reach = max(reach, item.HalfHeight())
	}
	return !slices.ContainsFunc(planes, func(plane drawq.Plane) bool {
		plane.Offset += reach * plane.Normal.Length()
		return !plane.Contains(item.Pos) && !plane.Contains(end)
	})
}
