package census

import (
	"slices"

	"github.com/massdebug/massdebug/internal/engine/writes"
)

// A fieldSet has a bit for each hashed field. In a world with many, several fields share a bit.
type fieldSet uint64

const allFields = ^fieldSet(0)

func setOf(number int) fieldSet { return 1 << (number % 64) }

// A mark says which fields lead to a word of the heap, as an index into a list of sets. Its top bit says that the step
// has changed the word.
type mark uint8

const (
	dirty mark = 1 << 7
	// lastMark stands for all fields, once the other marks are taken.
	lastMark = dirty - 1
)

// marks has a mark for each word of a heap.
type marks struct {
	words []mark
	sets  []fieldSet
}

func (m *marks) reset() {
	clear(m.words)
	m.sets = append(m.sets[:0], 0)
}

// cover makes room for a heap of some size.
func (m *marks) cover(bytes int) {
	if missing := bytes/writes.HeapWordBytes + 1 - len(m.words); missing > 0 {
		m.words = append(m.words, make([]mark, missing)...)
	}
}

// within returns the marks of some bytes.
func (m *marks) within(start, end int) []mark {
	last := min((end+writes.HeapWordBytes-1)/writes.HeapWordBytes, len(m.words))
	return m.words[min(start/writes.HeapWordBytes, last):last]
}

func (m *marks) setAt(word mark) fieldSet {
	if word&^dirty == lastMark {
		return allFields
	}
	return m.sets[word&^dirty]
}

func (m *marks) markOf(set fieldSet) mark {
	if i := slices.Index(m.sets, set); i >= 0 {
		return mark(i)
	}
	if len(m.sets) == int(lastMark) {
		return lastMark
	}
	m.sets = append(m.sets, set)
	return mark(len(m.sets) - 1)
}

// add adds fields to some words. It returns all fields that those have now, and whether any is dirty.
func (m *marks) add(words []mark, set fieldSet) (all fieldSet, isDirty bool) {
	var met mark
	for i := 0; i < len(words); {
		old := words[i]
		met |= old
		union := m.setAt(old) | set
		all |= union
		next := old
		if union != m.setAt(old) {
			next = m.markOf(union) | old&dirty
		}
		for ; i < len(words) && words[i] == old; i++ {
			words[i] = next
		}
	}
	return all, met&dirty != 0
}

// An offsetSet is a set of the offsets of objects in a heap. The zero value is empty.
type offsetSet struct {
	words writes.BitSet
	used  []int // the elements of words that are not 0
}

// add reports whether the offset is new.
func (s *offsetSet) add(offset int) bool {
	word := offset / writes.HeapWordBytes
	if i := word / 64; i >= len(s.words) || s.words[i] == 0 {
		s.used = append(s.used, i)
	}
	return s.words.Add(word)
}

func (s *offsetSet) clear() {
	for _, i := range s.used {
		s.words[i] = 0
	}
	s.used = s.used[:0]
}
