package debugcore

import (
	"cmp"

	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/parallel"
)

// attachPast returns a debugger on a recorded tick, for package record. It holds no goroutine and
// no column, so it need not be closed.
func attachPast(past *replay.Tick, c *config) (*Debugger, error) {
	workers := cmp.Or(c.workers, parallel.DefaultWorkers())
	past.Declare(replay.Options{Spec: c.spec, Code: c.code, Workers: workers})
	c.clock, c.controls, c.registry, c.pools = func() int64 { return past.Tick }, nil, nil, nil
	if past.World.HasPools {
		c.pools = func(key string) (PoolStats, bool) {
			churn := past.Churn(key)
			return PoolStats{int(churn.FromPool), int(churn.Fresh), int(churn.Idle)}, churn.Known != 0
		}
	}
	d := newDebugger(c, loop.Config{Past: past, Workers: workers})
	d.name = cmp.Or(c.name, past.World.Name)
	if err := d.reader.ReadSchema(func(*snapshot.Schema) error { return nil }); err != nil {
		return nil, err
	}
	return d, nil
}

// forPast returns the options that a recording does not hold.
func (c *config) forPast() Option {
	return option(func(past *config) {
		past.typedLayers, past.headHeight, past.maxItems = c.typedLayers, c.headHeight, c.maxItems
		past.workers, past.portable, past.reference, past.comparison = c.workers, c.portable, c.reference, c.comparison
	})
}

// churnOf returns a pool source as a recorder asks it. One that panics knows nothing.
func churnOf(pools PoolSource) func(key string) tape.Pool {
	if pools == nil {
		return nil
	}
	return func(key string) (churn tape.Pool) {
		_ = loop.Guard(func() {
			if pool, known := pools(key); known {
				churn = tape.Pool{Known: 1, FromPool: int64(pool.FromPool), Fresh: int64(pool.Fresh), Idle: int64(pool.Idle)}
			}
		})
		return churn
	}
}
