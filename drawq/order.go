package drawq

import (
	"cmp"
	"slices"
)

// Sort orders items by UID, then category, then entity index. It is stable, so an entity's items
// stay in the order in which they were drawn.
func Sort(items []Item) {
	slices.SortStableFunc(items, func(a, b Item) int {
		if c := a.UID().Compare(b.UID()); c != 0 {
			return c
		}
		if c := cmp.Compare(a.Category, b.Category); c != 0 {
			return c
		}
		return cmp.Compare(a.Entity, b.Entity)
	})
}

// Cull keeps, in each category, the sorted items of the first budget distinct UIDs; 0 keeps all.
// It works in place and returns what is left. counts has an entry for each category, in which
// Cull sets Drawn and Cut.
func Cull(items []Item, budget int, counts []CategoryCount) []Item {
	// Until the last loop, Drawn counts distinct UIDs.
	for i := range counts {
		counts[i].Drawn, counts[i].Cut = 0, false
	}
	kept := items[:0]
	var previous Item
	for i, it := range items {
		count := &counts[it.Category]
		if i == 0 || it.UID() != previous.UID() || it.Category != previous.Category {
			count.Drawn++
			count.Cut = budget > 0 && count.Drawn > budget
		}
		if !count.Cut {
			kept = append(kept, it)
		}
		previous = it
	}

	for i := range counts {
		counts[i].Drawn = 0
	}
	for i := range kept {
		if i == 0 || kept[i].Entity != kept[i-1].Entity || kept[i].Category != kept[i-1].Category ||
			kept[i].UID() != kept[i-1].UID() {
			counts[kept[i].Category].Drawn++
		}
	}
	return kept
}
