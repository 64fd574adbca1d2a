package debugcore

import (
	"errors"
	"fmt"

	arche "github.com/mlange-42/arche/ecs"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
	"github.com/massdebug/massdebug/internal/field"
	"github.com/massdebug/massdebug/internal/kernel"
	"github.com/massdebug/massdebug/internal/schema"
	"github.com/massdebug/massdebug/internal/view"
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

func attach(storage ecs.Storage, options []Option) (d *Debugger, err error) {
	if storage == nil {
		return nil, errors.New("the storage is nil")
	}
	a := &attachment{config: config{maxItems: defaultMaxItems}, tripwires: &tripwires{}, done: make(chan struct{})}
	c := &a.config
	if err := Options(options...).apply(c); err != nil {
		return nil, err
	}
	pool, err := parallel.New(c.workers)
	if err != nil {
		return nil, err
	}
	defer func() {
		if value := recover(); value != nil {
			err = fmt.Errorf("the world is not usable: %w", panicError(value))
		}
		if err != nil {
			pool.Close()
		}
	}()

	kernels := kernel.Best()
	if c.portable {
		kernels = kernel.Set{}
	}
	a.world = view.New(storage, pool, kernels)
	a.world.Refresh()
	for _, t := range c.types {
		a.world.Schema.Announce(t)
	}
	if err := a.declareIdentity(); err != nil {
		return nil, err
	}
	if err := a.vocab.declare(a.world, c); err != nil {
		return nil, err
	}
	if c.up == drawq.ZUp && c.hasUp && c.dimensions == 2 {
		return nil, errors.New("a 2D world lies in the XY plane, so its up axis is YUp or YDown")
	}
	a.guesses.guess(a.world, c)

	d = newDebugger(a)
	return d, c.registry.add(d, c.name)
}

// declareIdentity resolves what was declared about where an entity is and what it is called.
func (a *attachment) declareIdentity() (err error) {
	w, c := a.world, &a.config
	switch {
	case c.positionFunc != nil:
		f := w.Schema.Announce(c.positionType)
		w.Position = view.NewPositionFunc(f, "a function of "+f.Name, c.positionFunc)
	case c.position != "":
		if w.Position, err = resolve(w, c.position, view.NewPosition); err != nil {
			return fmt.Errorf("position: %w", err)
		}
		if w.Position.Fragment.Resource {
			return fmt.Errorf("position: %s is a resource, not a component", w.Position.Fragment.Name)
		}
	}
	if c.uid != "" {
		if w.UID, err = resolve(w, c.uid, view.NewOrdinal); err != nil {
			return fmt.Errorf("UID: %w", err)
		}
		if !field.IsInteger(w.UID.Number.Kind) {
			return fmt.Errorf("UID: %s is a %s, not an integer", w.UID.Field, w.UID.Field.Type)
		}
		if w.UID.Field.Fragment.Resource {
			return fmt.Errorf("UID: %s is a resource, not a component", w.UID.Field.Fragment.Name)
		}
	}
	if c.anchor != "" {
		if w.Anchor, err = resolve(w, c.anchor, w.NewLink); err != nil {
			return fmt.Errorf("anchor: %w", err)
		}
	}
	return nil
}

// resolve finds a field path and makes a reader of it.
func resolve[T any](w *view.World, path string, reader func(schema.Field) (T, error)) (T, error) {
	f, err := w.Schema.Field(path)
	if err != nil {
		var none T
		return none, withAdvice(err)
	}
	return reader(f)
}

// withAdvice says how to declare something for a type that is still to come.
func withAdvice(err error) error {
	if errors.Is(err, schema.ErrNotRegistered) {
		return fmt.Errorf("%w (WithComponents announces a type that is registered later)", err)
	}
	return err
}
