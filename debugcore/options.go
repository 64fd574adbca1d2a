package debugcore

import (
	"fmt"
	"math"
	"reflect"
	"slices"

	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/internal/engine/frame"
	"github.com/massdebug/massdebug/internal/engine/loop"
	"github.com/massdebug/massdebug/internal/engine/snapshot"
	"github.com/massdebug/massdebug/internal/engine/spec"
)

const defaultMaxItems = 8 << 20

// Option configures [Attach]. Declarations, such as categories and layers, accumulate. If two options
// set the same thing, the later one wins. The zero Option does nothing.
type Option struct{ set func(*config) error }

// config collects the options. spec holds the declarations that are plain data and can be recorded,
// and code holds the Go types and functions that they refer to.
type config struct {
	spec spec.Spec
	code snapshot.Code

	name                string
	registry            *Registry
	workers, maxItems   int
	portable, reference bool
	comparison          loop.Comparison

	typedLayers map[string]frame.Typed
	headHeight  func(*frame.Pen) float32
	pools       PoolSource
	clock       func() int64
	controls    Controls
	tripHandler func(name string, watched bool) bool
}

// announce lets names refer to a type before the world has registered it. It returns the type's index
// among the announced types.
func (c *config) announce(t reflect.Type) spec.Announced {
	if !slices.Contains(c.code.Announced, t) {
		c.code.Announced = append(c.code.Announced, t)
	}
	return spec.Announced(slices.Index(c.code.Announced, t))
}

func (o Option) apply(c *config) error {
	if o.set == nil {
		return nil
	}
	return o.set(c)
}

func option(set func(*config)) Option {
	return Option{func(c *config) error {
		set(c)
		return nil
	}}
}

func invalidOption(format string, args ...any) Option {
	return Option{func(*config) error { return fmt.Errorf(format, args...) }}
}

// Options bundles several options into one, so that a package can export all its declarations as one
// value.
func Options(options ...Option) Option {
	return Option{func(c *config) error {
		for _, o := range options {
			if err := o.apply(c); err != nil {
				return err
			}
		}
		return nil
	}}
}

// WithName sets the name under which viewers list the world. The default is "world".
func WithName(name string) Option { return option(func(c *config) { c.name = name }) }

// WithRegistry lists the debugger in a registry until it is closed.
func WithRegistry(r *Registry) Option { return option(func(c *config) { c.registry = r }) }

// WithClock supplies the host's tick number. Without a clock the debugger counts ticks itself; see
// [Debugger.TickNumber]. It also does if the clock panics.
func WithClock(tick func() int64) Option { return option(func(c *config) { c.clock = tick }) }

// WithControls lets viewers and tripwires pause and step the host. If the debugger or the panel is
// closed during such a pause, the next Tick resumes the host.
func WithControls(controls Controls) Option { return option(func(c *config) { c.controls = controls }) }

// WithTripHandler lets a scheduler's adapter hear of every trip, and decide whether it pauses the host.
//
// The function is called with a tripwire's name, before its OnTrip. The argument watched says that a [Viewer] is there
// to resume the host, and the result says that the host will resume by itself. The [Controls] pause the host if either
// is true for any of a tick's trips.
func WithTripHandler(handle func(name string, watched bool) (resumes bool)) Option {
	return option(func(c *config) { c.tripHandler = handle })
}

// WithWorkers sets the number of workers, from 1 to 64. The default, 0, means one for each core, or on
// a hybrid CPU one for each hardware thread. Results never depend on the number of workers.
func WithWorkers(n int) Option { return option(func(c *config) { c.workers = n }) }

// WithPortableKernels turns off the assembly routines, even if the CPU has AVX2 or NEON.
func WithPortableKernels() Option { return option(func(c *config) { c.portable = true }) }

// WithReferencePipeline draws and counts with the simple reference implementation, which defines the
// correct result. It builds every entity's items before it culls any, so it is far slower. It is meant
// for testing.
func WithReferencePipeline() Option { return option(func(c *config) { c.reference = true }) }

// WithMaxItems limits the number of items in a frame. The default is 8,388,608 items, or 512 MiB.
func WithMaxItems(n int) Option {
	if n < 1 || n > math.MaxInt32 {
		return invalidOption("WithMaxItems takes 1 to %d, not %d", math.MaxInt32, n)
	}
	return option(func(c *config) { c.maxItems = n })
}

// WithComponents announces component or resource types, so that other options can name them before
// the world has registered them. Pass a value of each type.
func WithComponents(values ...any) Option {
	return withTypes("WithComponents", values, func(c *config, t reflect.Type) { c.announce(t) })
}

// WithOpen lets the debugger read everything inside the given types, which may include components and
// resources. Pass a value of each type, or a pointer to one.
//
// By default the inspector, labels, searches of whole values, diffs and recordings leave out what another
// goroutine may be writing: the private fields of a library's objects, references next to a mutex, and maps
// below a channel or another sign of sharing. Open a type only if no other goroutine writes to it between
// ticks, because Go ends the process if a map is written while it is being read.
func WithOpen(values ...any) Option {
	return withTypes("WithOpen", values, func(c *config, t reflect.Type) { c.code.Open = append(c.code.Open, t) })
}

// WithClosed stops the debugger from reading values of the given types, wherever they occur. Pass the
// types as for [WithOpen]. Such values are shown as closed, and no path can name their fields.
//
// Close a type that another goroutine writes with no sign of that in the type, or that points to freed memory.
// A library's type needs that too if the goroutine writes an exported map, or a private list in a struct that has no
// private pointer, map, interface or channel.
func WithClosed(values ...any) Option {
	return withTypes("WithClosed", values, func(c *config, t reflect.Type) {
		c.code.Closed = append(c.code.Closed, t)
	})
}

// withTypes returns an option that calls add with the type of each value, or with the element type of
// an unnamed pointer. name is the public option's name, for the error message.
func withTypes(name string, values []any, add func(*config, reflect.Type)) Option {
	return Option{func(c *config) error {
		for _, value := range values {
			t := reflect.TypeOf(value)
			if t == nil {
				return fmt.Errorf("%s takes a value of each type, such as Position{}, not nil", name)
			}
			if t.Kind() == reflect.Pointer && t.Name() == "" {
				t = t.Elem()
			}
			add(c, t)
		}
		return nil
	}}
}

// WithUID declares the integer field that identifies an entity. An entity that lacks the field is
// labelled by its index. An entity whose declared UID changes counts as a new one, as when a pool reuses it.
func WithUID(path string) Option {
	if path == "" {
		return invalidOption("WithUID needs a field path; WithoutUID uses entity indices")
	}
	return option(func(c *config) {
		c.spec.UID = path
		c.spec.NoUID = false
	})
}

// WithoutUID identifies every entity by its index, so that no UID field is guessed.
func WithoutUID() Option {
	return option(func(c *config) {
		c.spec.UID = ""
		c.spec.NoUID = true
	})
}

// WithAnchor declares the entity field, or the relation, that says what an entity is attached to. An
// entity without a position of its own gets its overlays at the position of its anchor.
func WithAnchor(path string) Option { return option(func(c *config) { c.spec.Anchor = path }) }

// WithHeadHeight declares how far above its position an entity's overlays start. The function can
// read the entity, or its anchor, through [Get]. It should not draw.
func WithHeadHeight(height func(*Pen) float32) Option {
	return option(func(c *config) {
		c.spec.HeadHeight = height != nil
		c.headHeight = nil
		if height != nil {
			c.headHeight = func(p *frame.Pen) float32 { return height((*Pen)(p)) }
		}
	})
}

// WithDimensions declares that the world has 2 dimensions, X and Y, or 3.
func WithDimensions(n int) Option {
	if n != 2 && n != 3 {
		return invalidOption("WithDimensions takes 2 or 3, not %d", n)
	}
	return option(func(c *config) { c.spec.Space.Dimensions = n })
}

// WithUpAxis declares which way is up.
func WithUpAxis(up drawq.Axis) Option {
	if up > drawq.YDown {
		return invalidOption("WithUpAxis takes ZUp, YUp or YDown, not %s", up)
	}
	return option(func(c *config) {
		c.spec.Space.Up = up
		c.spec.Space.HasUp = true
	})
}

// WithLeftHanded declares that a 3D world is left-handed, so that views do not mirror it.
func WithLeftHanded() Option { return option(func(c *config) { c.spec.Space.LeftHanded = true }) }

// WithUnit declares how many world units make a metre: 100 for centimetres. Markers and the
// spacing of overlays scale with it.
func WithUnit(unitsPerMetre float32) Option {
	if !(unitsPerMetre > 0 && unitsPerMetre <= math.MaxFloat32) {
		return invalidOption("WithUnit takes a positive, finite number, not %v", unitsPerMetre)
	}
	return option(func(c *config) { c.spec.Space.Unit = unitsPerMetre })
}

// WithEnum names the values 0, 1, 2 and so on of an integer field, for overlays, the inspector
// and searches. It is not needed if the field's type has a String method.
func WithEnum(path string, names ...string) Option {
	return option(func(c *config) {
		c.spec.Enums = append(c.spec.Enums, spec.Enum{Path: path, Names: slices.Clone(names)})
	})
}
