package scan

import (
	"math"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// Narrow removes the rows that fail a condition.
func (b *Block) Narrow(c *snapshot.Condition, rows *kernel.Bits) {
	if c == nil {
		return
	}
	column := b.Column(c.Component)
	if c.Number == nil || column.Stride == 0 { // all rows are alike
		if !c.Holds(column, 0) {
			rows.Fill(0)
		}
		return
	}
	if c.Name != nil {
		b.narrowByName(c, column, rows)
		return
	}
	sparse := b.PrefetchIfSparse(column, rows)
	if !sparse && c.Number.Direct() {
		b.Kernels.Match(column, c.Number.Offset(), c.Number.Format.Size, b.N, c.Range, &b.passed)
		if c.Negate {
			rows.AndNot(&b.passed)
		} else {
			rows.AndFirst(&b.passed, b.N)
		}
		return
	}
	rows.Keep(func(row int) bool { return c.Holds(column, row) })
}

// narrowByName is Narrow for a test of an enum's name. It goes row by row only if some value is new to the test.
func (b *Block) narrowByName(c *snapshot.Condition, column ecs.Column, rows *kernel.Bits) {
	answers := c.Name.Answers()
	rest := *rows
	b.RemoveValues(c.Number, answers.Tested, &rest)
	if !rest.Empty() {
		rows.Keep(func(row int) bool { return c.Holds(column, row) })
		return
	}
	rest = *rows
	b.RemoveValues(c.Number, answers.Passed, &rest)
	if c.Negate {
		*rows = rest
	} else {
		rows.AndNot(&rest)
	}
}

// RemoveValues removes the rows in which an integer has one of a set of values. The block must have its column.
func (b *Block) RemoveValues(n *snapshot.Number, values *types.ValueSet, rows *kernel.Bits) {
	column := b.Column(n.Component)
	tested := 0 // how many of the values the kernels have looked for
	for _, test := range values.Ranges {
		if !n.Direct() || column.Stride == 0 || b.PrefetchIfSparse(column, rows) {
			break
		}
		b.Kernels.Match(column, n.Offset(), n.Format.Size, b.N, test, &b.passed)
		rows.AndNot(&b.passed)
		tested += int(test.Span&n.Format.AllBits()) + 1
	}
	if tested < len(values.Values) {
		rows.Keep(func(row int) bool {
			bits, ok := n.Bits(column, row)
			return !ok || !values.Has(n.Format.Widen(bits))
		})
	}
}

// NarrowToBall removes the rows whose position is not in or on a ball.
func (b *Block) NarrowToBall(positions *snapshot.Positions, ball kernel.Ball, rows *kernel.Bits) {
	sparse := b.PrefetchIfSparse(kernel.From(positions.Column, b.Start), rows)
	if !sparse && positions.Packed.Present() {
		b.Expect(positions.Position.Component)
		b.Kernels.Within(kernel.From(positions.Packed, b.Start), b.N, ball, &b.passed)
		rows.And(&b.passed)
		return
	}
	rows.Keep(func(row int) bool {
		at, ok := positions.At(b.Start + row)
		return ok && ball.Contains(at)
	})
}

// NarrowToVolume removes the rows whose position is not in or on a volume.
func (b *Block) NarrowToVolume(positions *snapshot.Positions, volume kernel.Volume, rows *kernel.Bits) {
	sparse := b.PrefetchIfSparse(kernel.From(positions.Column, b.Start), rows)
	if !sparse {
		if matched := b.matchVolume(positions, volume, &b.passed); matched {
			b.Expect(positions.Position.Component)
			rows.And(&b.passed)
			return
		}
	}
	rows.Keep(func(row int) bool {
		at, ok := positions.At(b.Start + row)
		return ok && volume.Contains(at)
	})
}

// matchVolume sets out to the rows in a volume. It reports false if no kernel can read their positions.
func (b *Block) matchVolume(positions *snapshot.Positions, volume kernel.Volume, out *kernel.Bits) bool {
	if positions.Packed.Present() {
		b.Kernels.Inside(kernel.From(positions.Packed, b.Start), b.N, volume, out)
		return true
	}
	if !positions.Column.Present() || positions.Position.Vector == nil {
		return false
	}
	coordinates, direct := positions.Position.Vector.Coordinates()
	coordinates.Origin = positions.Position.Origin
	for row := 0; direct && row < b.N; row += kernel.MaxPoints {
		b.Kernels.LoadPoints(&b.points, kernel.From(positions.Column, b.Start+row), b.N-row, &coordinates)
		b.Kernels.InsidePoints(&b.points, volume, out[row/64:])
	}
	b.points.Clear()
	return direct
}

// MatchKeys sets out to the rows in which a number's key lies from lo to hi. column starts at the
// block. No kernel can test a number that lies behind a pointer, so in that case it sets all rows.
func (b *Block) MatchKeys(n *snapshot.Number, column ecs.Column, lo, hi uint64, out *kernel.Bits) {
	if n.Format.Class == kernel.Float && lo == n.Format.ZeroKey() {
		lo-- // -0 counts as 0
	}
	test, possible := n.Format.Between(lo, hi)
	switch {
	case !column.Present() || !possible:
		out.Fill(0)
	case !n.Direct():
		out.Fill(b.N)
	default:
		b.Expect(n.Component)
		b.Kernels.Match(column, n.Offset(), n.Format.Size, b.N, test, out)
	}
}

// MatchUIDs sets out to the rows whose UID has a key from lo to hi, given the table's UIDs.
func (b *Block) MatchUIDs(uids snapshot.UIDs, lo, hi uint64, out *kernel.Bits) {
	s := b.Snapshot
	switch {
	case lo == 0 && hi == math.MaxUint64:
		out.Fill(b.N)
	case !uids.Column.Present():
		// In a table without the UID field, the entity indices serve as UIDs.
		lo = max(lo, s.KeyOfIndex(0))
		hi = min(hi, s.KeyOfIndex(math.MaxUint32))
		if lo > hi {
			out.Fill(0)
			return
		}
		b.MatchIndices(uint32(lo), uint32(hi), out)
	case s.UID.Direct():
		b.MatchKeys(s.UID, kernel.From(uids.Column, b.Start), lo, hi, out)
	default:
		out.Fill(b.N)
		for row := range b.N {
			if key := uids.Key(b.Start + row); key < lo || key > hi {
				out.Remove(row)
			}
		}
	}
}

// MatchScrambledUIDs sets out to the rows whose [ScrambledUID] is at most a limit. Where no kernel
// suits the UID's field, it sets all rows.
func (b *Block) MatchScrambledUIDs(uids snapshot.UIDs, limit uint32, out *kernel.Bits) {
	uid := b.Snapshot.UID
	switch {
	case !uids.Column.Present():
		b.Kernels.MatchScrambled(kernel.ColumnOf(b.Indices()), 4, b.N, limit, out)
	case uid.Direct() && uid.Format.Size >= 4:
		b.Expect(uid.Component)
		values := kernel.Field(kernel.From(uids.Column, b.Start), uid.Offset())
		b.Kernels.MatchScrambled(values, uid.Format.Size, b.N, limit, out)
	default:
		out.Fill(b.N)
	}
}

// ScrambledUID returns a hash of the UID that a key stands for.
func ScrambledUID(s *snapshot.Snapshot, key uint64) uint32 {
	if s.UID != nil && s.UID.Format.Size == 8 {
		return kernel.Scramble(kernel.Fold(key ^ s.UID.Format.ZeroKey()))
	}
	return kernel.Scramble(uint32(key))
}

// MatchIndices sets out to the rows whose entity index lies from lo to hi.
func (b *Block) MatchIndices(lo, hi uint32, out *kernel.Bits) {
	format := kernel.Format{Class: kernel.Unsigned, Size: 4}
	test, _ := format.Between(uint64(lo), uint64(hi))
	b.Kernels.Match(kernel.ColumnOf(b.Indices()), 0, format.Size, b.N, test, out)
}

// UIDKeys fills dst with the UID keys of at most a block of rows. The rows must be ascending, and are
// counted from the start of the table.
func (b *Block) UIDKeys(uids snapshot.UIDs, rows []uint32, dst []uint64) {
	s := b.Snapshot
	switch {
	case !uids.Column.Present():
		for i, index := range b.IndicesAt(rows) {
			dst[i] = s.KeyOfIndex(index)
		}
	case s.UID.Direct():
		s.UID.Format.GatherKeys(kernel.Field(uids.Column, s.UID.Offset()), rows, dst)
	default:
		for i, row := range rows {
			dst[i] = uids.Key(int(row))
		}
	}
}
