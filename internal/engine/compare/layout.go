package compare

import (
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/types"
)

// A layout is a type's Parts with their hash keys: terms for the bytes that count as they are, and
// the others one by one.
type layout struct {
	typ    *types.Type
	seed   uint64 // from the type's name
	terms  []kernel.Term
	others []keyedPart
	// inInterface says that an interface has been seen to hold the type.
	inInterface bool
}

type keyedPart struct {
	types.Part
	key  uint64
	elem *layout // of Type.Elem, if there is one
}

// layouts holds one worker's layouts, so that it can add those of what it finds in interfaces.
type layouts map[*types.Type]*layout

func (all layouts) of(t *types.Type) *layout {
	if l := all[t]; l != nil || t == nil {
		return l
	}
	l := &layout{typ: t, seed: hashBytes([]byte(t.FullName()))}
	all[t] = l
	var words []kernel.Word
	for _, p := range t.Parts {
		if p.Type.IsScalar() {
			words = l.cover(words, p)
		} else {
			l.others = append(l.others, keyedPart{p, l.keyAt(p.Offset, 2), all.of(p.Type.Elem)})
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
