// Package resets notices when an Arche or Ark world has been reset.
//
// Neither ECS counts its resets, and a world that is reset and filled again can have exactly the handles that
// it had before. But both keep a pool of lock bits, one for each query that is open at once, and Reset empties
// that pool. A [Counter] fills the pool by opening and closing more queries than a program has open at once.
// If it later finds the pool smaller, the world has been reset. The host cannot tell: the lock is released as
// after any query, and as many queries can be open as before.
package resets

import "reflect"

// filled is the size to which a counter fills the pool. It is half of the smallest pool that either ECS has.
const filled = 32

// Counter counts the resets of one world, from the first call of Count on.
type Counter struct {
	poolSize reflect.Value
	inQuery  func(func())
	started  bool
	resets   int
}

// NewCounter returns a counter for the world that a pointer leads to. inQuery must open a query on that world,
// call its argument, and close the query. The path names the private field that holds the size of the pool.
// If a later version of the ECS has no such field, the counter stays at 0.
func NewCounter(world any, inQuery func(func()), path ...string) Counter {
	field := reflect.ValueOf(world).Elem()
	for _, name := range path {
		if field.Kind() != reflect.Struct {
			return Counter{}
		}
		field = field.FieldByName(name)
	}
	if !field.CanUint() {
		return Counter{}
	}
	return Counter{poolSize: field, inQuery: inQuery}
}

// Count returns the number of resets that it has noticed. Several resets between two calls count as one.
func (c *Counter) Count() int {
	if !c.poolSize.IsValid() || c.started && c.poolSize.Uint() >= filled {
		return c.resets
	}
	if c.started {
		c.resets++
	}
	c.started = true
	c.fill(filled)
	return c.resets
}

func (c *Counter) fill(queriesLeft int) {
	if queriesLeft > 0 && c.poolSize.Uint() < filled {
		c.inQuery(func() { c.fill(queriesLeft - 1) })
	}
}
