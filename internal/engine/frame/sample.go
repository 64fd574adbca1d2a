package frame

// The Sample ranking orders entities by a hash of their UID, which does not change as they or the
// view move. By itself that would miss five wolves among a million sheep. So a budget is spent on
//
//  1. the first entity of each archetype, in the order of their hashes;
//  2. the second of each, then the third, for a few rounds, until a quarter of the budget is gone;
//  3. the first of all the rest.

import "github.com/massdebug/massdebug/internal/engine/radix"

// reservedShare is the part of a budget, as one in so many, that the later rounds can fill.
const reservedShare = 4

// sampleRounds returns the most places that an archetype is given ahead of its turn.
func sampleRounds(budget int) int { return 1 + budget/64 }

// Under this ranking, a rank is the hash of the UID above the signature of the archetype.
func (k sortKey) archetype() uint32 { return uint32(k.rank) }

func archetypeKey(group int, signature uint32) uint64 { return uint64(group)<<32 | uint64(signature) }

// openReserves gives each archetype of a category's strata a window of its own, which finds its first
// few entities even if they are beyond the category's.
func (t *tuned) openReserves(strata []stratum) {
	clear(t.archetypes)
	for i := range strata {
		s := &strata[i]
		key := archetypeKey(s.group, t.snapshot.Signature(t.snapshot.Runs[s.run].First))
		if t.archetypes[key] == 0 {
			t.reserves = addWindow(t.reserves, s.group)
			t.archetypes[key] = len(t.reserves)
			reserve := &t.reserves[len(t.reserves)-1]
			reserve.archetype = key
			reserve.openReserve(sampleRounds(t.budget) + 1)
		}
		s.reserve = t.archetypes[key] - 1
	}
}

// openReserve readies an archetype's window for a scan that finds so many more entities.
func (w *window) openReserve(wanted int) {
	w.mode, w.asked = shortlists, w.asked+wanted
	w.reset(wanted)
}

// share is how one category's budget is divided.
type share struct {
	// places has those left for each round, and last those for any entity.
	places []int
	// The last sort key seen, its round, and whether it got a place.
	key   sortKey
	round int
	kept  bool
}

// roundOf reads what shareOut leaves above the row, in an element of the candidates' order.
func roundOf(element uint64) int { return int(element >> 32) }

// shareOut finds the round of each candidate, given them in order, and divides the budgets.
func (t *tuned) shareOut() {
	c, rounds := &t.candidates, sampleRounds(t.budget)
	t.shares = resize(t.shares[:0], len(t.windows))
	for i := range t.shares {
		s := &t.shares[i]
		s.places, s.key = resize(s.places[:0], rounds+1), lastKey
		clear(s.places)
	}
	clear(t.archetypes)
	for at, element := range c.order {
		i := radix.Row(element)
		s := &t.shares[c.group(i)]
		if key := c.sortKey(i); key != s.key {
			archetype := archetypeKey(c.group(i), key.archetype())
			if s.key, s.round = key, t.archetypes[archetype]; s.round < rounds {
				t.archetypes[archetype]++
			}
			s.places[s.round]++
		}
		c.order[at] = uint64(s.round)<<32 | uint64(i)
	}
	for i := range t.reserves {
		t.reserves[i].keys = t.archetypes[t.reserves[i].archetype]
	}
	for i := range t.shares {
		t.shares[i].divide(t.budget)
	}
}

// divide turns the number of sort keys in each round into the number of places.
func (s *share) divide(budget int) {
	anyone, spent := len(s.places)-1, 0
	for round, limit := 0, budget; round < anyone; round, limit = round+1, budget/reservedShare {
		s.places[round] = max(0, min(s.places[round], limit-spent))
		spent += s.places[round]
	}
	s.places[anyone], s.key = budget-spent, lastKey
}

// take reports whether the next candidate gets a place.
func (s *share) take(u *budgetUse, key sortKey, round int) bool {
	if key == s.key {
		return s.kept
	}
	if s.places[round] == 0 {
		round = len(s.places) - 1
	}
	if s.key, s.kept = key, s.places[round] > 0; s.kept {
		s.places[round]--
	}
	switch {
	case u.cut:
	case s.kept:
		u.keys, u.lastKept = u.keys+1, key
	default:
		u.cut, u.firstCut = true, key
	}
	return s.kept
}
