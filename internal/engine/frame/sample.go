package frame

// The Sample ranking orders entities by a hash of their UID, which does not change as they or the
// view move. By itself that would miss five wolves among a million sheep. So a budget is spent on
//
//  1. the first entity of each archetype, in the order of their hashes;
//  2. the second of each, then the third, for a few rounds, until a quarter of the budget is gone;
//  3. the first of all the rest.

import (
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/radix"
)

// reservedShare is the part of a budget, as one in so many, that the later rounds can fill.
const reservedShare = 4

// sampleRounds returns the most places that an archetype is given ahead of its turn.
func sampleRounds(budget int) int { return 1 + budget/64 }

// sampleRank returns the hash of a UID's key, above the signature of the bound table's archetype.
func (p *Pen) sampleRank(uid uint64) uint64 {
	bits := uint32(uid)
	if p.uids.Column.Present() && p.snapshot.UID.Format.Size == 8 {
		bits = kernel.Fold(uid ^ p.snapshot.UID.Format.ZeroKey())
	}
	return uint64(kernel.Scramble(bits))<<32 | uint64(p.signature)
}

func (k sortKey) archetype() uint32 { return uint32(k.rank) }

// shares is the scratch space of spendOnSamples.
type shares struct {
	seen   map[uint32]int
	rounds []int
	places []int
	kept   []bool
}

// spendOnSamples is spendBudgets for the Sample ranking.
func (t *tuned) spendOnSamples() {
	c, s, last := &t.candidates, &t.shares, sampleRounds(t.budget)
	if s.seen == nil {
		s.seen = map[uint32]int{}
	}
	s.rounds, s.kept, s.places = resize(s.rounds, len(c.rows)), resize(s.kept, len(c.rows)), resize(s.places[:0], last+1)
	for group := range t.windows {
		clear(s.seen)
		clear(s.places)
		u := &t.windows[group].budgetUse
		previous, round := lastKey, 0
		for _, element := range c.order {
			if i := radix.Row(element); c.group(i) == group {
				if key := c.sortKey(i); key != previous {
					previous, round = key, min(s.seen[key.archetype()], last)
					s.seen[key.archetype()]++
					s.places[round]++
				}
				s.rounds[i] = round
			}
		}
		s.places[0] = min(s.places[0], t.budget)
		spent := s.places[0]
		for round := 1; round < last; round++ {
			s.places[round] = max(0, min(s.places[round], t.budget/reservedShare-spent))
			spent += s.places[round]
		}
		s.places[last] = t.budget - spent
		previous, kept := lastKey, false
		for _, element := range c.order {
			if i := radix.Row(element); c.group(i) == group {
				if key := c.sortKey(i); key != previous {
					round := s.rounds[i]
					if s.places[round] == 0 {
						round = last
					}
					if previous, kept = key, s.places[round] > 0; kept {
						s.places[round]--
					}
					if u.cut = u.cut || !kept; !u.cut {
						u.lastKept = key
					}
				}
				s.kept[i] = kept
			}
		}
	}
	c.order = slices.DeleteFunc(c.order, func(element uint64) bool { return !s.kept[radix.Row(element)] })
}
