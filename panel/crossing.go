package panel

import (
	"slices"
	"strings"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
)

// leastCandidates is how many entities are tried for shapes that reach in, however many are in view.
const leastCandidates = 1000

// owner is an entity, as one of its categories draws it.
type owner struct {
	entity   uint32
	category uint16
}

// addCrossing adds the shapes that cross the view, of entities that stand outside it. A view tests only positions, and
// how far a layer reaches is known only once it has drawn. So this draws the entities nearest to the camera, and
// keeps those whose shapes may show, for as long as the budget lasts.
func (f *frames) addCrossing(d *debugcore.Debugger, s debugcore.DrawSettings, budget int) error {
	counts := f.shapes.Categories
	anyHasRoom := slices.ContainsFunc(counts, func(count drawq.CategoryCount) bool { return hasRoom(count, budget) })
	if len(s.View) == 0 || !s.Camera.Valid() || !anyHasRoom {
		return nil
	}
	layers := d.Describe().Layers
	tried, candidates := categoriesToTry(counts, layers, s.Layers, budget)
	if len(tried) == 0 {
		return nil
	}
	switches := map[string]bool{}
	for _, layer := range layers {
		isTried := slices.ContainsFunc(tried, func(count drawq.CategoryCount) bool { return count.Key == layer.Category })
		switches[layer.Name] = isTried && isOn(layer, s.Layers)
	}
	planes := s.View
	s.View = nil
	s.Layers = switches
	s.Rank = debugcore.Nearest
	s.MaxCountPerCategory = candidates
	around, err := d.DrawWorld(s)
	if err != nil || len(around.Categories) != len(counts) {
		return err
	}

	if f.inView == nil {
		f.inView = map[owner]bool{}
	}
	clear(f.inView)
	for start := range entitySpans(f.shapes.Items) {
		first := &f.shapes.Items[start]
		if around.Categories[first.Category].Drawn > 0 {
			f.inView[owner{first.Entity, first.Category}] = true
		}
	}
	for start, end := range entitySpans(around.Items) {
		first := &around.Items[start]
		if !f.inView[owner{first.Entity, first.Category}] {
			f.addCrossingOf(around.Items[start:end], planes, budget)
		}
	}
	return nil
}

// addCrossingOf adds those of one entity's shapes that may cross the view. It adds all of them or none.
func (f *frames) addCrossingOf(items []drawq.Item, planes []drawq.Plane, budget int) {
	all := f.shapes.Items
	for i := range items {
		if mayCross(&items[i], planes) {
			all = append(all, items[i])
		}
	}
	count := &f.shapes.Categories[items[0].Category]
	switch {
	case len(all) == len(f.shapes.Items):
	case count.Cut || count.Drawn >= budget:
		count.Cut = true
	case len(all) > maxItems:
		count.Cut = true
		f.truncated = true
	default:
		count.Drawn++
		f.shapes.Items = all
	}
}

// hasRoom reports whether a category has entities left to draw, and the budget for them.
func hasRoom(count drawq.CategoryCount, budget int) bool {
	return !count.Cut && count.Drawn < min(count.Total, budget)
}

// categoriesToTry returns the categories whose shapes may reach into the view, and how many entities to draw of each.
// They share what the view has left of autoEntities, so that the two draws hold up a Tick about as long as one of the
// whole world does.
func categoriesToTry(
	counts []drawq.CategoryCount, layers []debugcore.LayerInfo, switches map[string]bool, budget int,
) (tried []drawq.CategoryCount, candidates int) {
	left := autoEntities
	for _, count := range counts {
		left -= count.Drawn
		reachesFar := func(layer debugcore.LayerInfo) bool {
			return layer.Category == count.Key && isOn(layer, switches) && !isDefaultMarker(layer)
		}
		if hasRoom(count, budget) && slices.ContainsFunc(layers, reachesFar) {
			tried = append(tried, count)
		}
	}

	// A share that the entities in view would use up finds nothing new, so it goes to the other categories.
	slices.SortStableFunc(tried, func(a, b drawq.CategoryCount) int { return a.Drawn - b.Drawn })
	for len(tried) > 0 {
		candidates = max(left, leastCandidates) / len(tried)
		if tried[len(tried)-1].Drawn < candidates {
			break
		}
		tried = tried[:len(tried)-1]
	}
	return tried, candidates
}

// isDefaultMarker reports whether a layer has the name of a default one. The page widens the view by enough for those.
func isDefaultMarker(layer debugcore.LayerInfo) bool {
	return layer.Name == "Marker" || layer.Name == layer.Category+"Marker"
}

func isOn(layer debugcore.LayerInfo, switches map[string]bool) bool {
	for name, on := range switches {
		if strings.EqualFold(strings.TrimSpace(name), layer.Name) {
			return on
		}
	}
	return layer.On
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
