package compare

import (
	"hash/maphash"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/types"
	"github.com/massdebug/massdebug/internal/engine/walk"
)

// FieldHasher hashes values of one world, on one worker, to tell whether they have been written to. For
// that purpose a link is hashed as its raw bits, whatever has happened to its target. The zero value is
// ready for use.
type FieldHasher struct{ values valueHasher }

func (h *FieldHasher) layoutOf(b *scan.Block, t *types.Type) *layout {
	h.values.walker = &b.Walker
	if h.values.layouts.known == nil {
		h.values.init(nil, nil)
	}
	return h.values.layouts.of(t)
}

// VisitHeld visits the types that the hasher has found in interfaces, in any order.
func (h *FieldHasher) VisitHeld(visit func(*types.Type)) {
	for t := range h.values.layouts.held {
		visit(t)
	}
}

// Restart forgets those types. It also takes a new key, since a cached hash would hide the types behind it.
func (h *FieldHasher) Restart() {
	h.values.key = walk.NewHashKey()
	clear(h.values.layouts.held)
}

// Hash hashes one value.
func (h *FieldHasher) Hash(b *scan.Block, v types.Value) uint64 {
	return h.values.hashAs(h.layoutOf(b, v.Type), v)
}

// HashText hashes text. Equal text has the same hash, whichever type it came from.
func HashText(text []byte) uint64 { return maphash.Bytes(textSeed, text) }

var textSeed = maphash.MakeSeed()

// HashTarget returns what a relation's target adds to its hash.
func HashTarget(target ecs.Handle) uint64 { return scramble(uint64(target)) }
