package snapshot

import (
	"iter"
	"math"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/base/bulk"
)

// MaxSample is the most entities in a sample.
const MaxSample = 1024

// Sample yields the tables and rows of about 512 entities, from the tables that pass a test. They
// come in pairs of neighbours, since entities made together are the likeliest to share a value.
func (s *Snapshot) Sample(wanted func(*ecs.Mask) bool) iter.Seq2[int, int] {
	return func(yield func(int, int) bool) { s.sample(wanted, yield) }
}

func (s *Snapshot) sample(wanted func(*ecs.Mask) bool, yield func(table, row int) bool) {
	const pairs = 256
	entities := 0
	for i := range s.Runs {
		if wanted(&s.Runs[i].Mask) {
			entities += s.Runs[i].Rows
		}
	}
	// An odd step meets both members of entities that were made in twos.
	step, next := max(2, entities/pairs|1), 0
	for i := range s.Runs {
		run := &s.Runs[i]
		if !wanted(&run.Mask) {
			continue
		}
		for table := run.First; table < run.End; table++ {
			length := s.Tables[table].Len
			for ; next < length; next += step {
				if !yield(table, next) || next+1 < length && !yield(table, next+1) {
					return
				}
			}
			if next -= length; step == 2 {
				next = 0
			}
		}
	}
}

// SamplePositions fills a sample with exact positions, of those that are finite when drawn.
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
