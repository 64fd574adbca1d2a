package debugcore

import (
	"errors"
	"fmt"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/engine/frame"
	"github.com/massdebug/massdebug/internal/engine/host"
	"github.com/massdebug/massdebug/internal/engine/kernel"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/parallel"
)

// Attach returns a debugger for an Arche world. With no options it guesses the position, the UID
// and the scale, counts each component type, and draws a marker for each entity.
//
// A name that the world has not registered is an error, unless [WithComponents] announces it.
func Attach(world *arche.World, options ...Option) (*Debugger, error) {
	if world == nil {
		return nil, errors.New("cannot attach: the world is nil")
	}
	return AttachStorage(ecs.FromArche(world), options...)
}

// AttachStorage is [Attach] for any ECS. It is for writing adapters.
func AttachStorage(storage ecs.Storage, options ...Option) (*Debugger, error) {
	d, err := attach(storage, options)
	if err != nil {
		return nil, fmt.Errorf("cannot attach: %w", err)
	}
	return d, nil
}

func attach(storage ecs.Storage, options []Option) (*Debugger, error) {
	if storage == nil {
		return nil, errors.New("the storage is nil")
	}
	c := config{maxItems: defaultMaxItems, typedLayers: map[string]frame.DrawFunc{}}
	if err := Options(options...).apply(&c); err != nil {
		return nil, err
	}
	if space := c.spec.Space; space.HasUp && space.Up == drawq.ZUp && space.Dimensions == 2 {
		return nil, errors.New("a 2D world lies in the XY plane, so its up axis is YUp or YDown")
	}
	source, err := newSource(storage, &c)
	if err != nil {
		return nil, err
	}
	pool, err := parallel.New(c.workers)
	if err != nil {
		return nil, err
	}
	kernels := kernel.Best()
	if c.portable {
		kernels = kernel.Set{}
	}

	a := &attachment{maxItems: c.maxItems, headHeight: c.headHeight, pools: c.pools}
	a.host = host.New(host.Config{
		Source: source, Pool: pool, Kernels: kernels, Reference: c.reference, TypedLayers: c.typedLayers,
		Clock: c.clock, Controls: c.controls, OnClose: func() { c.registry.remove(a.name) },
	})
	d := a.debuggerFor(a.host.Reader())
	if err := c.registry.add(d, c.name); err != nil {
		pool.Close()
		return nil, err
	}
	return d, nil
}

// newSource resolves the declarations, and makes sure that the world can be read.
func newSource(storage ecs.Storage, c *config) (source *snapshot.Source, err error) {
	if fault := host.Guard(func() {
		if source, err = snapshot.NewSource(storage, c.spec, c.code); err == nil {
			_, err = source.Take()
		}
	}); fault != nil {
		return nil, fmt.Errorf("the world is not usable: %w", fault)
	}
	return source, err
}
