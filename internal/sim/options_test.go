package sim

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

func TestPoolsReportTheirChurn(t *testing.T) {
	s := build(t, Config{Scene: Battle, Entities: 4000})
	d, err := debugcore.Attach(s.World(), s.Options())
	require.NoError(t, err)
	defer d.Close()

	fromPool, fresh := map[string]int{}, map[string]int{}
	before := d.CollectStats(nil)
	for range 400 {
		s.Step()
		rows := d.CollectStats(nil)
		for i, row := range rows {
			if stats, ok := s.poolStats(row.Key); ok {
				require.Equal(t, stats.Idle, row.Pooled, row.Key)
				require.LessOrEqual(t, row.Active-before[i].Active, row.FromPool.Value+row.Fresh.Value, row.Key)
				fromPool[row.Key] += row.FromPool.Value
				fresh[row.Key] += row.Fresh.Value
			}
		}
		before = rows
	}
	assert.EqualValues(t, 400, d.TickNumber())
	assert.Len(t, fresh, 14, "the 13 categories and the audio components")
	for key := range fresh {
		assert.Positive(t, fromPool[key], key)
		assert.Positive(t, fresh[key], key)
	}
}
