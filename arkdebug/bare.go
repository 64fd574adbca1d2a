package arkdebug

import (
	"slices"
	"sync"

	ark "github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/ecs"
)

// bareEntities is the entities that have no component. Their indices are listed once in a pass, if
// anything asks for them.
type bareEntities struct {
	mu      sync.Mutex
	table   []ark.Entity // nil once listed
	indices []uint64     // a bit for each
}

// reset starts a pass. Ark lists the table without components first, if it has entities.
func (b *bareEntities) reset(tables [][]ark.Entity, masks []ecs.Mask) {
	if b.table, b.indices = nil, b.indices[:0]; len(tables) > 0 && masks[0] == (ecs.Mask{}) {
		b.table = tables[0]
	}
}

func (b *bareEntities) contains(index uint32) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, entity := range b.table {
		word := int(entity.ID() / 64)
		if listed := len(b.indices); word >= listed {
			b.indices = slices.Grow(b.indices, word+1-listed)[:word+1]
			clear(b.indices[listed:])
		}
		b.indices[word] |= 1 << (entity.ID() % 64)
	}
	b.table = nil
	return int(index/64) < len(b.indices) && b.indices[index/64]>>(index%64)&1 != 0
}
