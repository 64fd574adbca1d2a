package frame

import "github.com/massdebug/massdebug/internal/engine/radix"

// budgetUse is what the cull has seen of one category, walking its candidates that draw.
type budgetUse struct {
	keys               int // distinct ones, before the first that is cut
	cut                bool
	lastKept, firstCut sortKey
}

// cull leaves the survivors in candidates.order, in the order of the frame.
func (t *tuned) cull() error {
	c := &t.candidates
	if c.order = c.order[:c.count.Load()]; t.budget > 0 || c.itemsEach() == 0 { // otherwise as paint left it
		c.order = c.order[:0]
		for i, items := range c.items[:c.count.Load()] {
			if items > 0 {
				c.order = append(c.order, uint64(i))
			}
		}
	}
	if t.budget > 0 && c.ranked {
		if err := t.sorter.Sort(t.driver.Pool, c.order, c.spare, c.unranked, c.ranks, c.uids); err != nil {
			return err
		}
		t.spendBudgets()
	}
	err := t.sorter.Sort(t.driver.Pool, c.order, c.spare, c.uids, c.ties)
	if err == nil && t.budget > 0 && !c.ranked {
		t.spendBudgets()
	}
	return err
}

// spendBudgets walks the candidates in order of sort key, and keeps those within their budget.
func (t *tuned) spendBudgets() {
	c := &t.candidates
	for i := range t.windows {
		t.windows[i].budgetUse = budgetUse{}
	}
	if t.request.Ranking.Sample {
		t.shareOut()
	}
	kept := c.order[:0]
	for _, element := range c.order {
		i := radix.Row(element)
		var within bool
		if w := &t.windows[c.group(i)]; t.request.Ranking.Sample {
			within = t.shares[w.group].take(&w.budgetUse, c.sortKey(i), roundOf(element))
		} else {
			within = w.take(c.sortKey(i), t.budget)
		}
		if within {
			kept = append(kept, element)
		}
	}
	c.order = kept
}

// take reports whether the next candidate is within the budget.
func (u *budgetUse) take(key sortKey, budget int) bool {
	switch {
	case u.cut || u.keys > 0 && key == u.lastKept:
	case u.keys == budget:
		u.cut, u.firstCut = true, key
	default:
		u.keys, u.lastKept = u.keys+1, key
	}
	return !u.cut
}

func (t *tuned) countFaults() {
	c := &t.candidates
	for group := range t.windows {
		t.frame.Categories[group].Cut = t.windows[group].cut
	}
	for _, b := range c.allBatches() {
		for i := b.first; b.faulty && i < b.end; i++ {
			if c.faults[i] != 0 {
				f := fault{c.sortKey(i), c.entity(i), b.group, b.table, int(c.rows[i]), c.faults[i]}
				t.countFault(f, t.windows[b.group].lastKept)
			}
		}
	}
}
