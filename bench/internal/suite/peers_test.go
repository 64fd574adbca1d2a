package suite

import (
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/require"
)

func TestThePeersDoTheirWholeJob(t *testing.T) {
	const n = 5000
	top := newTopK(plainArk(n), 200)
	top.run()
	for i, c := range top.run() {
		require.EqualValues(t, i, c.uid)
	}

	world, all := plainArche(n, func(id int) identity { return identity{int32(id)} }), arche.All()
	require.EqualValues(t, n*(n-1)/2, sumUIDs(world, &all, arche.ComponentID[identity](world)))
	require.EqualValues(t, n*(n+1)/2, sumIndices(world, &all))
}
