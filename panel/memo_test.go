package panel

import (
	"runtime"
	"testing"
	"weak"

	"github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
)

func TestADebuggerAtAFreedAddressIsAnotherInstanceAndTheOldMemoIsDeleted(t *testing.T) {
	world := ecs.NewWorld()
	seen := map[string]bool{}
	for range 8 {
		d, err := debugcore.Attach(&world)
		require.NoError(t, err)
		instance := memoOf(d).instance
		assert.Equal(t, instance, memoOf(d).instance)
		assert.NotContains(t, seen, instance)
		seen[instance] = true

		key := weak.Make(d)
		require.NoError(t, d.Close())
		eventually(t, func() bool {
			runtime.GC()
			_, remembered := memos.Load(key)
			return !remembered
		})
	}
}
