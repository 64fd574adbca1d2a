package radix

import (
	"math/bits"
	"slices"

	"github.com/massdebug/massdebug/parallel"
)

// maxSpread is how many values the range of the keys may have for each key. A worker's set then takes 2 bytes a key.
const maxSpread = 16

// Ranker finds where each row would be in sorted order, without sorting. That needs keys that all differ and lie close
// together, as those from a counter do. It marks the keys in a bit set, and a key's rank is the number of bits below
// its own. The set of a million keys fits in a core's cache, and all else is read and written in order.
//
// The zero value is ready to use.
type Ranker struct {
	keys   []uint64
	ranks  []uint32
	factor uint32
	lo     uint64
	parts  []rankPart
	below  []uint32 // by word of the set: how many keys lie in the words before it
	step   func(r *Ranker, task int)
}

// rankPart is one worker's share of the rows.
type rankPart struct {
	start, end int
	lo, hi     uint64
	set        []uint64
}

// Rank sets ranks[i] to factor times the number of keys below keys[i]. It reports false, and leaves ranks alone, if
// there are few keys, or if they repeat or lie far apart.
func (r *Ranker) Rank(pool *parallel.Pool, keys []uint64, ranks []uint32, factor uint32) (ranked bool, err error) {
	const minKeys, maxWorkers = 256, 4 // the workers' sets are merged by one
	if len(keys) < minKeys {
		return false, nil
	}
	if first := keys[:minKeys]; !dense(slices.Min(first), slices.Max(first), len(keys)) { // such as random keys
		return false, nil
	}
	workers := min(pool.Workers(), 1+len(keys)/rowsPerWorker, maxWorkers)
	r.keys, r.ranks = keys, ranks
	r.factor = factor
	r.parts = slices.Grow(r.parts[:0], maxWorkers)[:workers]
	for i := range r.parts {
		r.parts[i].start = len(keys) / workers * i
		r.parts[i].end = len(keys) / workers * (i + 1)
	}
	r.parts[workers-1].end = len(keys)
	run := func(step func(*Ranker, int)) error {
		r.step = step
		return pool.Run(r, workers, workers)
	}

	if err := run((*Ranker).findBounds); err != nil {
		return false, err
	}
	if made := r.makeSets(); !made {
		return false, nil
	}
	if err := run((*Ranker).mark); err != nil {
		return false, err
	}
	if distinct := r.mergeSets(); distinct < len(keys) {
		return false, nil
	}
	return true, run((*Ranker).lookUp)
}

func dense(lo, hi uint64, keys int) bool { return (hi-lo)/maxSpread < uint64(keys) }

// Do runs one task of the current step.
func (r *Ranker) Do(_, task int) { r.step(r, task) }

func (r *Ranker) findBounds(i int) {
	p := &r.parts[i]
	keys := r.keys[p.start:p.end]
	lo, hi := keys[0], keys[0]
	for _, key := range keys {
		lo, hi = min(lo, key), max(hi, key)
	}
	p.lo, p.hi = lo, hi
}

// makeSets gives each part a set for the range of all keys. It reports false if that range is too wide.
func (r *Ranker) makeSets() bool {
	lo, hi := r.parts[0].lo, r.parts[0].hi
	for _, p := range r.parts {
		lo, hi = min(lo, p.lo), max(hi, p.hi)
	}
	if !dense(lo, hi, len(r.keys)) {
		return false
	}
	r.lo = lo
	words := int((hi-lo)/64) + 1
	for i := range r.parts {
		r.parts[i].set = resize(r.parts[i].set, words)
	}
	r.below = resize(r.below, words)
	return true
}

// resize returns a slice of n elements with any content. It leaves room, since the range of a world's keys drifts.
func resize[T any](s []T, n int) []T {
	if n > cap(s) {
		return make([]T, n, 2*n)
	}
	return s[:n]
}

func (r *Ranker) mark(i int) {
	p := &r.parts[i]
	set, lo := p.set, r.lo
	clear(set)
	for _, key := range r.keys[p.start:p.end] {
		bit := key - lo
		set[bit/64] |= 1 << (bit % 64)
	}
}

// mergeSets leaves all keys in the first part's set, fills in below, and returns the number of distinct keys.
func (r *Ranker) mergeSets() (distinct int) {
	all := r.parts[0].set
	for _, p := range r.parts[1:] {
		for i, word := range p.set {
			all[i] |= word
		}
	}
	for i, word := range all {
		r.below[i] = uint32(distinct)
		distinct += bits.OnesCount64(word)
	}
	return distinct
}

func (r *Ranker) lookUp(i int) {
	p := &r.parts[i]
	keys := r.keys[p.start:p.end]
	ranks := r.ranks[p.start:][:len(keys)]
	set := r.parts[0].set
	below := r.below[:len(set)]
	lo, factor := r.lo, r.factor
	for i, key := range keys {
		bit := key - lo
		inWord := bits.OnesCount64(set[bit/64] & (1<<(bit%64) - 1))
		ranks[i] = (below[bit/64] + uint32(inWord)) * factor
	}
}
