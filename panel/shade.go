package panel

import "math"

// densityLevel maps a count to a logarithmic scale. A count of 0 is level 0, a count of 1 is level 32,
// and each doubling adds 16.
func densityLevel(count uint32) uint8 {
	const (
		levelOfOne   = 32
		perDoubling  = 16
		exponentBias = 127
	)
	// A float's exponent and top four mantissa bits approximate 16*log2, well enough for a colour.
	logarithm := int32(math.Float32bits(float32(count))>>19) - exponentBias*perDoubling
	return uint8(min(max(levelOfOne+logarithm, 0), math.MaxUint8))
}

// fullCount returns the count that gets the brightest colour: about the 99th percentile of the cells
// that are not empty. With the maximum, one heap of parked entities would turn all other cells dark.
func fullCount(counts []uint32) uint32 {
	var cellsAt [math.MaxUint8 + 1]int
	var maxCountAt [math.MaxUint8 + 1]uint32
	for _, count := range counts {
		level := densityLevel(count)
		cellsAt[level]++
		maxCountAt[level] = max(maxCountAt[level], count)
	}
	toSkip := (len(counts) - cellsAt[0]) / 100
	for level := math.MaxUint8; level > 0; level-- {
		toSkip -= cellsAt[level]
		if toSkip < 0 {
			return maxCountAt[level]
		}
	}
	return 0
}
