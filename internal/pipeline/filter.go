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
		to := w.to.uid
		if keys := r.OnlyUIDs; len(keys) > 0 {
			from, to = max(from, keys[0]), min(to, keys[len(keys)-1])
		}
		if from > to {
			return 0
		}
		s.pen.uids.Match(s.worker, start, n, from, to, &s.bits)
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

// sieve has a bit for each value of a hash of the listed UIDs. It spares most rows a search.
type sieve [1 << 16 / 64]uint64

func sieveBit(key uint64) uint16 { return uint16(key * 0x9e3779b97f4a7c15 >> 48) }

func (v *sieve) fill(keys []uint64) {
	clear(v[:])
	for _, key := range keys {
		v[sieveBit(key)/64] |= 1 << (sieveBit(key) % 64)
	}
}

func (v *sieve) mayHold(key uint64) bool { return v[sieveBit(key)/64]>>(sieveBit(key)%64)&1 != 0 }

func (s *scanner) narrowToUIDs(keys []uint64, start, n int) {
	const few = 16 // a kernel pass for each is faster than a look at each row
	uids := s.pen.uids
	if len(keys) <= few && uids.Column.Present() && s.bits.Count() > n/8 {
		var listed, one view.Bits
		for _, key := range keys {
			uids.Match(s.worker, start, n, key, key, &one)
			listed.Or(&one)
		}
		s.bits.And(&listed)
		return
	}

	rows := s.picked[:0]
	for i := range s.bits.All() {
		if rows = append(rows, uint32(start+i)); len(rows) == len(s.picked) {
			s.dropUnlisted(keys, start, rows)
			rows = rows[:0]
		}
	}
	s.dropUnlisted(keys, start, rows)
}

func (s *scanner) dropUnlisted(keys []uint64, start int, rows []uint32) {
	var found [len(s.picked)]uint64
	s.pen.uids.Keys(s.worker, rows, found[:])
	for i, row := range rows {
		listed := s.sieve.mayHold(found[i])
		if listed {
			_, listed = slices.BinarySearch(keys, found[i])
		}
		if !listed {
			s.bits.Remove(int(row) - start)
		}
	}
}
