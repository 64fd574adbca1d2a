// Package bulk tells most of a world from its strays: the entities that are parked out of the way,
// or have been flung off. The scale, a fitted view and a picture all go by this one rule.
//
// Distances are taken from the median point, along the axis on which they are greatest. A stray is
// over 8 times as far as nine tenths of the places, or over 1,000 times as far as three quarters.
// Entities at one place count once, so that a pool parked there is a stray however large it is.
package bulk

import (
	"math"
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
	values []float64
}

// Reset empties the sample, and makes room for n points.
func (s *Sample) Reset(n int) {
	s.Points, s.places, s.values = slices.Grow(s.Points[:0], n), slices.Grow(s.places[:0], n), slices.Grow(s.values[:0], n)
}

// Fence returns the fence around the bulk. It does not depend on the order of the points.
func (s *Sample) Fence() Fence {
	s.places = append(s.places[:0], s.Points...)
	slices.SortFunc(s.places, func(a, b Point) int { return slices.Compare(a[:], b[:]) })
	s.places = slices.Compact(s.places)
	n := len(s.places)
	if n < 4 {
		return Fence{Reach: math.Inf(1)}
	}
	var center Point
	for axis := range center {
		center[axis] = s.sorted(func(p Point) float64 { return p[axis] })[n/2]
	}
	distances := s.sorted(func(p Point) float64 { return distance(center, p) })
	return Fence{center, min(8*distances[n-1-n/10], 1000*distances[n-1-n/4])}
}

func (s *Sample) sorted(value func(Point) float64) []float64 {
	s.values = s.values[:0]
	for _, p := range s.places {
		s.values = append(s.values, value(p))
	}
	slices.Sort(s.values)
	return s.values
}
