package outfile

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestNumbered(t *testing.T) {
	assert.Equal(t, "trip-2.mdrec", Numbered("trip.mdrec", "", 2))
	assert.Equal(t, "out/a-run2.mdrec", Numbered("out/a.mdrec", "run", 2))
	assert.Equal(t, "v1.2/run-old10", Numbered("v1.2/run", "old", 10))
}

func TestFindFreeTakesFewLookups(t *testing.T) {
	for last := range 5000 {
		lookups := 0
		free := findFree(1, func(number int) bool {
			lookups++
			return number <= last
		})
		require.Equal(t, last+1, free)
		require.LessOrEqual(t, lookups, 26)
	}
}

func TestFindFreeInASeriesWithGaps(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		taken := map[int]bool{}
		for range random.IntN(200) {
			taken[random.IntN(60)] = true
		}
		free := findFree(2, func(number int) bool { return taken[number] })
		require.GreaterOrEqual(t, free, 2)
		require.False(t, taken[free])
		require.True(t, free == 2 || taken[free-1])
	}
}
