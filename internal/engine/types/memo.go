package types

import (
	"reflect"
	"time"
)

const (
	// referenceCost is what following a reference costs, in bytes read: it misses the cache.
	referenceCost = 512
	// EntryCost is the same for a step through a map.
	EntryCost = 256
	// worthKeeping is the cost from which looking a result up beats working it out again.
	worthKeeping = 4096
	// slowMap is the time from which a walk through a map is worth keeping too. Go steps through all
	// the room that a map has ever had, and nothing but the clock tells how much that is.
	slowMap = 20 * time.Microsecond
	// askEvery is how much work lies between two calls of Late.
	askEvery = 1 << 20
)

// Memo lets a walk read shared and cyclic data once. It keeps the result for each target that was
// costly to walk, and a walk that meets none allocates nothing. A target costs at most
// worthKeeping again at each reference to it, so the work follows the distinct data.
//
// It is for one goroutine, and one kind of result between resets. The zero value is ready.
type Memo struct {
	// Work counts the bytes read, with an allowance for each reference followed.
	Work int64
	// Late, unless it is nil, reports that the pass is being given up. Results then mean nothing.
	Late func() bool

	asked   int64 // the Work at which Late last said no
	saved   int64 // the part of Work that will not be done again
	results map[visit]uint64
}

// A walk stops at MaxDepth, so its result depends on the depth at which it meets a target.
type visit struct {
	target Target
	depth  int
}

// Read counts bytes that the walk has read.
func (m *Memo) Read(bytes uintptr) { m.Work += int64(bytes) }

// Follow returns the result of walking what a reference leads to.
func (m *Memo) Follow(reference Value, depth int, walk func() uint64) uint64 {
	m.Work += referenceCost
	if len(m.results) > 0 {
		if result, known := m.results[visit{reference.Target(), depth}]; known {
			return result
		}
	}
	if m.Work-m.asked > askEvery && m.Late != nil {
		if m.Late() {
			return 0
		}
		m.asked = m.Work
	}
	var start time.Time
	if reference.Type.Kind == reflect.Map {
		start = time.Now()
	}
	before := m.Work - m.saved
	result := walk()
	if cost := m.Work - m.saved - before; cost > worthKeeping || !start.IsZero() && time.Since(start) > slowMap {
		if m.results == nil {
			m.results = map[visit]uint64{}
		}
		m.results[visit{reference.Target(), depth}], m.saved = result, m.saved+cost
	}
	return result
}

// Reset forgets the results, which point into the world, and keeps the memory.
func (m *Memo) Reset() {
	if len(m.results) > 0 {
		clear(m.results)
	}
}
