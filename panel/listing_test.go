package panel

import (
	"net/http"
	"net/http/httptest"
	"reflect"
	"sync"
	"testing"
	"testing/synctest"

	arche "github.com/mlange-42/arche/ecs"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/ecs"
)

type countingStorage struct {
	ecs.Storage
	listings int
}

func (s *countingStorage) Tables(dst []ecs.Table) []ecs.Table {
	s.listings++
	return s.Storage.Tables(dst)
}

func TestATickListsTheTablesOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		world := new(arche.NewWorld())
		for length := range 50 {
			world.NewEntity(arche.ComponentID[position](world), arche.TypeID(world, reflect.ArrayOf(length, reflect.TypeFor[byte]())))
		}
		storage := &countingStorage{Storage: ecs.FromArche(world)}
		d, err := debugcore.AttachStorage(storage)
		require.NoError(t, err)
		defer d.Close()
		handler, err := NewHandler(d)
		require.NoError(t, err)
		listings := func(routes ...string) int {
			var requests sync.WaitGroup
			for _, route := range routes {
				requests.Go(func() {
					reply := httptest.NewRecorder()
					handler.ServeHTTP(reply, localRequest("GET "+route))
					assert.Equal(t, http.StatusOK, reply.Code, reply.Body.String())
				})
			}
			synctest.Wait()
			storage.listings = 0
			d.Tick()
			requests.Wait()
			return storage.listings
		}

		assert.Equal(t, 1, listings("world"))
		assert.Equal(t, 0, listings("names"))
		require.NoError(t, d.AddTripwire(debugcore.Tripwire{Where: "nan(position)"}))
		assert.Equal(t, 1, listings("world", "stats", "density", "find?where=true", "entity/1"))
	})
}
