package census

import (
	"sync"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/mlange-42/arche/generic"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/scan"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
	"github.com/massdebug/massdebug/parallel"
)

func TestACounterSaysWhatItCannotSeeChange(t *testing.T) {
	type (
		Till struct {
			sync.Mutex
			Coins []int
		}
		Book struct {
			sync.Mutex
			Text string
		}
		Shop struct {
			Till *Till
			Any  any
		}
	)
	world := arche.NewWorld()
	shops := generic.NewMap1[Shop](&world)
	shops.Get(shops.New()).Any = new(Book)
	source, err := snapshot.NewSource(ecs.FromArche(&world), spec.Spec{}, snapshot.Code{})
	require.NoError(t, err)
	s, err := source.Take()
	require.NoError(t, err)
	pool, err := parallel.New(1)
	require.NoError(t, err)
	defer pool.Close()

	var counter ChangeCounter
	driver := scan.NewDriver(pool, kernel.Best())
	require.NoError(t, counter.Remember(&s, driver))
	_, err = counter.Count(&s, &s, driver)
	require.NoError(t, err)
	require.Equal(t, "census.Book.Text is behind a lock; census.Till.Coins is behind a lock", counter.Omissions().String())
}
