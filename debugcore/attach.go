package debugcore

import (
	"errors"
	"fmt"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/frame"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/parallel"
)

// Attach returns a debugger for an Arche world. With no options, the debugger guesses the position,
// the UID and the scale, counts each component type, and draws a marker for each entity.
//
// It is an error for an option to name a type that the world has not registered, unless
// [WithComponents] announces the type.
func Attach(world *arche.World, options ...Option) (*Debugger, error) {
	if world == nil {
		return nil, errors.New("cannot attach: the world is nil")
	}
	return AttachStorage(ecs.FromArche(world), options...)
}

// AttachStorage is [Attach] for any ECS. It is for writing adapters.
func AttachStorage(storage ecs.Storage, options ...Option) (*Debugger, error) {
	d, err := attach(storage, options)
	_, isPast := storage.(recordedStorage)
	if err != nil && !isPast {
		return nil, fmt.Errorf("cannot attach: %w", err)
	}
	return d, err
}

func attach(storage ecs.Storage, options []Option) (*Debugger, error) {
	if storage == nil {
		return nil, errors.New("the storage is nil")
	}
	c := config{maxItems: defaultMaxItems, typedLayers: map[string]frame.Typed{}}
	if err := Options(options...).apply(&c); err != nil {
		return nil, err
	}
	if space := c.spec.Space; space.HasUp && space.Up == drawq.ZUp && space.Dimensions == 2 {
		return nil, errors.New("a 2D world lies in the XY plane, so its up axis is YUp or YDown")
	}
	if past, ok := storage.(recordedStorage); ok {
		return attachPast(past, &c)
	}
	source, err := newSource(storage, &c)
	if err != nil {
		return nil, err
	}
	pool, err := parallel.New(c.workers)
	if err != nil {
		return nil, err
	}
	d := newDebugger(&c, loop.Config{Source: source, Pool: pool, Workers: pool.Workers(), Churn: churnOf(c.pools)})
	d.forPast = c.pastOption()
	if err := c.registry.add(d, c.name); err != nil {
		pool.Close()
		return nil, err
	}
	return d, nil
}

// newDebugger fills in the rest of loopConfig from the options, and returns a debugger on a new loop.
func newDebugger(c *config, loopConfig loop.Config) *Debugger {
	a := &attachment{maxItems: c.maxItems, headHeight: c.headHeight, pools: c.pools}
	registry := c.registry
	loopConfig.Kernels = c.kernels()
	loopConfig.Reference = c.reference
	loopConfig.TypedLayers = c.typedLayers
	loopConfig.Clock = c.clock
	loopConfig.Controls = c.controls
	loopConfig.TripHandler = c.tripHandler
	loopConfig.Comparison = c.comparison
	loopConfig.OnClose = func() { registry.remove(a.name) }
	a.loop = loop.New(loopConfig)
	return a.debuggerFor(a.loop.Workspace())
}

func (c *config) kernels() kernel.Set {
	if c.portable {
		return kernel.Set{}
	}
	return kernel.Best()
}

// newSource resolves the declarations, and takes one snapshot to check that the world can be read.
func newSource(storage ecs.Storage, c *config) (*snapshot.Source, error) {
	var source *snapshot.Source
	var err error
	panicErr := loop.Guard(func() {
		source, err = snapshot.NewSource(storage, c.spec, c.code)
		if err != nil {
			return
		}
		_, err = source.Take()
	})
	if panicErr != nil {
		return nil, fmt.Errorf("the world is not usable: %w", panicErr)
	}
	return source, err
}
