package types

import (
	"reflect"
	"time"
)

// Costs are measured in bytes read.
const (
	// referenceCost is the cost of following a reference, which misses the CPU's cache.
	referenceCost = 512
	// EntryCost is the cost of stepping to the next entry of a map.
	EntryCost = 256
	// minCachedCost is the cost above which looking a result up is cheaper than computing it again.
	minCachedCost = 4096
	// slowMapTime is the time above which the result for a map is cached, whatever its cost. Go iterates
	// over all the capacity that a map has ever had, and only the clock reveals how much that is.
	slowMapTime = 20 * time.Microsecond
	// lateCheckInterval is the amount of work between two calls of Late.
	lateCheckInterval = 1 << 20
)

// Memo lets a walk read shared and cyclic data only once. It caches the result for each target that
// was costly to walk, so a walk without such targets allocates nothing. Each further reference to a
// target costs at most minCachedCost, which keeps the work proportional to the distinct data.
//
// A Memo is for one goroutine, and for one kind of result between resets. The zero value is ready.
type Memo struct {
	// Work counts the bytes read, plus a fixed cost for each reference followed.
	Work int64
	// Late, if it is not nil, reports that the pass is being abandoned. Results are then meaningless.
	Late func() bool

	lastLateCheck int64 // the value of Work when Late last returned false
	cachedWork    int64 // the part of Work that is cached, and so will not be repeated
	results       map[visit]uint64
}

// visit is the key of a cached result. It includes the depth because a walk stops at MaxDepth, so the
// result for a target depends on how deep the walk is when it gets there.
type visit struct {
	target Target
	depth  int
}

// Read counts bytes that the walk has read.
func (m *Memo) Read(bytes uintptr) { m.Work += int64(bytes) }

// Follow returns the result for the target of a reference. It calls walk unless the result is cached.
func (m *Memo) Follow(reference Value, depth int, walk func() uint64) uint64 {
	m.Work += referenceCost
	if len(m.results) > 0 {
		if result, known := m.results[visit{reference.Target(), depth}]; known {
			return result
		}
	}
	if m.Work-m.lastLateCheck > lateCheckInterval && m.Late != nil {
		if m.Late() {
			return 0
		}
		m.lastLateCheck = m.Work
	}
	var start time.Time
	if reference.Type.Kind == reflect.Map {
		start = time.Now()
	}
	uncachedBefore := m.Work - m.cachedWork
	result := walk()
	cost := m.Work - m.cachedWork - uncachedBefore
	if cost > minCachedCost || (!start.IsZero() && time.Since(start) > slowMapTime) {
		if m.results == nil {
			m.results = map[visit]uint64{}
		}
		m.results[visit{reference.Target(), depth}] = result
		m.cachedWork += cost
	}
	return result
}

// Reset drops the cached results, which point into the world, but keeps the cache's memory.
func (m *Memo) Reset() {
	if len(m.results) > 0 {
		clear(m.results)
	}
}
