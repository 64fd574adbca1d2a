// Package bulk tells most of a world from its strays: the entities that are parked out of the way,
// or have been flung off. The scale, a fitted view and a picture all go by this one rule.
//
// Distances are taken from the median point, along the axis on which they are greatest. A stray is
// over 8 times as far as nine tenths of the places, or over 1,000 times as far as three quarters.
// Entities at one place count once, so that a pool parked there is a stray however large it is.
package bulk

import (
	"math"
	"math/bits"
	"slices"
)

// Point has finite coordinates.
type Point = [3]float64

// Fence is a cube, outside which a point is a stray.
type Fence struct {
	Center Point
	// Reach is half a side. It is infinite where there are too few places to tell.
	Reach float64
}

// Contains reports whether a point is in or on the cube.
func (f Fence) Contains(p Point) bool { return distance(f.Center, p) <= f.Reach }

func distance(a, b Point) float64 {
	return max(math.Abs(a[0]-b[0]), math.Abs(a[1]-b[1]), math.Abs(a[2]-b[2]))
}

// Sample is some of a world's points. It reuses its memory, and the zero value is ready.
type Sample struct {
	Points []Point

	places []Point
	slots  []int32 // a hash table of places, numbered from 1
	values []float64
}

// Reset empties the sample, and makes room for n points.
func (s *Sample) Reset(n int) {
	s.Points, s.places = slices.Grow(s.Points[:0], n), slices.Grow(s.places[:0], n)
	s.slots, s.values = slices.Grow(s.slots[:0], 2*n), slices.Grow(s.values[:0], n)
}

// Fence returns the fence around the bulk. It does not depend on the order of the points.
func (s *Sample) Fence() Fence {
	s.findPlaces()
	n := len(s.places)
	if n < 4 {
		return Fence{Reach: math.Inf(1)}
	}
	var center Point
	s.values = slices.Grow(s.values[:0], n)[:n]
	for axis := range center {
		for i := range s.places {
			s.values[i] = s.places[i][axis]
		}
		center[axis] = Nth(s.values, n/2)
	}
	for i, p := range s.places {
		s.values[i] = distance(center, p)
	}
	return Fence{center, min(8*Nth(s.values, n-1-n/10), 1000*Nth(s.values, n-1-n/4))}
}

// findPlaces lists each point once.
func (s *Sample) findPlaces() {
	size := 2 * len(s.Points)
	s.places, s.slots = s.places[:0], slices.Grow(s.slots[:0], size)[:size]
	clear(s.slots)
	for _, p := range s.Points {
		var hash uint64
		for _, x := range p {
			hash = (bits.RotateLeft64(hash, 29) ^ bits.ReverseBytes64(math.Float64bits(x+0))) * 0x9e3779b97f4a7c15 // -0 is 0
		}
		at := int(hash >> 32 * uint64(size) >> 32)
		for s.slots[at] != 0 && s.places[s.slots[at]-1] != p {
			at = (at + 1) % size
		}
		if s.slots[at] == 0 {
			s.places = append(s.places, p)
			s.slots[at] = int32(len(s.places))
		}
	}
}

// Nth returns what values[n] would be if they were sorted, and reorders them. It is Hoare's
// quickselect: a sample is taken within a frame's time, and sorting would be most of its cost.
func Nth(values []float64, n int) float64 {
	for lo, hi := 0, len(values)-1; lo < hi; {
		pivot, i, j := values[n], lo, hi
		for i <= j {
			for values[i] < pivot {
				i++
			}
			for values[j] > pivot {
				j--
			}
			if i <= j {
				values[i], values[j] = values[j], values[i]
				i, j = i+1, j-1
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
