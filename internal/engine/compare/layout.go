package compare

import (
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// A layout says how to hash the Parts of a type, each with its own hash key.
type layout struct {
	hasher *valueHasher // whose layout this is
	typ    *types.Type
	seed   uint64        // a hash of the type's name
	solid  bool          // every byte of a value is hashed as it is
	terms  []kernel.Term // cover the bytes that are hashed as they are
	others []keyedPart   // the remaining parts, which are hashed one by one
	// unbounded is [types.Type.Unbounded] for the parts that are hashed. It is the same in both worlds.
	unbounded bool
}

func (l *layout) hasParts() bool { return len(l.terms)+len(l.others) > 0 }

type keyedPart struct {
	types.Part
	key          uint64
	elem, mapKey *layout // of Type.Elem and Type.Key, if there are any
	// asFloat64 marks a float that has another size in the other world.
	asFloat64 bool
}

// layouts caches layouts. Each worker has its own, so that it can add the types that it finds in interfaces.
type layouts struct {
	hasher *valueHasher
	known  map[typePair]*layout
	// held has the types that interfaces were seen to hold.
	held map[*types.Type]*layout
	// peers has the other world's types by full name, if types are matched by name.
	peers typesByName
	// ignorer applies the exclusions to the types that interfaces hold.
	ignorer *types.Ignorer
}

// typePair is a type and its counterpart in the other world. The peer is nil for a type that is hashed on
// its own.
type typePair struct{ own, peer *types.Type }

// of returns the layout for hashing a type on its own, or nil for a nil type.
func (all *layouts) of(t *types.Type) *layout {
	if l := all.known[typePair{own: t}]; l != nil || t == nil {
		return l
	}
	l := &layout{hasher: all.hasher, typ: t, seed: hashBytes([]byte(t.FullName())), solid: t.Solid, unbounded: t.Unbounded}
	all.known[typePair{own: t}] = l
	var words []kernel.Word
	for _, p := range t.Parts {
		if p.Type.IsScalar() && l.canCover(words, p) {
			words = l.cover(words, p)
		} else {
			l.others = append(l.others, keyedPart{
				Part:   p,
				key:    l.keyAt(p.Offset, keyForPart),
				elem:   all.of(p.Type.Elem),
				mapKey: all.of(p.Type.Key),
			})
		}
	}
	if len(words)%2 == 1 { // a term takes two words
		words = append(words, kernel.Word{Offset: words[0].Offset, Key: l.keyAt(0, keyForPadding)})
	}
	for i := 0; i < len(words); i += 2 {
		l.terms = append(l.terms, kernel.Term{A: words[i], B: words[i+1]})
	}
	return l
}

// ofHeld returns the layout of a type that was found in an interface.
func (all *layouts) ofHeld(t *types.Type) *layout {
	l := all.held[t]
	if l == nil {
		l = all.against(all.ignorer.Variant(t), all.peerOf(t))
		all.held[t] = l
	}
	return l
}

// peerOf returns the other world's type for one that was found in an interface, or nil.
func (all *layouts) peerOf(t *types.Type) *types.Type {
	if all.peers == nil { // FullName allocates
		return nil
	}
	return all.ignorer.Variant(all.peers.peerOf(t))
}

// against returns a layout that gives a value of type t the same hash that the other world gives an equal
// value of type peer. If the two types are stored differently, the layout has only the fields that both
// have, keyed by their names.
func (all *layouts) against(t, peer *types.Type) *layout {
	if t == nil || peer == nil || all.peers == nil {
		return all.of(t)
	}
	pair := typePair{t, peer}
	if l := all.known[pair]; l != nil {
		return l
	}
	if storedAlike(t, peer, map[typePair]bool{}) {
		l := all.of(t)
		all.known[pair] = l
		return l
	}
	name := min(t.FullName(), peer.FullName()) // both worlds must choose the same
	l := &layout{hasher: all.hasher, typ: t, seed: hashBytes([]byte(name)), unbounded: t.Unbounded && peer.Unbounded}
	all.known[pair] = l
	all.addShared(l, t, peer, 0, l.seed)
	return l
}

// addShared adds to l the parts of t that peer also has. The offset is that of t within l's type.
func (all *layouts) addShared(l *layout, t, peer *types.Type, offset uintptr, key uint64) {
	if !canCompare(t, peer) || t.Size == 0 || peer.Size == 0 {
		return
	}
	if t.Kind == reflect.Struct && t.Role == types.Ordinary {
		for i, m := range t.Members {
			if j := counterpart(t, i, peer); j >= 0 {
				memberKey := scramble(key + hashBytes([]byte(m.Name)))
				all.addShared(l, m.Type, peer.Members[j].Type, offset+m.Offset, memberKey)
			}
		}
		return
	}
	// The type is copied so that the walker does not confuse this hash with one against another peer.
	own := new(*t)
	own.Unbounded = t.Unbounded && peer.Unbounded
	l.others = append(l.others, keyedPart{
		Part:      types.Part{Offset: offset, Type: own},
		key:       key,
		elem:      all.against(t.Elem, peer.Elem),
		mapKey:    all.against(t.Key, peer.Key),
		asFloat64: t.IsFloat() && t.Size != peer.Size,
	})
}

// canCover reports whether the words for a scalar part stay clear of all that is left out. To mask those bytes
// is not enough, since another goroutine may be writing them.
func (l *layout) canCover(words []kernel.Word, p types.Part) bool {
	last := slices.Clone(words[max(len(words)-1, 0):])
	return !slices.ContainsFunc(l.cover(last, p), func(w kernel.Word) bool {
		return l.typ.LeavesOut(w.Offset, w.Offset+kernel.WordBytes)
	})
}

// cover adds the bytes of a scalar part to the mask of the last word, appending new words as needed.
func (l *layout) cover(words []kernel.Word, p types.Part) []kernel.Word {
	for at := p.Offset; at < p.Offset+p.Type.Size; at++ {
		if len(words) == 0 || at >= words[len(words)-1].Offset+kernel.WordBytes {
			// A word near the end starts earlier, so that it does not reach past the value.
			offset := min(at, max(l.typ.Size, kernel.WordBytes)-kernel.WordBytes)
			words = append(words, kernel.Word{Offset: offset, Key: l.keyAt(at, keyForWord)})
		}
		last := &words[len(words)-1]
		last.Mask |= 0xff << (8 * (at - last.Offset))
	}
	return words
}

// The uses of a hash key. Each has different keys, even at the same offset.
const (
	keyForWord = iota
	keyForPadding
	keyForPart
)

func (l *layout) keyAt(offset uintptr, use uint64) uint64 {
	return scramble(l.seed + scramble(uint64(offset)<<2|use))
}
