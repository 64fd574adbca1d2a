package radix

import (
	"math"

	"github.com/massdebug/massdebug/parallel"
)

const (
	// rowsPerWorker is how many rows justify one more worker. Fewer rows also fit in cache without
	// being split into buckets.
	rowsPerWorker = 32 << 10
	// With this many buckets, a million rows give buckets that fit in L1 and need only one more pass.
	bucketBits = 9
	buckets    = 1 << bucketBits
)

// Sorter is a parallel [Sort]. Each worker distributes one part of the rows into buckets, by the top
// digit of the first key. Then each bucket is sorted separately. The zero value is ready to use.
type Sorter struct {
	order, spare []uint64
	keys         [][]uint64
	scale        scale
	lowBits      int // how many bits of a packed key lie below the bucket's digit
	parts        []part
	starts       [buckets + 1]int
	step         func(s *Sorter, task int)
}

// part is one worker's share of the rows.
type part struct {
	rows   []uint64
	lo, hi uint64
	next   [buckets]int // by bucket: first the number of rows, and after placeBuckets where the next goes
}

// Sort is like the function [Sort].
func (s *Sorter) Sort(pool *parallel.Pool, order, spare []uint64, keys ...[]uint64) error {
	if len(order) < 2*rowsPerWorker {
		Sort(order, spare, keys...)
		return nil
	}
	workers := min(pool.Workers(), len(order)/rowsPerWorker)
	if cap(s.parts) < workers {
		s.parts = make([]part, pool.Workers())
	}
	s.order, s.spare = order, spare
	s.keys = append(s.keys[:0], keys...)
	s.parts = s.parts[:workers]
	rowsEach := (len(order) + workers - 1) / workers
	for i := range workers {
		s.parts[i] = part{rows: order[i*rowsEach : min((i+1)*rowsEach, len(order))]}
	}
	run := func(step func(*Sorter, int), tasks int) error {
		s.step = step
		return pool.Run(s, tasks, workers)
	}

	if err := run((*Sorter).findBounds, workers); err != nil {
		return err
	}
	s.chooseScale()
	if err := run((*Sorter).count, workers); err != nil {
		return err
	}
	s.placeBuckets()
	if err := run((*Sorter).distribute, workers); err != nil {
		return err
	}
	return run((*Sorter).sortBucket, buckets)
}

// Do runs one task of the current step.
func (s *Sorter) Do(_, task int) { s.step(s, task) }

func (s *Sorter) findBounds(i int) {
	p := &s.parts[i]
	p.lo, p.hi = bounds(p.rows, s.keys[0])
}

func (s *Sorter) chooseScale() {
	lo, hi := uint64(math.MaxUint64), uint64(0)
	for i := range s.parts {
		lo = min(lo, s.parts[i].lo)
		hi = max(hi, s.parts[i].hi)
	}
	s.scale = scaleOf(lo, hi)
	s.lowBits = max(0, s.scale.width-bucketBits)
}

func (s *Sorter) count(i int) {
	p := &s.parts[i]
	shift := (32 + s.lowBits) & 63
	s.scale.pack(p.rows, s.keys[0])
	for _, word := range p.rows {
		p.next[word>>shift%buckets]++
	}
}

func (s *Sorter) placeBuckets() {
	sum := 0
	for bucket := range buckets {
		for i := range s.parts {
			next := &s.parts[i].next[bucket]
			count := *next
			*next = sum
			sum += count
		}
		s.starts[bucket+1] = sum
	}
}

func (s *Sorter) distribute(i int) {
	p := &s.parts[i]
	shift := (32 + s.lowBits) & 63
	to := s.spare
	for _, word := range p.rows {
		next := &p.next[word>>shift%buckets]
		to[*next] = word
		*next++
	}
}

func (s *Sorter) sortBucket(bucket int) {
	start, end := s.starts[bucket], s.starts[bucket+1]
	order, spare := s.order[start:end], s.spare[start:end]
	sorted := sortWords(spare, order, s.lowBits) // distribute left the rows in spare
	if len(sorted) > 0 && &sorted[0] != &order[0] {
		copy(order, sorted)
	}
	s.scale.breakTies(order, spare, s.keys)
}
