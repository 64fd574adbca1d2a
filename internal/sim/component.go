package sim

import (
	"unsafe"

	arche "github.com/mlange-42/arche/ecs"
)

// component is typed access to one component type. It relies on Arche handing out pointers to
// values of the registered type, and on a table keeping each column in one array.
type component[T any] struct {
	world *arche.World
	id    arche.ID
}

func (c *component[T]) register(world *arche.World) {
	c.world = world
	c.id = arche.ComponentID[T](world)
}

// of returns the component of a live entity, or nil if it has none.
func (c *component[T]) of(e arche.Entity) *T { return (*T)(c.world.GetUnchecked(e, c.id)) }

// at returns the component of a query's current entity.
func (c *component[T]) at(q *arche.Query) *T { return (*T)(q.Get(c.id)) }

// column returns the components of n rows, starting at the query's current row. The rows must all be
// in the same table.
func (c *component[T]) column(q *arche.Query, n int) []T { return unsafe.Slice(c.at(q), n) }

// registerEmbedding registers the type S, and gives access to its first field, which has type T.
func registerEmbedding[S, T any](world *arche.World) component[T] {
	return component[T]{world, arche.ComponentID[S](world)}
}

// table is one exact set of components.
type table struct {
	ids    []arche.ID
	filter arche.MaskFilter
}

func newTable(ids ...arche.ID) table { return table{ids, arche.All(ids...).Exclusive()} }
