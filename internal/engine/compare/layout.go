package compare

import (
	"reflect"

	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// A layout is a type's Parts with their hash keys: terms for the bytes that count as they are, and
// the others one by one.
type layout struct {
	typ    *types.Type
	seed   uint64 // from the type's name
	solid  bool   // all of its bytes count as they are
	terms  []kernel.Term
	others []keyedPart
}

func (l *layout) hasParts() bool { return len(l.terms)+len(l.others) > 0 }

type keyedPart struct {
	types.Part
	key          uint64
	elem, mapKey *layout // of Type.Elem and Type.Key, if there are any
	// asFloat64 marks a float that has another size in the other world.
	asFloat64 bool
}

// layouts holds one worker's layouts, so that it can add those of what it finds in interfaces.
type layouts struct {
	known map[typePair]*layout
	// held has the types that interfaces were seen to hold.
	held map[*types.Type]*layout
	// peers has the other world's types by full name, if types are matched by name.
	peers map[string]*types.Type
}

// typePair is a type and its counterpart in the other world, or nil if it is hashed by itself.
type typePair struct{ own, peer *types.Type }

func newLayouts(peers map[string]*types.Type) layouts {
	return layouts{map[typePair]*layout{}, map[*types.Type]*layout{}, peers}
}

func (all *layouts) of(t *types.Type) *layout {
	if l := all.known[typePair{own: t}]; l != nil || t == nil {
		return l
	}
	l := &layout{typ: t, seed: hashBytes([]byte(t.FullName())), solid: t.Solid}
	all.known[typePair{own: t}] = l
	var words []kernel.Word
	for _, p := range t.Parts {
		if p.Type.IsScalar() {
			words = l.cover(words, p)
		} else {
			l.others = append(l.others, keyedPart{Part: p, key: l.keyAt(p.Offset, 2), elem: all.of(p.Type.Elem), mapKey: all.of(p.Type.Key)})
		}
	}
	if len(words)%2 == 1 {
		words = append(words, kernel.Word{Key: l.keyAt(0, 1)})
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
		l = all.against(t, all.peers[t.FullName()])
		all.held[t] = l
	}
	return l
}

// against returns a layout that hashes a value as the other world hashes an equal one of the type
// peer. Where the two are not stored alike, it has the fields that both have, keyed by their names.
func (all *layouts) against(t, peer *types.Type) *layout {
	if t == nil || peer == nil || all.peers == nil {
		return all.of(t)
	}
	pair := typePair{t, peer}
	switch {
	case all.known[pair] != nil:
	case storedAlike(t, peer, map[typePair]bool{}):
		all.known[pair] = all.of(t)
	default:
		l := &layout{typ: t, seed: hashBytes([]byte(min(t.FullName(), peer.FullName())))}
		all.known[pair] = l
		all.addShared(l, t, peer, 0, l.seed)
	}
	return all.known[pair]
}

func (all *layouts) addShared(l *layout, t, peer *types.Type, offset uintptr, key uint64) {
	switch {
	case !canCompare(t, peer) || t.Size == 0 || peer.Size == 0:
	case t.Kind == reflect.Struct && t.Role == types.Ordinary:
		for i, m := range t.Members {
			if j := counterpart(t, i, peer); j >= 0 {
				all.addShared(l, m.Type, peer.Members[j].Type, offset+m.Offset, scramble(key+hashBytes([]byte(m.Name))))
			}
		}
	default:
		l.others = append(l.others, keyedPart{
			// A copy of the type keeps the memo from mixing this hash up with one against another peer.
			Part: types.Part{Offset: offset, Type: new(*t)}, key: key,
			elem: all.against(t.Elem, peer.Elem), mapKey: all.against(t.Key, peer.Key), asFloat64: t.IsFloat() && t.Size != peer.Size,
		})
	}
}

// cover adds the bytes of a number to the masks of the last word, or of new ones.
func (l *layout) cover(words []kernel.Word, p types.Part) []kernel.Word {
	for at := p.Offset; at < p.Offset+p.Type.Size; at++ {
		if len(words) == 0 || at >= words[len(words)-1].Offset+kernel.WordBytes {
			// The last word starts early, so as to end with the value.
			offset := min(at, max(l.typ.Size, kernel.WordBytes)-kernel.WordBytes)
			words = append(words, kernel.Word{Offset: offset, Key: l.keyAt(at, 0)})
		}
		last := &words[len(words)-1]
		last.Mask |= 0xff << (8 * (at - last.Offset))
	}
	return words
}

func (l *layout) keyAt(offset uintptr, use uint64) uint64 {
	return scramble(l.seed + scramble(uint64(offset)<<2|use))
}
