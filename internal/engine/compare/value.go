package compare

import (
	"encoding/binary"
	"math"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/types"
	"github.com/massdebug/massdebug/internal/engine/walk"
)

// The hashes of values that have no contents to read.
const (
	emptyHash  = iota // nil, empty, or a link to no entity
	opaqueHash        // a func, a channel or a dead entity
)

// A valueHasher hashes the values of one world, on one worker. It must not be copied after init.
type valueHasher struct {
	snapshot *snapshot.Snapshot
	walker   *walk.Walker
	key      walk.Key
	rules    *Rules
	layouts  layouts
	// marksIndices keeps an entity that has only an index apart from one whose UID is the same number.
	marksIndices bool
	// earliest is set if two snapshots of one world are compared. It is the earlier of them.
	earliest *snapshot.Snapshot
	// rawLinks hashes a link as its handle, as a hasher without a snapshot does.
	rawLinks bool
	// sawAnonymous is set when a link leads to an entity that has no identity.
	sawAnonymous bool
	// opaque has the types of the funcs, channels and unsafe.Pointers that were met and were not nil.
	opaque []*types.Type
}

// init prepares a hasher, which still needs a walker. For peers, see [layouts].
func (h *valueHasher) init(rules *Rules, peers typesByName) {
	h.key = walk.NewHashKey()
	h.rules = rules
	h.layouts = layouts{hasher: h, known: map[typePair]*layout{}, held: map[*types.Type]*layout{}, peers: peers}
}

func newValueHasher(s *snapshot.Snapshot) *valueHasher {
	h := &valueHasher{snapshot: s, walker: new(walk.Walker)}
	h.init(new(Rules), nil)
	return h
}

func (h *valueHasher) hash(v types.Value) uint64 { return h.hashAs(h.layouts.of(v.Type), v) }

// held returns what a non-nil interface holds, with the exclusions applied to its type.
func (h *valueHasher) held(v types.Value) types.Value {
	held := v.Elem()
	if h.layouts.ignorer != nil {
		held.Type = h.layouts.ofHeld(held.Type).typ
	}
	return held
}

// hashAs is hash with a given layout.
func (h *valueHasher) hashAs(l *layout, v types.Value) uint64 {
	var sum uint64
	h.walker.Read(l.typ.Size)
	for i := range l.terms {
		sum += l.terms[i].Of(v.Bytes())
	}
	for i := range l.others {
		p := &l.others[i]
		sum += p.term(h.hashPart(p, v.Part(p.Part)))
	}
	return sum
}

func (h *valueHasher) hashPart(p *keyedPart, v types.Value) uint64 {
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
		return h.hashList(p.elem, v)
	case t.IsScalar(): // beside something that is left out, or in a type that the other world stores differently
		return p.hashScalar(v)
	case v.IsNil():
		return emptyHash
	case t.Kind == reflect.Interface:
		held := v.Elem()
		l := h.layouts.ofHeld(held.Type)
		if l.unbounded {
			return l.seed + h.walker.Follow(h.key, v, (*heldRule)(l))
		}
		return l.seed + h.walker.Cached(h.key, v, func() uint64 { return h.hashAs(l, held) })
	case t.Elem == nil: // a func, a channel or an unsafe.Pointer
		h.noteOpaque(t)
		return opaqueHash
	case t.Kind != reflect.Pointer && v.Len() == 0:
		return emptyHash
	case t.Unbounded:
		return h.walker.Follow(h.key, v, p)
	case t.Kind == reflect.Pointer: // the most common case of the next, which saves a call
		return h.walker.Cached(h.key, v, func() uint64 { return h.hashPointee(p.elem, v.Elem()) })
	}
	return h.walker.Cached(h.key, v, func() uint64 { return p.Fold(v) })
}

func (h *valueHasher) noteOpaque(t *types.Type) {
	if !slices.ContainsFunc(h.opaque, func(known *types.Type) bool { return known == t || known.Text == t.Text }) {
		h.opaque = append(h.opaque, t)
	}
}

// Fold implements [walk.Rule] for a pointer, a slice or a map.
func (p *keyedPart) Fold(reference types.Value) uint64 {
	h := p.elem.hasher
	switch p.Type.Kind {
	case reflect.Pointer:
		return h.hashPointee(p.elem, reference.Elem())
	case reflect.Map:
		return h.hashMap(p.mapKey, p.elem, reference)
	}
	return h.hashList(p.elem, reference)
}

// heldRule is the [walk.Rule] for an interface that holds a value with this layout.
type heldRule layout

func (r *heldRule) Fold(reference types.Value) uint64 {
	return r.hasher.hashAs((*layout)(r), reference.Elem())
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
	const short = 256 // up to this length, hashing is faster than a look-up in the cache
	if v.Len() <= short {
		return h.hashMemory(v.Contents())
	}
	return h.walker.Cached(h.key, v, func() uint64 { return h.hashMemory(v.Contents()) })
}

func (h *valueHasher) hashMemory(data []byte) uint64 {
	h.walker.Read(uintptr(len(data)))
	return hashBytes(data)
}

// hashPointee hashes what a pointer points to, as if it were a list of one element.
func (h *valueHasher) hashPointee(l *layout, v types.Value) uint64 {
	if l.solid {
		return h.hashMemory(v.Bytes()) + 1
	}
	return scramble(1 + h.hashAs(l, v))
}

func (h *valueHasher) hashList(elem *layout, v types.Value) uint64 {
	length := v.Len()
	hash := uint64(length)
	if elem.solid {
		return h.hashMemory(v.Contents()) + hash
	}
	for i := 0; i < length && !h.walker.Unwinding(); i++ {
		hash = scramble(hash + h.hashAs(elem, v.Index(i)))
	}
	return hash
}

func (h *valueHasher) hashMap(keys, elem *layout, v types.Value) uint64 {
	// A bounded map has no references for the walker, and may lie inside an entry of a map that has.
	unbounded := keys.unbounded || elem.unbounded
	var sum uint64
	for key, value := range v.Entries() {
		h.walker.Read(types.EntryCost)
		hash := hashEntry(h.hashAs(keys, key), h.hashAs(elem, value))
		sum += hash
		if unbounded {
			h.walker.EndEntry(hash)
		}
		if h.walker.Unwinding() {
			break
		}
	}
	return sum
}

func hashEntry(key, value uint64) uint64 { return scramble(scramble(key) + value) }
