package massdebug

import (
	"path/filepath"
	"testing"

	arche "github.com/mlange-42/arche/ecs"
	ark "github.com/mlange-42/ark/ecs"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/record"
)

// Stock is the one component of a shop.
type Stock struct{ Count int }

// shop is a world with one entity, on either ECS.
type shop struct {
	world any
	stock func() *Stock
}

var shops = map[string]func() shop{
	"arche": func() shop {
		world := arche.NewWorld()
		id := arche.ComponentID[Stock](&world)
		entity := world.NewEntity(id)
		return shop{&world, func() *Stock { return (*Stock)(world.Get(entity, id)) }}
	},
	"ark": func() shop {
		world := ark.NewWorld()
		stocks := ark.NewMap[Stock](world)
		entity := stocks.NewEntity(&Stock{})
		return shop{world, func() *Stock { return stocks.Get(entity) }}
	},
}

func onBothECSs(t *testing.T, test func(t *testing.T, p shop)) {
	for name, newShop := range shops {
		t.Run(name, func(t *testing.T) { test(t, newShop()) })
	}
}

// trade runs some ticks, each of which adds one to the stock.
func (p shop) trade(s *Session, ticks int) {
	for range ticks {
		s.BeginSystem("Deliver")
		p.stock().Count += 3
		s.BeginSystem("Sell")
		p.stock().Count -= 2
		s.Tick()
	}
}

// oversell starts another tick, in which a system writes a bad value and panics.
func (p shop) oversell(s *Session, value any) {
	s.BeginSystem("Deliver")
	p.stock().Count += 3
	s.BeginSystem("Sell")
	p.stock().Count = -5
	panic(value)
}

// openOnly opens the one recording that a folder must have.
func openOnly(t *testing.T, dir string) *record.Recording {
	t.Helper()
	paths, err := filepath.Glob(filepath.Join(dir, "*.mdrec"))
	require.NoError(t, err)
	require.Len(t, paths, 1)
	r, err := record.Open(paths[0])
	require.NoError(t, err)
	t.Cleanup(func() { r.Close() })
	return r
}

// requireOversold checks that a recording ends with the write and the panic of oversell, in a tick.
func requireOversold(t *testing.T, r *record.Recording, tick int64, message string) {
	t.Helper()
	onset, err := r.First(t.Context(), "Stock.Count < 0")
	require.NoError(t, err)
	require.Equal(t, []any{true, tick, "Sell"}, []any{onset.Found, onset.Tick, onset.System})

	info := r.Info()
	require.Empty(t, info.Damage)
	require.Len(t, info.Runs[0].Marks, 1)
	mark := info.Runs[0].Marks[0]
	require.Equal(t, []any{record.PanicMark, message, "Sell"}, []any{mark.Kind, mark.Text, mark.System})
	require.Contains(t, mark.Stack, "shop.oversell")
}
