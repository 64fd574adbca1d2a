package debugcore

import (
	"cmp"

	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/replay"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/tape"
	"github.com/massdebug/massdebug/parallel"
)

// attachPast returns a debugger on a recorded tick, for package record. That debugger owns no
// goroutine and no column, so it need not be closed.
func attachPast(storage recordedStorage, c *config) (*Debugger, error) {
	past, recording := storage.Recorded()
	world := past.Player.Tape.Definitions().World
	workers := cmp.Or(c.workers, parallel.DefaultWorkers())
	past.Player.Declare(replay.Options{Spec: c.spec, Code: c.code, Workers: workers, Kernels: c.kernels()})
	c.clock = func() int64 { return past.Tick }
	c.controls = nil
	c.registry = nil
	c.pools = nil
	if world.HasPools {
		c.pools = func(key string) (PoolStats, bool) {
			churn := past.Churn(key)
			stats := PoolStats{FromPool: int(churn.FromPool), Fresh: int(churn.Fresh), Idle: int(churn.Idle)}
			return stats, churn.Known != 0
		}
	}
	d := newDebugger(c, loop.Config{Past: past, Workers: workers})
	d.name = cmp.Or(c.name, world.Name)
	d.recording.Store(&recording)
	// Build the schema now, so that an error in the declarations is reported here.
	if err := d.workspace.ReadSchema(func(*snapshot.Schema) error { return nil }); err != nil {
		return nil, err
	}
	return d, nil
}

// pastOption returns an option that gives a past tick the settings of c that a recording does not store.
func (c *config) pastOption() Option {
	return option(func(past *config) {
		past.typedLayers = c.typedLayers
		past.headHeight = c.headHeight
		past.maxItems = c.maxItems
		past.workers = c.workers
		past.portable = c.portable
		past.reference = c.reference
		past.comparison = c.comparison
	})
}

// churnOf adapts a pool source for the recorder. If the source panics, the row is recorded as unknown.
func churnOf(pools PoolSource) func(key string) tape.PoolChurn {
	if pools == nil {
		return nil
	}
	return func(key string) tape.PoolChurn {
		var churn tape.PoolChurn
		_ = loop.Guard(func() {
			if pool, known := pools(key); known {
				churn = tape.PoolChurn{
					Known:    1,
					FromPool: int64(pool.FromPool),
					Fresh:    int64(pool.Fresh),
					Idle:     int64(pool.Idle),
				}
			}
		})
		return churn
	}
}
