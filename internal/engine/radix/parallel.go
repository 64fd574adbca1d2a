package radix

import (
	"math"

	"github.com/massdebug/massdebug/parallel"
)

const (
	// rowsPerWorker is how many rows pay for one more worker. Fewer also fit in cache as they are.
	rowsPerWorker = 32 << 10
	// A million rows in this many buckets leave each within L1, and one digit from sorted.
	bucketBits = 9
	buckets    = 1 << bucketBits
)

// Sorter is [Sort] on a pool. Workers deal the rows into buckets by the top digit of the first key,
// each from its own stretch; then every bucket is sorted by itself. The zero value is ready.
type Sorter struct {
	order, spare []uint64
	keys         [][]uint64
	scale        scale
	lowBits      int // of a packed key, below its bucket
	parts        []part
	starts       [buckets + 1]int
	step         func(s *Sorter, task int)
}

// part is one stretch of the rows.
type part struct {
	rows   []uint64
	lo, hi uint64
	next   [buckets]int // first its count in each bucket, and then where its next row goes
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
	s.order, s.spare, s.keys, s.parts = order, spare, append(s.keys[:0], keys...), s.parts[:workers]
	for i, each := 0, (len(order)+workers-1)/workers; i < workers; i++ {
		s.parts[i] = part{rows: order[i*each : min((i+1)*each, len(order))]}
	}
	run := func(step func(*Sorter, int), tasks int) error {
		s.step = step
		return pool.Run(s, tasks, workers)
	}

	if err := run((*Sorter).measure, workers); err != nil {
		return err
	}
	s.chooseScale()
	if err := run((*Sorter).count, workers); err != nil {
		return err
	}
	s.placeBuckets()
	if err := run((*Sorter).deal, workers); err != nil {
		return err
	}
	return run((*Sorter).sortBucket, buckets)
}

// Do runs one task of the current step.
func (s *Sorter) Do(_, task int) { s.step(s, task) }

func (s *Sorter) measure(i int) {
	p := &s.parts[i]
	p.lo, p.hi = bounds(p.rows, s.keys[0])
}

func (s *Sorter) chooseScale() {
	lo, hi := uint64(math.MaxUint64), uint64(0)
	for i := range s.parts {
		lo, hi = min(lo, s.parts[i].lo), max(hi, s.parts[i].hi)
	}
	s.scale = scaleOf(lo, hi)
	s.lowBits = max(0, s.scale.width-bucketBits)
}

func (s *Sorter) count(i int) {
	p, shift := &s.parts[i], (32+s.lowBits)&63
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
			*next, sum = sum, sum+*next
		}
		s.starts[bucket+1] = sum
	}
}

func (s *Sorter) deal(i int) {
	p, shift, to := &s.parts[i], (32+s.lowBits)&63, s.spare
	for _, word := range p.rows {
		next := &p.next[word>>shift%buckets]
		to[*next] = word
		*next++
	}
}

func (s *Sorter) sortBucket(bucket int) {
	start, end := s.starts[bucket], s.starts[bucket+1]
	order, spare := s.order[start:end], s.spare[start:end]
	if sorted := sortWords(spare, order, s.lowBits); len(sorted) > 0 && &sorted[0] != &order[0] {
		copy(order, sorted)
	}
	s.scale.breakTies(order, spare, s.keys)
}
