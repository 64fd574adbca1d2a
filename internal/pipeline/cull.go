package pipeline

import "github.com/massdebug/massdebug/internal/radix"

// tally is what the cull has seen of one category, walking its candidates that draw.
type tally struct {
	places int
	cut    bool
	// margin is the last place seen, up to some way past the budget.
	first, lastKept, margin place
}

// cull leaves the survivors in candidates.order, in the order of the frame.
func (t *tuned) cull() error {
	c := &t.candidates
	c.order = c.order[:0]
	for i, s := range c.slots[:c.count.Load()] {
		if s.items > 0 {
			c.order = append(c.order, uint64(i))
		}
	}
	if t.budget > 0 && c.ranked {
		if err := t.sorter.Sort(t.world.Pool, c.order, c.spare, c.unranked, c.ranks, c.uids); err != nil {
			return err
		}
		t.spendBudgets()
	}
	err := t.sorter.Sort(t.world.Pool, c.order, c.spare, c.uids, c.owners)
	if err == nil && t.budget > 0 && !c.ranked {
		t.spendBudgets()
	}
	return err
}

// spendBudgets walks the candidates in order of place, and keeps those within their budget.
func (t *tuned) spendBudgets() {
	c := &t.candidates
	for i := range t.windows {
		t.windows[i].tally = tally{}
	}
	kept := c.order[:0]
	for _, element := range c.order {
		i := radix.Row(element)
		if t.windows[c.group(i)].take(c.place(i), t.budget) {
			kept = append(kept, element)
		}
	}
	c.order = kept
}

// take reports whether the next candidate is within the budget.
func (y *tally) take(p place, budget int) bool {
	if y.places == 0 {
		y.first = p
	} else if p == y.margin || y.places == withMargin(budget) {
		return !y.cut
	}
	y.places++
	if y.margin, y.cut = p, y.places > budget; !y.cut {
		y.lastKept = p
	}
	return !y.cut
}

func (t *tuned) countFaults() {
	c := &t.candidates
	for group := range t.windows {
		t.frame.Categories[group].Cut = t.windows[group].cut
	}
	for _, b := range c.allBatches() {
		for i := b.first; b.faulty && i < b.end; i++ {
			if c.faults[i] != 0 {
				f := fault{c.place(i), c.entity(i), b.group, b.table, int(c.rows[i]), c.faults[i]}
				t.count(f, t.windows[b.group].lastKept)
			}
		}
	}
}
