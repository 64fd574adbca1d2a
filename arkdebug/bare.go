package arkdebug

import (
	"slices"
	"sync"

	ark "github.com/mlange-42/ark/ecs"

	"github.com/massdebug/massdebug/ecs"
)

// bareEntities is the set of entities that have no component. The set is built at most once in a pass,
// when it is first needed.
type bareEntities struct {
	mu      sync.Mutex
	table   []ark.Entity // nil once its entities have been added to indices
	indices []uint64     // a bit set of entity indices
}

// reset starts a pass. Ark lists the table without components first, if it has entities.
func (b *bareEntities) reset(tables [][]ark.Entity, masks []ecs.Mask) {
	b.table = nil
	b.indices = b.indices[:0]
	if len(tables) > 0 && masks[0] == (ecs.Mask{}) {
		b.table = tables[0]
	}
}

func (b *bareEntities) contains(index uint32) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, entity := range b.table {
		word := int(entity.ID() / 64)
		if oldLen := len(b.indices); word >= oldLen {
			b.indices = slices.Grow(b.indices, word+1-oldLen)[:word+1]
			clear(b.indices[oldLen:])
		}
		b.indices[word] |= 1 << (entity.ID() % 64)
	}
	b.table = nil
	word := int(index / 64)
	return word < len(b.indices) && b.indices[word]&(1<<(index%64)) != 0
}
