package digest

import "reflect"

// A layout says how to hash and compare the values of a type.
type layout struct {
	typ  reflect.Type
	size uintptr
	form form
	seed uint64 // from the type's name

	members   []member
	key, elem *layout

	// The same, flattened for hashing: the bytes that count as they are, and the rest.
	terms []term
	parts []part
	solid bool // every byte counts as it is
}

type form uint8

const (
	plainForm form = iota // a bool or a number
	structForm
	arrayForm
	sliceForm
	mapForm
	pointerForm
	interfaceForm
	stringForm
	handleForm
	timeForm
	addressForm // only whether it is nil can be compared
	ignoredForm
)

type member struct {
	name   string
	offset uintptr
	layout *layout
}

// A word is 8 bytes of a value, or the whole of a smaller one, less what does not count.
type word struct {
	offset    uintptr
	mask, key uint64
}

// A term is two words, which one multiplication mixes.
type term struct{ a, b word }

// A part is something inside a value whose bytes do not stand for it.
type part struct {
	offset uintptr
	layout *layout
	key    uint64
}

const (
	wordBytes = 8
	// A longer array is hashed by a loop, not unrolled into terms.
	shortArrayBytes = 256
)

func (l *layout) flatten() {
	var plain []uintptr // the offset of each byte that counts, ascending
	l.collect(l, 0, &plain)
	l.solid = uintptr(len(plain)) == l.size

	var words []word
	for _, at := range plain {
		if len(words) == 0 || at >= words[len(words)-1].offset+wordBytes {
			// The last word starts early, so as to end with the value.
			offset := min(at, max(l.size, wordBytes)-wordBytes)
			words = append(words, word{offset: offset, key: l.keyAt(at, 0)})
		}
		last := &words[len(words)-1]
		last.mask |= 0xff << (8 * (at - last.offset))
	}
	if len(words)%2 == 1 {
		words = append(words, word{key: l.keyAt(0, 1)})
	}
	for i := 0; i < len(words); i += 2 {
		l.terms = append(l.terms, term{words[i], words[i+1]})
	}
}

func (l *layout) collect(inner *layout, offset uintptr, plain *[]uintptr) {
	switch {
	case inner.form == ignoredForm || inner.size == 0:
	case inner.form == plainForm:
		for i := range inner.size {
			*plain = append(*plain, offset+i)
		}
	case inner.form == structForm:
		for _, m := range inner.members {
			l.collect(m.layout, offset+m.offset, plain)
		}
	case inner.form == arrayForm && inner.size <= shortArrayBytes:
		for at := uintptr(0); at < inner.size; at += inner.elem.size {
			l.collect(inner.elem, offset+at, plain)
		}
	default:
		l.parts = append(l.parts, part{offset, inner, l.keyAt(offset, 2)})
	}
}

func (l *layout) keyAt(offset uintptr, use uint64) uint64 {
	return scramble(l.seed + scramble(uint64(offset)<<2|use))
}
