package frame

// The Sample ranking orders entities by a hash of their UID, which does not change as they or the view
// move. The hash alone would miss five wolves among a million sheep, so a budget is spent in rounds:
//
//  1. on the first entity of each archetype, in the order of their hashes;
//  2. on the second of each, then the third, for a few rounds, until a quarter of the budget is spent;
//  3. on the remaining entities with the lowest hashes, whatever their archetype.

import "github.com/massdebug/massdebug/internal/engine/radix"

// The rounds after the first stop once 1/reservedShare of the budget is spent.
const reservedShare = 4

// sampleRounds returns the number of rounds, which is the most entities that an archetype can have drawn
// ahead of their turn.
func sampleRounds(budget int) int { return 1 + budget/64 }

// archetype returns the signature of the entity's archetype. Under the Sample ranking, a rank has that
// signature in its lower half, and the hash of the UID in its upper half.
func (k sortKey) archetype() uint32 { return uint32(k.rank) }

func archetypeKey(group int, signature uint32) uint64 { return uint64(group)<<32 | uint64(signature) }

// openReserves gives each archetype among a category's runs a reserve. A reserve is an extra window, which
// finds the archetype's first few entities even if they lie beyond the category's window.
func (t *tuned) openReserves(runs []groupRun) {
	clear(t.archetypes) // here it holds each archetype's index in t.reserves, plus 1
	for i := range runs {
		gr := &runs[i]
		signature := t.snapshot.Signature(t.snapshot.TableRuns[gr.run].First)
		key := archetypeKey(gr.group, signature)
		if t.archetypes[key] == 0 {
			t.reserves = addWindow(t.reserves, gr.group)
			t.archetypes[key] = len(t.reserves)
			reserve := &t.reserves[len(t.reserves)-1]
			reserve.archetype = key
			reserve.openReserve(sampleRounds(t.budget) + 1)
		}
		gr.reserve = t.archetypes[key] - 1
	}
}

// openReserve prepares a reserve for a scan that finds wanted more entities.
func (w *window) openReserve(wanted int) {
	w.mode = modeShortlist
	w.asked += wanted
	w.reset(wanted)
}

// sampleBudget is one category's budget, divided among the rounds.
type sampleBudget struct {
	// quotas has the number of sort keys that each round can still keep. Its last element is the general
	// quota, which any entity can use.
	quotas []int
	// The last sort key seen, its round, and whether it was kept.
	key   sortKey
	round int
	kept  bool
}

// roundOf returns the round that divideBudgets stored in the upper half of an element of candidates.order.
func roundOf(element uint64) int { return int(element >> 32) }

// divideBudgets finds the round of each candidate, and divides each category's budget among the rounds.
// The candidates must be in order of sort key.
func (t *tuned) divideBudgets() {
	c := &t.candidates
	rounds := sampleRounds(t.budget)
	t.sampleBudgets = extend(t.sampleBudgets[:0], len(t.windows))
	for i := range t.sampleBudgets {
		s := &t.sampleBudgets[i]
		s.key = lastKey
		s.quotas = extend(s.quotas[:0], rounds+1)
		clear(s.quotas)
	}
	clear(t.archetypes) // here it holds each archetype's next round
	for at, element := range c.order {
		i := radix.Row(element)
		s := &t.sampleBudgets[c.group(i)]
		if key := c.sortKey(i); key != s.key {
			archetype := archetypeKey(c.group(i), key.archetype())
			s.key = key
			s.round = t.archetypes[archetype]
			if s.round < rounds {
				t.archetypes[archetype]++
			}
			s.quotas[s.round]++
		}
		c.order[at] = uint64(s.round)<<32 | uint64(i)
	}
	for i := range t.reserves {
		t.reserves[i].keys = t.archetypes[t.reserves[i].archetype]
	}
	for i := range t.sampleBudgets {
		t.sampleBudgets[i].divide(t.budget)
	}
}

// divide sets the quotas. On entry, s.quotas holds the number of sort keys in each round.
func (s *sampleBudget) divide(budget int) {
	general := len(s.quotas) - 1
	spent := 0
	for round := range general {
		limit := budget
		if round > 0 {
			limit = budget / reservedShare
		}
		s.quotas[round] = max(0, min(s.quotas[round], limit-spent))
		spent += s.quotas[round]
	}
	s.quotas[general] = budget - spent
	s.key = lastKey
}

// take counts the next candidate against the budget, and reports whether it is kept.
func (s *sampleBudget) take(u *budgetUse, key sortKey, round int) bool {
	if key == s.key {
		return s.kept
	}
	if s.quotas[round] == 0 {
		round = len(s.quotas) - 1 // fall back on the general quota
	}
	s.key = key
	s.kept = s.quotas[round] > 0
	if s.kept {
		s.quotas[round]--
	}
	if u.cut {
		return s.kept
	}
	if s.kept {
		u.keys++
		u.lastKept = key
	} else {
		u.cut = true
		u.firstCut = key
	}
	return s.kept
}
