// Package bulk separates the bulk of a world from its strays: entities that are parked out of the way,
// or have been flung far off. The guessed scale, the panel's fitted view and package render all use
// this one rule.
//
// A point's distance is measured from the median point, along the axis on which it is greatest. A stray
// is more than 8 times as far as the 90th percentile, or more than 1,000 times as far as the 75th.
// Entities at the same position count once, so a pool parked at one position is a stray however large
// the pool is.
package bulk

import (
	"math"
	"math/bits"
	"slices"
)

// Point is a position. Its coordinates must be finite.
type Point = [3]float64

// Fence is a cube around the bulk. A point outside it is a stray.
type Fence struct {
	Center Point
	// Reach is half of the cube's side. It is infinite if there are too few distinct points to find strays.
	Reach float64
}

// Contains reports whether a point is in or on the cube.
func (f Fence) Contains(p Point) bool { return distance(f.Center, p) <= f.Reach }

func distance(a, b Point) float64 {
	return max(math.Abs(a[0]-b[0]), math.Abs(a[1]-b[1]), math.Abs(a[2]-b[2]))
}

// Sample holds some of a world's points. It reuses its memory, and the zero value is ready.
type Sample struct {
	Points []Point

	distinct []Point   // Points without duplicates
	slots    []int32   // a hash table of indexes into distinct, plus 1; 0 is an empty slot
	values   []float64 // scratch space for Nth
}

// Reset empties the sample, and makes room for n points.
func (s *Sample) Reset(n int) {
	s.Points = slices.Grow(s.Points[:0], n)
	s.distinct = slices.Grow(s.distinct[:0], n)
	s.slots = slices.Grow(s.slots[:0], 2*n)
	s.values = slices.Grow(s.values[:0], n)
}

// Fence returns the fence around the bulk. It does not depend on the order of the points.
func (s *Sample) Fence() Fence {
	s.findDistinct()
	n := len(s.distinct)
	if n < 4 {
		return Fence{Reach: math.Inf(1)}
	}
	var center Point
	s.values = slices.Grow(s.values[:0], n)[:n]
	for axis := range center {
		for i := range s.distinct {
			s.values[i] = s.distinct[i][axis]
		}
		center[axis] = Nth(s.values, n/2)
	}
	for i, p := range s.distinct {
		s.values[i] = distance(center, p)
	}
	p90 := Nth(s.values, n-1-n/10)
	p75 := Nth(s.values, n-1-n/4)
	return Fence{Center: center, Reach: min(8*p90, 1000*p75)}
}

// findDistinct fills s.distinct, using a hash table with linear probing.
func (s *Sample) findDistinct() {
	size := 2 * len(s.Points)
	s.distinct = s.distinct[:0]
	s.slots = slices.Grow(s.slots[:0], size)[:size]
	clear(s.slots)
	for _, p := range s.Points {
		var hash uint64
		for _, x := range p {
			word := bits.ReverseBytes64(math.Float64bits(x + 0)) // adding 0 turns -0 into 0
			hash = (bits.RotateLeft64(hash, 29) ^ word) * 0x9e3779b97f4a7c15
		}
		// Scale the hash's high 32 bits to the table's size.
		slot := int(((hash >> 32) * uint64(size)) >> 32)
		for s.slots[slot] != 0 && s.distinct[s.slots[slot]-1] != p {
			slot = (slot + 1) % size
		}
		if s.slots[slot] == 0 {
			s.distinct = append(s.distinct, p)
			s.slots[slot] = int32(len(s.distinct))
		}
	}
}

// Nth returns what values[n] would be if values were sorted. It reorders values. It uses Hoare's
// quickselect, because a sample is taken during a frame and sorting would be most of its cost.
func Nth(values []float64, n int) float64 {
	lo, hi := 0, len(values)-1
	for lo < hi {
		pivot := values[n]
		i, j := lo, hi
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i++
				j--
			}
		}
		if j < n {
			lo = i
		}
		if n < i {
			hi = j
		}
	}
	return values[n]
}
