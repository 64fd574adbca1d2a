// Package walk follows the references in a value to any depth. It ends on cyclic data, reads shared data
// about once, and uses little stack.
//
//   - To get a [Key] for a kind of result, call [NewTestKey] or [NewHashKey].
//   - For a reference that may lead on without end (see [types.Type.Unbounded]), call [Walker.Follow].
//   - For any other reference, call [Walker.Cached].
//
// A [Rule] folds what one reference leads to into a result, and calls the walker for the references
// inside. Most data is shallow, so Follow first simply recurses. If it meets a cycle or gets too deep, it
// starts again from the outermost reference with a worklist:
//
//	discover              find components          resolve each, children first
//	breadth first   ──▶   strongly connected  ──▶  one node: fold it, as the recursion would have
//	(graph.go)            (components.go)          a cycle:  OR, or hash it as a whole (cycles.go)
//
// Data is read twice if it is hashed and has a cycle, or a chain of over 64 references. Slices that overlap but
// differ count as distinct data. A map costs as much as it did at its largest.
//
// A result depends only on the values that can be reached, and on the paths to them. It does not depend
// on addresses, on what is shared, or on what the walker has seen before.
package walk

import (
	"reflect"
	"sync/atomic"
	"time"

	"github.com/massdebug/massdebug/internal/engine/types"
)

// Costs are measured in bytes read.
const (
	// referenceCost is the cost of following a reference, which misses the CPU's cache.
	referenceCost = 512
	// minCachedCost is the cost above which looking a result up is cheaper than computing it again.
	minCachedCost = 4096
	// minKeptCost is the cost of a walk above which its cached results are kept until Reset.
	minKeptCost = 64 << 10
	// lateCheckInterval is the amount of work between two calls of Late.
	lateCheckInterval = 1 << 20
)

const (
	// shallowDepth is how many references in a row Follow recurses through before it looks for a cycle.
	shallowDepth = 4
	// maxRecursion is how many it recurses through in all.
	maxRecursion = 64
)

// Rule computes one kind of result.
type Rule interface {
	// Fold returns the result for what a reference leads to. It may be called several times for the same
	// reference, and the walker may then give it stand-ins for the results of the references inside.
	Fold(reference types.Value) uint64
}

// Key stands for one kind of result, and keeps it apart from the others in a walker's cache.
type Key uint64

var keys atomic.Uint64

// NewTestKey returns a key for a test, whose result is 1 if it finds something and otherwise 0. A rule
// for a test must return 1 if any reference inside gives 1.
func NewTestKey() Key { return Key(2 * keys.Add(1)) }

// NewHashKey returns a key for a hash. A rule for a hash must follow the references inside in a fixed
// order, except for the entries of a map; see [Walker.EndEntry].
func NewHashKey() Key { return NewTestKey() + 1 }

func (k Key) isHash() bool { return k%2 == 1 }

// Walker follows references for one goroutine. It caches the result for each target that was costly to
// walk, so a walk without such targets allocates nothing. Each further reference to a target costs little,
// which keeps the work proportional to the distinct data. The zero value is ready.
type Walker struct {
	// Work counts the bytes read, plus a fixed cost for each reference followed.
	Work int64
	// Late, if it is not nil, reports that the pass is being abandoned. Results are then meaningless.
	Late func() bool

	late          bool  // the last result of Late
	lastLateCheck int64 // the value of Work when Late last returned false
	slowMaps      int64 // how many maps took longer than types.SlowMapTime
	cachedEffort  int64 // the part of the effort that is cached, and so will not be repeated

	phase phase
	depth int // how many calls of Follow are in progress
	// path has the targets of those calls, from shallowDepth on. The rest is left over from earlier calls.
	path [maxRecursion - shallowDepth]types.Target

	cache cache
	graph graph
}

// phase says what Follow does with a reference.
type phase uint8

const (
	recursing   phase = iota // folds it
	unwinding                // nothing, since the recursion has been given up
	discovering              // adds it to the graph
	resolving                // looks its result up in the graph
)

// Read counts bytes that the walk has read.
func (w *Walker) Read(bytes uintptr) { w.Work += int64(bytes) }

// Unwinding reports that the result of the fold in progress will be thrown away, so a loop may stop.
func (w *Walker) Unwinding() bool { return w.phase == unwinding }

// Cached returns the result for the target of a reference. It calls fold unless the result is cached.
// Nothing stops the recursion, so fold must not lead back here without end.
func (w *Walker) Cached(key Key, reference types.Value, fold func() uint64) uint64 {
	w.Work += referenceCost
	if len(w.cache.results) > 0 {
		if result, known := w.cache.results[visit{reference.Target(), key}]; known {
			return result
		}
	}
	if w.isLate() || w.Unwinding() {
		return 0
	}
	before := w.uncachedEffort()
	var result uint64
	if reference.Type.Kind == reflect.Map {
		result = w.timeMap(fold)
	} else {
		result = fold()
	}
	if cost := w.uncachedEffort() - before; cost > minCachedCost {
		w.store(visit{reference.Target(), key}, result, cost)
	}
	return result
}

// Follow returns a rule's result for the target of a reference, which must not be nil.
//
// It repeats the steps of Cached, because calling that with a closure doubles the time for short lists.
func (w *Walker) Follow(key Key, reference types.Value, rule Rule) uint64 {
	w.Work += referenceCost
	switch w.phase {
	case unwinding:
		return 0
	case discovering:
		return w.link(reference, rule)
	case resolving:
		return w.graph.resultOf(reference)
	}
	if len(w.cache.results) > 0 {
		if result, known := w.cache.results[visit{reference.Target(), key}]; known {
			return result
		}
	}
	if w.isLate() {
		return 0
	}
	if w.depth >= shallowDepth && !w.extendPath(reference) {
		w.phase = unwinding
		return 0
	}

	effortBefore := w.effort()
	uncachedBefore := w.uncachedEffort()
	w.depth++
	var result uint64
	if reference.Type.Kind == reflect.Map {
		result = w.timeMap(func() uint64 { return rule.Fold(reference) })
	} else {
		result = rule.Fold(reference)
	}
	result = w.cache.canonical(result)
	if cost := w.uncachedEffort() - uncachedBefore; cost > minCachedCost {
		w.store(visit{reference.Target(), key}, result, cost)
	}
	if w.depth == 1 && w.Unwinding() {
		result = w.followInGraph(key, reference, rule)
	}
	w.depth--
	if w.depth == 0 && len(w.cache.recentVisits) > 0 {
		w.cache.endWalk(w.effort() - effortBefore)
	}
	return result
}

// extendPath puts a reference's target on the path. It returns false if the recursion is too deep, or is
// going round a cycle: it then soon meets the target that is halfway up the path (Floyd's method).
func (w *Walker) extendPath(reference types.Value) bool {
	length := w.depth - shallowDepth
	target := reference.Target()
	if length == len(w.path) || (length > 0 && w.path[(length-1)/2] == target) {
		return false
	}
	w.path[length] = target
	return true
}

// store caches a result, unless it is meaningless.
func (w *Walker) store(v visit, result uint64, cost int64) {
	if w.late || w.Unwinding() {
		return
	}
	w.cachedEffort += cost
	if w.depth == 0 { // outside Follow, a result rests on no cycle
		w.cache.put(v, result)
	} else {
		w.cache.putRecent(v, result)
	}
}

// timeMap calls fold for a map, and counts the map if it is slow. Go iterates over all the capacity that
// a map has ever had, and only the clock reveals how much that is.
func (w *Walker) timeMap(fold func() uint64) uint64 {
	start := time.Now()
	result := fold()
	if time.Since(start) > types.SlowMapTime {
		w.slowMaps++
	}
	return result
}

// effort is Work, plus enough for each slow map that its result is cached and kept.
func (w *Walker) effort() int64 { return w.Work + w.slowMaps*minKeptCost }

func (w *Walker) uncachedEffort() int64 { return w.effort() - w.cachedEffort }

// isLate calls Late now and then. Once Late has returned true, it calls it every time.
func (w *Walker) isLate() bool { return w.Work-w.lastLateCheck > lateCheckInterval && w.checkLate() }

func (w *Walker) checkLate() bool {
	w.late = w.Late != nil && w.Late()
	if !w.late {
		w.lastLateCheck = w.Work
	}
	return w.late
}

// Reset drops everything that points into the world, but keeps the memory. It also ends a walk that a
// panic has interrupted.
func (w *Walker) Reset() {
	w.phase = recursing
	w.depth = 0
	if w.path[0] != (types.Target{}) {
		clear(w.path[:])
	}
	w.cache.reset()
	if len(w.graph.nodes) > 0 {
		w.graph = graph{}
	}
}
