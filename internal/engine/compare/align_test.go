package compare

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// applied returns a with the hunks applied, and how many elements they remove and add.
func applied(a, b []uint64, hunks []hunk) (result []uint64, edited int) {
	next := 0
	for _, h := range hunks {
		result = append(result, a[next:h.startA]...)
		result = append(result, b[h.startB:h.endB]...)
		edited += h.endA - h.startA + h.endB - h.startB
		next = h.endA
	}
	return append(result, a[next:]...), edited
}

func plainCommonLength(a, b []uint64) int {
	lengths := make([]int, len(b)+1)
	for _, x := range a {
		above := slices.Clone(lengths)
		for j, y := range b {
			lengths[j+1] = max(lengths[j], above[j+1])
			if x == y {
				lengths[j+1] = above[j] + 1
			}
		}
	}
	return lengths[len(b)]
}

func TestEditsAreTheFewestThatTurnOneListIntoAnother(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		values := 1 + r.Uint64N(30)
		var lists [2][]uint64
		for side := range lists {
			for range r.IntN(20) {
				lists[side] = append(lists[side], r.Uint64N(values))
			}
		}
		a, b := lists[0], lists[1]
		result, edited := applied(a, b, edits(a, b))
		require.True(t, slices.Equal(b, result), lists)
		require.Equal(t, len(a)+len(b)-2*plainCommonLength(a, b), edited, lists)

		result, _ = applied(a, b, editsBetweenAnchors(a, b))
		require.True(t, slices.Equal(b, result), lists)
	}
}

func TestManyEditsOfALongListAreFound(t *testing.T) {
	const length = 200_000 // a quadratic search would not end
	var a, b []uint64
	for i := range uint64(length) {
		a = append(a, i)
		if i%4 != 0 {
			b = append(b, i)
		}
		if i%100 == 1 {
			b = append(b, length+i)
		}
	}
	result, edited := applied(a, b, align(a, b))
	require.True(t, slices.Equal(b, result))
	assert.Equal(t, length/4+length/100, edited)

	slices.Reverse(b)
	assert.Nil(t, align(a[:len(b)], b), "nothing is gained")
}
