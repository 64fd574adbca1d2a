package frame

import (
	"math"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
)

// filter sets the block's rows to those that pass the request's filters and may be inside the
// windows, and reports whether there are any. It tests the windows first, because they usually leave
// almost no rows, and then the filters read little of their columns.
func (s *scanner) filter() bool {
	b, pen := s.block, s.pen
	r := pen.request
	if r.Ranking.Computed != nil {
		b.Rows.Fill(b.N)
		pen.computeRanks(b)
	}
	s.matchWindow()
	if b.Rows.Empty() {
		return false
	}
	if len(r.UIDs) > 0 {
		s.narrowToUIDs()
	}
	if ball, limited := r.distanceLimit(); limited {
		pen.locate()
		b.NarrowToBall(&pen.positions, ball, &b.Rows)
	}
	if len(r.View) > 0 {
		pen.locate()
		b.NarrowToVolume(&pen.positions, r.View, &b.Rows)
	}
	if r.Pooled == SkipPooled {
		b.Narrow(r.Groups[pen.group].Category.Active, &b.Rows)
	}
	if r.Where != nil && !b.Rows.Empty() {
		r.Where.Narrow(b)
	}
	return !b.Rows.Empty()
}

// matchWindow sets the block's rows to those inside the windows. Under a ranking it may set more.
func (s *scanner) matchWindow() {
	if !s.pen.request.Ranking.byUID() {
		s.matchRanks(s.to)
		return
	}
	from, to, possible := s.uidRange()
	if !possible {
		s.block.Rows.Fill(0)
		return
	}
	s.block.MatchUIDs(s.pen.uids, from, to, &s.block.Rows)
}

// uidRange returns the range of UID keys inside the window. If the request lists UIDs, it narrows the
// range to lie between the lowest and the highest of those.
func (s *scanner) uidRange() (from, to uint64, possible bool) {
	to = s.to.uid
	if s.resumed {
		from = s.from.uid + 1
		if from == 0 {
			return 0, 0, false // nothing comes after the largest UID
		}
	}
	if keys := s.listed.keys; len(s.pen.request.UIDs) > 0 && len(keys) > 0 {
		from = max(from, keys[0])
		to = min(to, keys[len(keys)-1])
	}
	return from, to, from <= to
}

// matchRanks sets the block's rows to those whose sort key is at most to. It may set some more.
func (s *scanner) matchRanks(to sortKey) {
	b, pen := s.block, s.pen
	pen.locate()
	r := pen.request
	switch {
	case to == lastKey:
		b.Rows.Fill(b.N)
	case r.Ranking.Sample:
		b.MatchScrambledUIDs(pen.uids, uint32(to.rank>>32), &b.Rows)
	case to.unranked != 0 && r.Ranking.Field != nil && !pen.ranks.Present():
		b.MatchUIDs(pen.uids, 0, to.uid, &b.Rows)
	case to.unranked != 0 && r.Ranking.Computed != nil:
		b.MatchUIDs(pen.uids, 0, to.uid, &b.Rows)
		b.Rows.Or(&pen.computed.has)
	case to.unranked != 0:
		b.Rows.Fill(b.N)
	case r.Ranking.Nearest:
		b.Rows.Fill(b.N)
		infinity := uint64(math.Float32bits(float32(math.Inf(1))))
		radius2 := math.Float32frombits(uint32(min(to.rank, infinity)))
		b.NarrowToBall(&pen.positions, r.ball(radius2), &b.Rows)
	default:
		s.matchField(to.rank, &b.Rows)
		// Many entities may share a value, such as full health. Of those that tie with the bound, keep
		// only the ones whose UID is low enough.
		if b.Rows.MoreThan(b.N / 32) {
			var better, lowUID kernel.Bits
			if to.rank > 0 {
				s.matchField(to.rank-1, &better)
			}
			b.MatchUIDs(pen.uids, 0, to.uid, &lowUID)
			b.Rows.And(&lowUID)
			b.Rows.Or(&better)
		}
	}
}

// matchField sets out to the rows whose rank by the ranking's field is at most worstRank.
func (s *scanner) matchField(worstRank uint64, out *kernel.Bits) {
	ranking := s.pen.request.Ranking
	lo, hi := uint64(0), worstRank
	if ranking.Highest {
		lo, hi = ^worstRank, math.MaxUint64
	}
	if ranking.Computed == nil {
		s.block.MatchKeys(ranking.Field, kernel.From(s.pen.ranks, s.block.Start), lo, hi, out)
		return
	}
	s.block.MatchKeys(ranking.Field, s.pen.ranks, lo, hi, out)
	out.And(&s.pen.computed.has)
}

// uidSet holds the sorted keys of the UIDs that a request lists. It also has a bit set of their hashes,
// which rules out most rows without a binary search.
type uidSet struct {
	keys   []uint64
	hashes [1 << 16 / 64]uint64
}

func hashKey(key uint64) uint16 { return uint16(key * kernel.Golden >> 48) }

func (u *uidSet) fill(s *snapshot.Snapshot, uids []drawq.UID) {
	u.keys = u.keys[:0]
	clear(u.hashes[:])
	for _, uid := range uids {
		if key, possible := s.KeyOfUID(uid); possible {
			u.keys = append(u.keys, key)
			hash := hashKey(key)
			u.hashes[hash/64] |= 1 << (hash % 64)
		}
	}
	slices.Sort(u.keys)
}

func (u *uidSet) has(key uint64) bool {
	hash := hashKey(key)
	if u.hashes[hash/64]>>(hash%64)&1 == 0 {
		return false
	}
	_, found := slices.BinarySearch(u.keys, key)
	return found
}

func (s *scanner) narrowToUIDs() {
	const few = 16 // up to this many UIDs, a kernel pass for each is faster than looking up every row
	b, uids := s.block, s.pen.uids
	if len(s.listed.keys) <= few && uids.Column.Present() && b.Rows.MoreThan(b.N/8) {
		var listed, one kernel.Bits
		for _, key := range s.listed.keys {
			b.MatchUIDs(uids, key, key, &one)
			listed.Or(&one)
		}
		b.Rows.And(&listed)
		return
	}

	rows := s.rows[:0]
	for i := range b.Rows.All() {
		rows = append(rows, uint32(b.Start+i))
		if len(rows) == len(s.rows) {
			s.dropUnlisted(rows)
			rows = rows[:0]
		}
	}
	s.dropUnlisted(rows)
}

func (s *scanner) dropUnlisted(rows []uint32) {
	s.block.UIDKeys(s.pen.uids, rows, s.keys[:])
	for i, row := range rows {
		if !s.listed.has(s.keys[i]) {
			s.block.Rows.Remove(int(row) - s.block.Start)
		}
	}
}
