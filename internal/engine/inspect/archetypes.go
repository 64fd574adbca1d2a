package inspect

import (
	"cmp"
	"slices"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// Archetype summarizes the entities that have one set of components.
type Archetype struct {
	Components       []string
	Tables, Entities int
	Bytes            int64
}

// Archetypes lists the archetypes that have entities, the most populous first.
func Archetypes(s *snapshot.Snapshot) []Archetype {
	byMask := map[ecs.Mask]Archetype{}
	for _, run := range s.TableRuns {
		a := byMask[run.Mask]
		a.Tables += run.End - run.First
		a.Entities += run.Rows
		byMask[run.Mask] = a
	}
	list := make([]Archetype, 0, len(byMask))
	for mask, a := range byMask {
		a.Components = sortedNames(s, &mask)
		for id := range mask.All() {
			a.Bytes += int64(s.Components[id].Type.Size) * int64(a.Entities)
		}
		list = append(list, a)
	}
	slices.SortFunc(list, func(a, b Archetype) int {
		if a.Entities != b.Entities {
			return cmp.Compare(b.Entities, a.Entities)
		}
		return slices.Compare(a.Components, b.Components)
	})
	return list
}

// Watchable lists the components that were declared worth watching in a category. If none were, it
// lists the components that the category's entities have.
func Watchable(s *snapshot.Snapshot, category *snapshot.Category) []string {
	var names []string
	for _, c := range category.Picker {
		names = append(names, c.Name)
	}
	if names != nil {
		return names
	}
	var present ecs.Mask
	for i := range s.TableRuns {
		if mask := &s.TableRuns[i].Mask; category.Includes(mask) {
			for word := range present {
				present[word] |= mask[word]
			}
		}
	}
	return append(names, sortedNames(s, &present)...) // stays nil if there are none
}

func sortedNames(s *snapshot.Snapshot, mask *ecs.Mask) []string {
	names := []string{}
	for id := range mask.All() {
		names = append(names, s.Components[id].Name)
	}
	slices.Sort(names)
	return names
}
