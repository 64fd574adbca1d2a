package snapshot

import (
	"iter"
	"math"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/bulk"
)

// MaxSample is the largest number of entities in a sample.
const MaxSample = 1024

// Sample yields the table and row of about 512 entities, from the tables whose mask is wanted. It yields
// pairs of neighbouring rows, since entities that were created together are the likeliest to share a
// value.
func (s *Snapshot) Sample(wanted func(*ecs.Mask) bool) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) { s.sample(wanted, yield) }
}

func (s *Snapshot) sample(wanted func(*ecs.Mask) bool, yield func(table, row int) bool) {
	const pairs = 256
	entities := 0
	for i := range s.TableRuns {
		if wanted(&s.TableRuns[i].Mask) {
			entities += s.TableRuns[i].Rows
		}
	}
	// The step is odd, so that the pairs start on both even and odd rows. Otherwise, if entities were
	// created in twos, a pair might never hold both of them. In a small world the step is 2, which
	// yields every row.
	step := max(2, (entities/pairs)|1)
	next := 0 // the first row of the next pair, counted from the start of the current table
	for i := range s.TableRuns {
		run := &s.TableRuns[i]
		if !wanted(&run.Mask) {
			continue
		}
		for table := run.First; table < run.End; table++ {
			length := s.Tables[table].Len
			for ; next < length; next += step {
				if !yield(table, next) {
					return
				}
				if next+1 < length && !yield(table, next+1) {
					return
				}
			}
			next -= length
			if step == 2 {
				next = 0 // do not skip the first row after a table of odd length
			}
		}
	}
}

// SamplePositions fills a sample with exact positions. It skips those that are not finite as float32s.
func (s *Snapshot) SamplePositions(into *bulk.Sample) {
	into.Reset(MaxSample)
	positions := Positions{table: -1}
	for table, row := range s.Sample(func(mask *ecs.Mask) bool { return s.Position.In(mask) != nil }) {
		if table != positions.table {
			positions = s.Positions(table)
		}
		p, ok := positions.Position.Exact(positions.Column, row)
		if ok && max(math.Abs(p[0]), math.Abs(p[1]), math.Abs(p[2])) <= math.MaxFloat32 {
			into.Points = append(into.Points, p)
		}
	}
}
