package compare

import (
	"encoding/binary"
	"math"
	"reflect"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// The hashes of values that have no contents to read.
const (
	emptyHash  = iota // nil, empty, or a link to no entity
	opaqueHash        // a func, a channel, a dead entity, or a target that is too deep
)

// A valueHasher hashes the values of one world, on one worker.
type valueHasher struct {
	snapshot *snapshot.Snapshot
	memo     *types.Memo
	rules    *Rules
	layouts  layouts
	// hitDepthLimit is set when a reference is too deep to follow.
	hitDepthLimit bool
	// sawAnonymous is set when a link leads to an entity that has no identity.
	sawAnonymous bool
}

func newValueHasher(s *snapshot.Snapshot) *valueHasher {
	return &valueHasher{snapshot: s, memo: new(types.Memo), rules: new(Rules), layouts: newLayouts(nil)}
}

// hash hashes a value that is depth references away from its component.
func (h *valueHasher) hash(v types.Value, depth int) uint64 {
	return h.hashAs(h.layouts.of(v.Type), v, depth)
}

// hashAs is hash with a given layout.
func (h *valueHasher) hashAs(l *layout, v types.Value, depth int) uint64 {
	var sum uint64
	h.memo.Read(l.typ.Size)
	for i := range l.terms {
		sum += l.terms[i].Of(v.Bytes())
	}
	for i := range l.others {
		p := &l.others[i]
		sum += p.term(h.hashPart(p, v.Part(p.Part), depth))
	}
	return sum
}

func (h *valueHasher) hashPart(p *keyedPart, v types.Value, depth int) uint64 {
	switch t := p.Type; {
	case t.Role == types.Entity:
		return h.hashLink(v.Handle())
	case t.Role == types.Time:
		return scramble(uint64(v.Time().Unix())) + uint64(v.Time().Nanosecond())
	case t.Kind == reflect.String:
		return h.hashText(v)
	case t.Standard == types.IP && v.Address().IsValid(): // the 4-byte and 16-byte forms hash alike
		address := v.Address().As16()
		return scramble(binary.LittleEndian.Uint64(address[:])) + binary.LittleEndian.Uint64(address[8:])
	case t.Kind == reflect.Array:
		return h.hashList(p.elem, v, depth)
	case t.IsScalar(): // only in a type that the other world stores differently
		return p.hashScalar(v)
	case v.IsNil():
		return emptyHash
	case t.Kind == reflect.Interface:
		held := v.Elem()
		l := h.layouts.ofHeld(held.Type)
		if depth >= types.MaxDepth {
			return h.stopAtLimit(l.seed)
		}
		return l.seed + h.memo.Follow(v, depth, func() uint64 { return h.hashAs(l, held, depth+1) })
	case t.Elem == nil: // a func, a channel or an unsafe.Pointer
		return opaqueHash
	case t.Kind == reflect.Pointer && depth >= types.MaxDepth:
		return h.stopAtLimit(opaqueHash)
	case t.Kind == reflect.Pointer:
		return h.memo.Follow(v, depth, func() uint64 { return h.hashPointee(p.elem, v.Elem(), depth+1) })
	case v.Len() == 0:
		return emptyHash
	case depth >= types.MaxDepth:
		return h.stopAtLimit(uint64(v.Len()))
	case t.Kind == reflect.Map:
		return h.memo.Follow(v, depth, func() uint64 { return h.hashMap(p.mapKey, p.elem, v, depth+1) })
	}
	return h.memo.Follow(v, depth, func() uint64 { return h.hashList(p.elem, v, depth+1) })
}

// stopAtLimit records that a reference is too deep to follow, and returns the given hash for it.
func (h *valueHasher) stopAtLimit(hash uint64) uint64 {
	h.hitDepthLimit = true
	return hash
}

func (p *keyedPart) hashScalar(v types.Value) uint64 {
	switch {
	case p.asFloat64:
		return scramble(math.Float64bits(v.Float()))
	case p.Type.IsComplex():
		return hashBytes(v.Bytes())
	}
	return hashNumber(p.Type.Format(), v.Bits())
}

func (h *valueHasher) hashText(v types.Value) uint64 {
	const short = 256 // up to this length, hashing is faster than a look-up in the memo
	if v.Len() <= short {
		return h.hashMemory(v.Contents())
	}
	return h.memo.Follow(v, 0, func() uint64 { return h.hashMemory(v.Contents()) })
}

func (h *valueHasher) hashMemory(data []byte) uint64 {
	h.memo.Read(uintptr(len(data)))
	return hashBytes(data)
}

// hashPointee hashes what a pointer points to, as if it were a list of one element.
func (h *valueHasher) hashPointee(l *layout, v types.Value, depth int) uint64 {
	if l.solid {
		return h.hashMemory(v.Bytes()) + 1
	}
	return scramble(1 + h.hashAs(l, v, depth))
}

func (h *valueHasher) hashList(elem *layout, v types.Value, depth int) uint64 {
	hash := uint64(v.Len())
	if elem.solid {
		return h.hashMemory(v.Contents()) + hash
	}
	for i := range v.Len() {
		hash = scramble(hash + h.hashAs(elem, v.Index(i), depth))
	}
	return hash
}

func (h *valueHasher) hashMap(keys, elem *layout, v types.Value, depth int) uint64 {
	var sum uint64
	for key, value := range v.Entries() {
		h.memo.Read(types.EntryCost)
		sum += scramble(scramble(h.hashAs(keys, key, depth)) + h.hashAs(elem, value, depth))
	}
	return sum
}

// hashLink hashes a link by the identity of its target. All dead targets have the same hash.
func (h *valueHasher) hashLink(handle ecs.Handle) uint64 {
	switch {
	case handle == 0:
		return emptyHash
	case h.snapshot == nil: // a FieldHasher hashes the raw handle
		return scramble(uint64(handle))
	case !h.snapshot.Storage.Alive(handle):
		return opaqueHash
	case h.rules.IgnoreIndex:
		id := h.rules.identityOf(h.snapshot, handle)
		hash := id.hash(0)
		h.sawAnonymous = h.sawAnonymous || hash == anonymous
		return hash
	}
	return hashUID(h.snapshot.UIDOf(handle))
}
