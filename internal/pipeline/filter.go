package pipeline

import (
	"math"
	"slices"

	"github.com/massdebug/massdebug/internal/view"
)

// filter sets s.bits to the rows of a block that are inside the window and pass the request's
// filters. The window goes first: it usually leaves nothing, and then no other column is read.
func (s *scanner) filter(w *window, start, n int) (found int) {
	r := s.pen.request
	if r.Ranking.byUID() {
		from := uint64(0)
		if w.resumed {
			from = w.from.uid + 1
		}
		if w.resumed && from == 0 {
			return 0 // nothing comes after the largest UID
		}
		s.pen.uids.Match(s.worker, start, n, from, w.to.uid, &s.bits)
	} else {
		s.matchRanks(w.to, start, n)
	}
	if s.bits == (view.Bits{}) {
		return 0
	}

	s.pen.bind()
	if r.FilterUIDs {
		s.narrowToUIDs(r.OnlyUIDs, start, n)
	}
	if r.MaxDistance > 0 {
		s.pen.positions.Narrow(start, n, r.ball(r.MaxDistance*r.MaxDistance), &s.bits)
	}
	if r.Pooled == SkipPooled {
		s.pen.active.Narrow(start, n, &s.bits)
	}
	if r.Where != nil && s.bits != (view.Bits{}) {
		r.Where.Narrow(s.worker, s.pen.table, start, n, &s.bits)
	}
	if !r.Ranking.byUID() {
		for i := range s.bits.All() {
			if !w.contains(s.pen.placeOf(start + i)) {
				s.bits.Remove(i)
			}
		}
	}
	return s.bits.Count()
}

// matchRanks sets s.bits to the rows up to a place, and perhaps some more.
func (s *scanner) matchRanks(to place, start, n int) {
	pen := s.pen
	pen.bind()
	switch r := pen.request; {
	case to == lastPlace:
		s.bits.Fill(n)
	case to.unranked != 0 && r.Ranking.Field != nil && !pen.ranks.Present():
		pen.uids.Match(s.worker, start, n, 0, to.uid, &s.bits)
	case to.unranked != 0:
		s.bits.Fill(n)
	case r.Ranking.Nearest:
		s.bits.Fill(n)
		infinity := uint64(math.Float32bits(float32(math.Inf(1))))
		pen.positions.Narrow(start, n, r.ball(math.Float32frombits(uint32(min(to.rank, infinity)))), &s.bits)
	default:
		s.matchField(to.rank, start, n, &s.bits)
		// Whole armies share a value, such as full health. Among those at the edge, UIDs decide.
		if s.bits.Count() > n/32 {
			var better, lowUID view.Bits
			if to.rank > 0 {
				s.matchField(to.rank-1, start, n, &better)
			}
			pen.uids.Match(s.worker, start, n, 0, to.uid, &lowUID)
			s.bits.And(&lowUID)
			s.bits.Or(&better)
		}
	}
}

func (s *scanner) matchField(worstRank uint64, start, n int, out *view.Bits) {
	ranking := s.pen.request.Ranking
	lo, hi := uint64(0), worstRank
	if ranking.Highest {
		lo, hi = ^worstRank, math.MaxUint64
	}
	ranking.Field.Candidates(s.pen.world.Kernels, s.pen.ranks, start, n, lo, hi, out)
}

func (s *scanner) narrowToUIDs(keys []uint64, start, n int) {
	const few = 16 // a kernel pass for each is faster than a search for each row
	if len(keys) <= few && s.pen.uids.Column.Present() && s.bits.Count() > n/8 {
		var listed, one view.Bits
		for _, key := range keys {
			s.pen.uids.Match(s.worker, start, n, key, key, &one)
			listed.Or(&one)
		}
		s.bits.And(&listed)
		return
	}
	for i := range s.bits.All() {
		if _, listed := slices.BinarySearch(keys, s.pen.uids.Key(start+i)); !listed {
			s.bits.Remove(i)
		}
	}
}
