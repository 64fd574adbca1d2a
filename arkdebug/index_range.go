package arkdebug

import (
	"sync"
	"sync/atomic"

	ark "github.com/mlange-42/ark/ecs"
)

// firstIndex is the lowest index of an entity. Ark reserves 0 and 1.
const firstIndex = 2

// indexRange tests whether an index is at most the highest index of a live entity. Only such an index
// can be alive. And only such an index may be passed to Ark's Alive, which reads its entity pool
// without a bounds check.
//
// Ark cannot report the pool's size without overwriting the user's Stats. Triggering a bounds check
// somewhere else would allocate, for every dead link in every frame. So indexRange looks for a live
// entity whose index is high enough. If there are n entities, the first n indices are in range without
// any search. For a higher index, it reads the tables from their ends, where the newest entities are,
// and goes twice as deep each time. A pass reads no row twice, and reads all rows only for an index
// near or above the highest.
type indexRange struct {
	highest atomic.Uint32 // the highest index that this pass has shown to be in range

	mu     sync.Mutex
	tables [][]ark.Entity
	depth  int // rows read from the end of each table
	unread int // rows not read yet, in all tables
}

// reset starts a pass. Nothing carries over, since loading entities can shrink the pool.
func (r *indexRange) reset(tables [][]ark.Entity) {
	r.tables = tables
	r.depth = 0
	r.unread = 0
	for _, entities := range tables {
		r.unread += len(entities)
	}
	r.highest.Store(uint32(firstIndex - 1 + r.unread))
}

func (r *indexRange) contains(index uint32) bool {
	return index >= firstIndex && (index <= r.highest.Load() || r.search(index))
}

func (r *indexRange) search(index uint32) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	highest := r.highest.Load()
	for highest < index && r.unread > 0 {
		deeper := max(2*r.depth, 8)
		for _, entities := range r.tables {
			start := max(len(entities)-deeper, 0)
			end := max(len(entities)-r.depth, 0)
			rows := entities[start:end]
			for _, entity := range rows {
				highest = max(highest, entity.ID())
			}
			r.unread -= len(rows)
		}
		r.depth = deeper
	}
	r.highest.Store(highest)
	return index <= highest
}
