package writes

// This file finds the steps in which a long text may have changed in place. Go's strings do not, but the recorder gives
// a new text the offset of an old one if Go has reused its address, and any offset after it has compacted the heap.
//
// To follow all texts in each step would be slow. So the reader notes where it has met some, and treats texts as
// references only in a step that writes there.

import (
	"reflect"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/tape"
)

// HeapWordBytes is the alignment of the objects in a heap.
const HeapWordBytes = 8

// textWords has a bit for each word of the heap that holds a text, or did.
type textWords struct{ words BitSet }

func (t *textWords) add(offset, length int) {
	for word := offset / HeapWordBytes; word*HeapWordBytes < offset+length; word++ {
		t.words.Add(word)
	}
}

// remove reports whether any word of the spans was in the set.
func (t *textWords) remove(spans []tape.Span) bool {
	found := false
	for _, span := range spans {
		end := min((span.End+HeapWordBytes-1)/HeapWordBytes, 64*len(t.words))
		for word := span.Start / HeapWordBytes; word < end; word++ {
			if t.words.Remove(word) {
				found = true
			}
		}
	}
	return found
}

// isReference is [part.isReference] for the current step.
func (r *Reader) isReference(p *part) bool {
	return p.isReference() || r.followsTexts && p.class == textPart
}

// referencesOf returns the parts that can change in this step without a change of the value's own bytes.
func (r *Reader) referencesOf(s *shape) []*part {
	if r.followsTexts {
		return s.referencesAndTexts
	}
	return s.references
}

// leadsToPlain reports whether the target of a reference can change in this step only in its own bytes.
func (r *Reader) leadsToPlain(p *part) bool {
	followsKeys := r.followsTexts && p.class == mapPart && p.typ.Key.Kind == reflect.String
	return len(r.referencesOf(r.inside(p, p.typ.Elem))) == 0 && !followsKeys
}

// followText returns the bytes of a text, and notes where they are after the step.
func (r *Reader) followText(p *part, at ecs.Column, side int) (ecs.Column, int) {
	text := r.follow(p, at, side)
	if side == after && isInHeap(text, at) {
		r.texts.add(int(text.offset), text.length)
	}
	return text.first, text.length
}

// isRewritten reports whether a part is a text to whose bytes the step has written.
func (r *Reader) isRewritten(p *part, at ecs.Column) bool {
	if !r.followsTexts || p.class != textPart {
		return false
	}
	text := r.follow(p, at, after)
	wholeWords := (text.length + HeapWordBytes - 1) &^ (HeapWordBytes - 1)
	return isInHeap(text, at) && len(r.dirtyWithin(text.offset, wholeWords)) > 0
}

// isInHeap reports whether a text is too long to be stored in its string.
func isInHeap(text target, at ecs.Column) bool { return text.length > 0 && text.first.Base != at.Base }
