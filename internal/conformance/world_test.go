package conformance

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/massdebug/massdebug/debugcore"
	"github.com/massdebug/massdebug/drawq"
	"github.com/massdebug/massdebug/ecs"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// entity is an ECS's own entity value.
type entity interface{ ID() uint32 }

// world is what the tests do to an ECS. Components are passed by value, and a type is registered
// when it is first added.
type world interface {
	attach(options ...debugcore.Option) (*debugcore.Debugger, error)
	storage() ecs.Storage

	spawn(components ...any) entity
	despawn(e entity)
	// set adds or overwrites a component.
	set(e entity, component any)
	unset(e entity, component any)
	// setParent adds or retargets the relation ChildOf.
	setParent(child, parent entity)
	addResource(pointer any)
	reset()
	// saveEntities returns a function that gives an empty world the entities that this one has now, without
	// their components.
	saveEntities() (load func())
	generation(e entity) uint32

	// follows returns a component Follows{Target} that holds the ECS's entity type. Nil is none.
	follows(target entity) any
	// childOf returns the zero value of the relation.
	childOf() any

	entities() []entity // in storage order
	// components returns pointers into the world, by component ID.
	components(e entity) []any
	parent(e entity) entity
	// registry lists the component types and then the resource types, by ID.
	registry() []reflect.Type
	locked() bool
	// each calls visit inside one open query over all entities.
	each(visit func(entity))
}

var backends = []struct {
	name string
	new  func() world
}{{"arche", newArche}, {"ark", newArk}}

// onEach runs a test on an empty world of each ECS.
func onEach(t *testing.T, test func(t *testing.T, w world)) {
	onEachBackend(t, func(t *testing.T, newWorld func() world) { test(t, newWorld()) })
}

func onEachBackend(t *testing.T, test func(t *testing.T, newWorld func() world)) {
	for _, backend := range backends {
		t.Run(backend.name, func(t *testing.T) { test(t, backend.new) })
	}
}

func attach(t *testing.T, w world, options ...debugcore.Option) *debugcore.Debugger {
	t.Helper()
	d, err := w.attach(options...)
	require.NoError(t, err)
	t.Cleanup(func() { d.Close() })
	return d
}

// get returns a pointer to an entity's component, or nil.
func get[T any](w world, e entity) *T {
	for _, component := range w.components(e) {
		if c, ok := component.(*T); ok {
			return c
		}
	}
	return nil
}

// stateOf describes all that the debugger must leave alone, row order included.
func stateOf(w world) string {
	var text strings.Builder
	fmt.Fprintln(&text, w.registry(), "locked:", w.locked())
	for _, e := range w.entities() {
		fmt.Fprint(&text, e, w.parent(e))
		for _, component := range w.components(e) {
			fmt.Fprintf(&text, " %T%v", component, reflect.ValueOf(component).Elem())
		}
		fmt.Fprintln(&text)
	}
	return text.String()
}

// Components as a stranger might write them.
type (
	Position struct{ X, Y float64 }
	Velocity struct{ X, Y float64 }
	Identity struct{ ID int32 }
	Health   struct{ Current, Max float32 }
	Enemy    struct{}
	Asleep   struct{}
)

// crowd spawns n entities along a diagonal. Their UIDs fall from 1000+n to 1001.
func crowd(w world, n int) []entity {
	entities := make([]entity, n)
	for i := range entities {
		entities[i] = w.spawn(Position{float64(i), float64(2 * i)}, Identity{int32(1000 + n - i)}, Health{float32(i), 100})
	}
	return entities
}

var byIdentity = debugcore.WithUID("Identity.ID")

func shapeSettings() debugcore.DrawSettings {
	settings := debugcore.DefaultDrawSettings()
	settings.Enable = true
	return settings
}

func draw(t *testing.T, d *debugcore.Debugger) *drawq.Frame {
	t.Helper()
	frame, err := d.DrawWorld(shapeSettings())
	require.NoError(t, err)
	return &frame
}

func overlaySettings(overlays ...debugcore.Overlay) debugcore.OverlaySettings {
	settings := debugcore.DefaultOverlaySettings()
	settings.Enable, settings.Overlays = true, overlays
	return settings
}

// watch returns the frame of one overlay on every entity.
func watch(t *testing.T, d *debugcore.Debugger, fragment, property string) *drawq.Frame {
	t.Helper()
	frame, err := d.DrawTextOverlays(overlaySettings(debugcore.Overlay{Category: "All", Fragment: fragment, Property: property}))
	require.NoError(t, err)
	return &frame
}

func texts(frame *drawq.Frame) (all []string) {
	for i := range frame.Items {
		if frame.Items[i].Shape == drawq.String {
			all = append(all, string(frame.Text(&frame.Items[i])))
		}
	}
	return all
}

// uids lists a frame's UIDs in order, each once.
func uids(frame *drawq.Frame) (all []string) {
	for i := range frame.Items {
		all = append(all, frame.Items[i].UID().String())
	}
	return slices.Compact(all)
}

func row(t *testing.T, d *debugcore.Debugger, key string) debugcore.Row {
	t.Helper()
	rows := d.CollectStats(nil)
	at := slices.IndexFunc(rows, func(r debugcore.Row) bool { return r.Key == key })
	require.GreaterOrEqual(t, at, 0, "no row %q in %v", key, rows)
	return rows[at]
}

func count(t *testing.T, d *debugcore.Debugger, where string) int {
	t.Helper()
	found, err := d.Find(where, 10)
	require.NoError(t, err, where)
	return found.Matched
}

// found returns the UIDs that match a search, or "world" if it is true of the world as a whole.
func found(t *testing.T, d *debugcore.Debugger, where string) (uids []string) {
	t.Helper()
	matches, err := d.Find(where, math.MaxInt32)
	require.NoError(t, err)
	require.Empty(t, matches.LeftOut)
	if matches.OfWorld && matches.Matched == 1 {
		return []string{"world"}
	}
	for _, e := range matches.Entities {
		uids = append(uids, e.UID.String())
	}
	return uids
}

func inspect(t *testing.T, d *debugcore.Debugger, e entity) debugcore.Inspection {
	t.Helper()
	found, err := d.EntityByIndex(e.ID())
	require.NoError(t, err)
	inspection, err := d.Inspect(found)
	require.NoError(t, err)
	return inspection
}
