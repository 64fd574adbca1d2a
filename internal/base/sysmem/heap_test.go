package sysmem

import (
	"math"
	"runtime/debug"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestSpare(t *testing.T) {
	const none = math.MaxInt64
	for name, c := range map[string]struct {
		heap       heap
		room, want int64
	}{
		"garbage doubles what is kept":   {heap{limit: none, percent: 100}, 400, 100},
		"a higher GOGC":                  {heap{limit: none, percent: 300}, 400, 50},
		"no collector":                   {heap{limit: none, percent: -1}, 400, 200},
		"a large world":                  {heap{held: 200, live: 120, limit: none, percent: 100}, 200, 50},
		"a world that leaves nothing":    {heap{held: 300, live: 300, limit: none, percent: 100}, 100, 0},
		"GOMEMLIMIT holds garbage down":  {heap{overhead: 20, limit: 320, percent: 100}, 400, 150},
		"GOMEMLIMIT beyond the system's": {heap{limit: 4000, percent: 100}, 400, 100},
		"GOMEMLIMIT alone":               {heap{limit: 400, percent: -1}, none, 200},
	} {
		assert.Equal(t, c.want, c.heap.spare(c.room), name)
	}
	assert.Greater(t, heap{limit: none, percent: 100}.spare(none), int64(1<<40))
}

func TestTheRuntimesSettingsAreRead(t *testing.T) {
	const limit = 100 << 20
	defer debug.SetMemoryLimit(debug.SetMemoryLimit(limit))
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	room := Available()
	assert.Equal(t, "GOMEMLIMIT", room.Source)
	assert.InDelta(t, limit, room.Bytes, 20<<20)
	assert.InDelta(t, limit/2, Spare(), 10<<20)
	assert.Negative(t, readHeap().percent)
	assert.EqualValues(t, limit, debug.SetMemoryLimit(-1))
}
