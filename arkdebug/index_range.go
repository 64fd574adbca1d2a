package arkdebug

import (
	"sync"
	"sync/atomic"

	ark "github.com/mlange-42/ark/ecs"
)

// Ark keeps indices 0 and 1 for itself.
const firstIndex = 2

// indexRange says whether an index is at most that of some live entity. Only such an index may be
// given to Ark's Alive, which reads its pool with no bounds check, and only such a one can be alive.
//
// Ark does not tell the pool's size without overwriting the user's Stats. Provoking a bounds check
// elsewhere would allocate, for every dead link in every frame. So this looks for a witness: n
// entities prove n indices for nothing, and past those it reads the tables from their ends, where
// the newest entities are, twice as deep each time. A pass reads no row twice, and all of them
// only for an index near or above the highest.
type indexRange struct {
	highest atomic.Uint32 // proven so far in this pass

	mu     sync.Mutex
	tables [][]ark.Entity
	depth  int // rows read from the end of each table
	unread int
}

// reset starts a pass. Nothing carries over, since loading entities can shrink the pool.
func (r *indexRange) reset(tables [][]ark.Entity) {
	r.tables, r.depth, r.unread = tables, 0, 0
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
			rows := entities[max(len(entities)-deeper, 0):max(len(entities)-r.depth, 0)]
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
