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

// Cull keeps the items of the first budget distinct UIDs in each category. The items must be sorted,
// and a budget of 0 keeps them all. It works in place and returns what is left. counts must have an
// entry for each category, in which Cull sets Drawn and Cut.
func Cull(items []Item, budget int, counts []CategoryCount) []Item {
	// Until the last loop, Drawn counts distinct UIDs.
	for i := range counts {
		counts[i].Drawn = 0
		counts[i].Cut = false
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
		if i == 0 || !sameEntity(&kept[i], &kept[i-1]) {
			counts[kept[i].Category].Drawn++
		}
	}
	return kept
}

// sameEntity reports whether two items were drawn for the same entity in the same category.
func sameEntity(a, b *Item) bool {
	return a.Entity == b.Entity && a.Category == b.Category && a.UID() == b.UID()
}
