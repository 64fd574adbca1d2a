package ecs

import (
	"iter"
	"math/bits"
)

// Mask is a set of component types.
type Mask [4]uint64

// Set adds a type.
func (m *Mask) Set(id ID) { m[id/64] |= 1 << (id % 64) }

// Has reports whether the set holds a type.
func (m *Mask) Has(id ID) bool { return m[id/64]&(1<<(id%64)) != 0 }

// Contains reports whether the set holds every type of another.
func (m *Mask) Contains(other Mask) bool {
	return (other[0]&^m[0])|(other[1]&^m[1])|(other[2]&^m[2])|(other[3]&^m[3]) == 0
}

// All yields the types in ascending order.
func (m *Mask) All() iter.Seq[ID] {
	return func(yield func(ID) bool) {
		for i, word := range m {
			for ; word != 0; word &= word - 1 {
				if !yield(ID(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}
