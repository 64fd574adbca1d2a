package frame

import "github.com/massdebug/massdebug/internal/engine/radix"

// budgetUse tracks how much of a category's budget is spent, as the cull walks the candidates that draw.
type budgetUse struct {
	keys               int // distinct sort keys kept, before the first that is cut
	cut                bool
	lastKept, firstCut sortKey
}

// cull leaves the survivors in candidates.order, in the order of the frame.
func (t *tuned) cull() error {
	c := &t.candidates
	// paint listed every candidate in c.order. That list will do if there is no budget and all of them draw.
	c.order = c.order[:c.count.Load()]
	if t.budget > 0 || c.itemsEach() == 0 {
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
	if err := t.sorter.Sort(t.driver.Pool, c.order, c.spare, c.uids, c.ties); err != nil {
		return err
	}
	if t.budget > 0 && !c.ranked {
		t.spendBudgets()
	}
	return nil
}

// spendBudgets walks the candidates in order of sort key, and keeps those within their budget.
func (t *tuned) spendBudgets() {
	c := &t.candidates
	for i := range t.windows {
		t.windows[i].budgetUse = budgetUse{}
	}
	if t.request.Ranking.Sample {
		t.divideBudgets()
	}
	kept := c.order[:0]
	for _, element := range c.order {
		i := radix.Row(element)
		w := &t.windows[c.group(i)]
		var within bool
		if t.request.Ranking.Sample {
			within = t.sampleBudgets[w.group].take(&w.budgetUse, c.sortKey(i), roundOf(element))
		} else {
			within = w.take(c.sortKey(i), t.budget)
		}
		if within {
			kept = append(kept, element)
		}
	}
	c.order = kept
}

// take counts the next candidate against the budget, and reports whether it is within the budget.
func (u *budgetUse) take(key sortKey, budget int) bool {
	switch {
	case u.cut:
		return false
	case u.keys > 0 && key == u.lastKept:
		return true
	case u.keys == budget:
		u.cut = true
		u.firstCut = key
		return false
	default:
		u.keys++
		u.lastKept = key
		return true
	}
}

func (t *tuned) countFaults() {
	c := &t.candidates
	for group := range t.windows {
		t.frame.Categories[group].Cut = t.windows[group].cut
	}
	for _, b := range c.allBatches() {
		if !b.faulty {
			continue
		}
		for i := b.first; i < b.end; i++ {
			if c.faults[i] == 0 {
				continue
			}
			f := fault{
				key:    c.sortKey(i),
				entity: c.entity(i),
				group:  b.group,
				table:  b.table,
				row:    int(c.rows[i]),
				faults: c.faults[i],
			}
			t.countFault(f, t.windows[b.group].lastKept)
		}
	}
}
