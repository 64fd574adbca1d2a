package panel

import "math"

// level puts a count on a logarithmic scale: 0 is none, 32 is one, and 16 more is twice as many.
// A float's bits are such a scale already, near enough for a colour.
func level(count uint32) uint8 {
	const one, perDoubling = 32, 16
	sixteenths := int32(math.Float32bits(float32(count))>>19) - 127*perDoubling
	return uint8(min(max(one+sixteenths, 0), math.MaxUint8))
}

// fullCount returns the count that gets the brightest colour. The fullest hundredth of the cells
// in use may exceed it, or one heap of parked entities would turn all the rest dark.
func fullCount(counts []uint32) uint32 {
	var cells [math.MaxUint8 + 1]int
	var most [math.MaxUint8 + 1]uint32
	for _, count := range counts {
		l := level(count)
		cells[l]++
		most[l] = max(most[l], count)
	}
	spare := (len(counts) - cells[0]) / 100
	for l := math.MaxUint8; l > 0; l-- {
		if spare -= cells[l]; spare < 0 {
			return most[l]
		}
	}
	return 0
}
