package compare

import (
	"hash/maphash"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// FieldHasher hashes values of one world, on one worker, to tell whether they have been written to.
// So a link counts as its bits, whatever has become of its target. The zero value is ready.
type FieldHasher struct{ values valueHasher }

// Hash hashes one value.
func (h *FieldHasher) Hash(v types.Value, memo *types.Memo) uint64 {
	if h.values.memo = memo; h.values.layouts == nil {
		h.values.layouts = layouts{}
	}
	return h.values.hash(v, 0)
}

// HashText returns the same for equal strings, of whatever type.
func HashText(text string) uint64 { return maphash.String(textSeed, text) }

var textSeed = maphash.MakeSeed()

// HashTarget returns what a relation's target adds to its hash.
func HashTarget(target ecs.Handle) uint64 { return scramble(uint64(target)) }
